"""How a child lives, and how it ends: at once, and taking its folder and its own children with it."""

import contextlib
import os
import sys
import threading
from pathlib import Path
from typing import NoReturn

from crawler.children.folder import clear_away


def die() -> NoReturn:
    try:
        clear_away(Path(os.environ["TMPDIR"]))
    finally:
        os._exit(1)


def yield_to_others() -> None:
    """A crawl is thousands of small messages a second, and each would otherwise interrupt its own sender."""
    if sys.platform == "linux":
        with contextlib.suppress(OSError):
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def die_with_parent() -> None:
    """Our standard input is a pipe that only the supervisor holds open. A thread sees it close whatever else hangs."""

    def watch() -> None:
        os.read(0, 1)
        die()

    threading.Thread(target=watch, daemon=True).start()
