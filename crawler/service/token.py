"""The token that every request must bear."""

import os
import re
import secrets
from pathlib import Path

from crawler.model.errors import BadInput, translating_disk_errors

VARIABLE = "CRAWLER_TOKEN"
_FILE = "token"


def given_token() -> str | None:
    token = os.environ.get(VARIABLE, "").strip()
    return _checked(token, VARIABLE) if token else None


def stored_token(store: Path) -> str:
    """Made at the first start. The caller holds the store's lock."""
    path = store / _FILE
    with translating_disk_errors(path):
        path.touch(0o600)
        path.chmod(0o600)
        if not (token := path.read_text("utf-8-sig", "replace").strip()):
            with path.open("w") as file:
                print(token := secrets.token_urlsafe(32), file=file, flush=True)
                os.fsync(file.fileno())
    return _checked(token, str(path))


def _checked(token: str, source: str) -> str:
    if not re.fullmatch("[!-~]{1,1000}", token):
        raise BadInput(f"{source}: a token goes in a header. Use at most 1,000 ASCII letters, digits and signs.")
    return token
