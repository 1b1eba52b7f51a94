"""The commands that make, list and forget logins."""

import contextlib
import os
import sys
import threading
import time
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from crawler.cli.options import Json, StorePath
from crawler.cli.terminal import counted, say, write_json, write_table
from crawler.lists.address import parse_url
from crawler.lists.arguments import safe_name
from crawler.logins.files import MAX_BYTES, Unusable, read_state
from crawler.logins.state import State, sites_of
from crawler.model.errors import BadInput, CannotGoOn
from crawler.model.record import timestamp
from crawler.model.saved_text import decoded
from crawler.store import DEFAULT_STORE
from crawler.store.logins import all_logins, remove_login, save_login
from crawler.store.tables import open_store

_SITES_SHOWN = 5


def login(
    name: str,
    url: str | None = None,
    /,
    *,
    file: Annotated[Path | None, Parameter(name="--from", allow_leading_hyphen=True)] = None,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Sign in to a site in a window, or import its cookies. Items that wait for this login then go on.

    Parameters
    ----------
    name
        What profiles call the login, under [login].
    url
        The page to sign in at.
    file
        A Playwright storage state, a cookies.txt, or a cookie extension's JSON. - is standard input.
    """
    if (url is None) == (file is None):
        raise BadInput(
            "Give a name, and then a URL or a file: crawler login NAME URL, or crawler login NAME --from FILE"
        )
    if name != safe_name(name):
        raise BadInput("A login's name comes first, and has only letters, digits, dots, hyphens and underscores.")
    state = _from_file(file) if file else None
    with open_store(store, "create") as opened:  # before a person takes the trouble to sign in
        state = state or _from_window(url or "")
        released = save_login(opened, name, state, time.time())
    going_on = f" {counted(released, 'item')} that waited for it can go on." if released else ""
    say(f"{name}: kept {counted(len(state['cookies']), 'cookie')} for {_brief(sites_of(state))}.{going_on}")


def logins(*, json: Json = False, store: StorePath = DEFAULT_STORE) -> None:
    """List the logins, with their sites and when each was made. No cookie is shown."""
    with open_store(store) as opened:
        kept = sorted(all_logins(opened).items())
    rows = [(name, timestamp(each.signed_in_at), sites_of(each.state)) for name, each in kept]
    if json:
        write_json([{"name": name, "signed_in_at": at, "sites": sites} for name, at, sites in rows])
    elif rows:
        write_table([("login", "signed in", "sites"), *((name, at, _brief(sites)) for name, at, sites in rows)])
    else:
        say("There are no logins. Make one with: crawler login NAME URL")


def logout(name: str, /, *, store: StorePath = DEFAULT_STORE) -> None:
    """Forget a login. The site is not told, so sign out there too to end the session.

    Parameters
    ----------
    name
        Its name.
    """
    with open_store(store, "write") as opened:
        if not remove_login(opened, name):
            raise BadInput(f'There is no login named "{name}". See `crawler logins`.')
    say(f"{name}: forgotten.")


def _brief(sites: list[str]) -> str:
    more = len(sites) - _SITES_SHOWN
    return ", ".join(sites[:_SITES_SHOWN]) + f" and {more:,} more" * (more > 0)


def _from_file(path: Path) -> State:
    try:
        place = Path(os.path.expanduser(path))  # noqa: PTH111 (Path raises on the home of an unknown user)
        with contextlib.nullcontext(sys.stdin.buffer) if str(path) == "-" else place.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise Unusable(f"it is larger than {MAX_BYTES >> 20} MiB. Export the cookies of the one site.")
        if data.startswith(b"SQLite format"):
            raise Unusable("it is a browser's own database. Export it as cookies.txt with a cookie extension.")
        return read_state(decoded(data), time.time())
    except OSError as error:
        raise BadInput(f"--from: the file cannot be read: {error.strerror}. Check its name and folder.") from None
    except Unusable as error:
        raise BadInput(f"{path}: {error}") from None


def _from_window(written: str) -> State:
    from crawler.browser.window import sign_in  # Playwright is slow to import

    if os.path.isfile(written):  # noqa: PTH113 (Path raises on a name that is too long)
        raise BadInput(f"{written} is a file. To import it, put --from before it.")
    url = parse_url(written)
    entered = threading.Event()

    def wait_for_enter() -> None:
        with contextlib.suppress(OSError):
            if os.read(0, 4096):  # the end of the input is no answer
                entered.set()

    def opened() -> None:
        say("Sign in in the window. Then press Enter here, or close the window.")
        threading.Thread(target=wait_for_enter, daemon=True).start()

    state = sign_in(url, opened=opened, finished=entered.is_set)
    if not sites_of(state):
        raise CannotGoOn("The site left no cookie or stored value, so nothing was kept. Sign in before you finish.")
    return state
