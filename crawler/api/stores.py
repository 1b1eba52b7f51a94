"""The stores that this process reads. It can open each only once, so all of its threads and loops share that."""

import contextlib
import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from crawler.store import DEFAULT_STORE, STORE_VARIABLE
from crawler.store.tables import Store, open_store

PathLike = str | os.PathLike[str]


@dataclass
class _Shared:
    store: Store
    closing: contextlib.ExitStack
    users: int = 0


_shared: dict[Path, _Shared] = {}
_guard = threading.RLock()  # the collector can close an abandoned loop in a thread that holds it


def store_path(given: PathLike | None) -> Path:
    return Path(given or os.environ.get(STORE_VARIABLE) or DEFAULT_STORE).expanduser().resolve()


@contextlib.contextmanager
def shared_store(path: Path) -> Iterator[Store]:
    with _guard:
        if (shared := _shared.get(path)) is None:
            closing = contextlib.ExitStack()
            shared = _shared[path] = _Shared(closing.enter_context(open_store(path)), closing)
        shared.users += 1
    try:
        yield shared.store
    finally:
        with _guard:
            shared.users -= 1
            if not shared.users:
                del _shared[path]
                shared.closing.close()
