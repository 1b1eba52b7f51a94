"""The command that an assistant runs."""

import importlib.util
import os
import tempfile
from pathlib import Path

import trio

from crawler.cli.logs import set_up_logs, tell
from crawler.cli.options import StorePath
from crawler.model.errors import CannotGoOn
from crawler.operations.service import Service
from crawler.operations.submit import Options
from crawler.store import DEFAULT_STORE
from crawler.store.tables import open_store


def mcp(*, allow_private: bool = False, tabs: int = 3, store: StorePath = DEFAULT_STORE) -> None:
    """Serve an assistant over MCP, on standard input and output.

    It can read pages, start and follow jobs, and list changes. It cannot answer approvals.

    Parameters
    ----------
    allow_private
        Let the assistant list private, loopback and link-local addresses.
    tabs
        How many pages load at once, among all jobs.
    """
    set_up_logs("lines")
    Options(tabs=tabs)
    if importlib.util.find_spec("mcp") is None:
        raise CannotGoOn("`crawler mcp` needs the mcp extra. In crawler's checkout, run: pip install '.[mcp]'")
    from crawler.service.mcp_server import serve

    out = Path("out")
    if not _can_write_here():  # desktop assistants start their servers in /
        if store == DEFAULT_STORE and not os.access(store, os.W_OK):
            store = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state", "crawler")
        out = store / "out"
        tell(f"The working directory cannot be written. The store is {store}, and files go to {out}.")
    with open_store(store, "create") as opened:
        trio.run(lambda: serve(Service(opened, None, allow_private=allow_private, out=out), tabs=tabs))


def _can_write_here() -> bool:
    try:
        with tempfile.TemporaryFile(dir="."):
            return True
    except OSError:
        return False
