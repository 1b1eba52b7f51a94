"""The command that runs every job for good, behind the HTTP API and the dashboard."""

import ipaddress
import socket
import sys
from pathlib import Path
from urllib.parse import quote

import trio

from crawler.cli.logs import set_up_logs, tell
from crawler.cli.options import Log, Patterns, StorePath
from crawler.cli.running import until_signal
from crawler.operations.board import Board
from crawler.operations.service import Service, open_supervisor
from crawler.operations.submit import Options
from crawler.service import server
from crawler.service.app import make_app
from crawler.service.gate import Gate
from crawler.service.token import VARIABLE, given_token, stored_token
from crawler.store import DEFAULT_STORE
from crawler.store.lock import hold_lock
from crawler.store.tables import make_folder, open_store

# The event loop gives the GIL up at every system call, and waits this long for it while a thread reads the store.
_SWITCH_SECONDS = 0.0005


def serve(
    *,
    port: int = 8765,
    host: str = "127.0.0.1",
    name: Patterns = None,
    allow_private: bool = False,
    tabs: int = 3,
    out: Path = Path("out"),
    cluster: str | None = None,
    store: StorePath = DEFAULT_STORE,
    log: Log = "auto",
) -> int:
    """Run all jobs for good, with an HTTP API and a dashboard.

    Requests bear the token in CRAWLER_TOKEN, or else one that is made at the first start and kept in the store.

    Parameters
    ----------
    port
        0 takes any that is free.
    host
        The address to listen on. Beyond loopback, put a proxy with TLS before it.
    name
        A host name by which it is reached, as through a proxy. Repeat it for several.
    allow_private
        Let requests list private, loopback and link-local addresses.
    tabs
        How many pages load at once, among all jobs.
    out
        The files of a job that a request makes go to OUT/JOB.
    cluster
        Have workers load the pages, through this Redis: redis://HOST:PORT.
    """
    set_up_logs(log)
    Options(tabs=tabs, cluster=cluster)
    given = given_token()
    sys.setswitchinterval(_SWITCH_SECONDS)
    with server.listen(host, port) as listener:
        make_folder(store)
        with hold_lock(store) as lock, open_store(store, "create") as opened:
            token = given or stored_token(store)
            is_local = ipaddress.ip_address(listener.getsockname()[0]).is_loopback

            async def run() -> None:
                async with open_supervisor(opened, lock, tabs=tabs, cluster=cluster, stays_up=True) as supervisor:
                    board = Board(Service(opened, supervisor, allow_private=allow_private, out=out), supervisor)
                    app = Gate(make_app(board), token=token, names=[host, *(name or ())], loopback_only=is_local)
                    async with trio.open_nursery() as nursery:
                        nursery.start_soon(board.run)
                        # A token that the owner has chosen is known to them, and has no business in a log file.
                        _welcome(listener, None if given and not sys.stderr.isatty() else token, is_local=is_local)
                        await server.serve(app, listener)

            stopped_by = trio.run(until_signal, run)
    return 128 + stopped_by if stopped_by else 0


def _welcome(listener: socket.socket, token: str | None, *, is_local: bool) -> None:
    address, port = listener.getsockname()[:2]
    address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
    url = f"http://[{address}]:{port}/" if ":" in address else f"http://{address}:{port}/"
    if token:
        tell(f"Serving. This link signs you in: {url}#token={quote(token, safe='')}")
    else:
        tell(f"Serving at {url} with the token in {VARIABLE}.")
    if not is_local:
        tell("Other machines can reach it, and HTTP shows them the token. Put a proxy with TLS before it.")
