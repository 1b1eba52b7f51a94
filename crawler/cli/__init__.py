"""The command line. This module imports little, so that the browser can start while the rest is being imported."""

import contextlib
import gc
import os
import signal
import sys
from typing import NoReturn

from crawler.model.errors import CrawlerError

_LOAD_PAGES = frozenset({"start", "resume", "retry", "get"})


def main() -> NoReturn:
    gc.disable()  # until there is work that makes garbage: imports make none, and would be scanned again and again
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        status = _run(sys.argv[1:])
        sys.stdout.flush()
    except* CrawlerError as group:
        error = CrawlerError.first_of(group)
        from crawler.cli.terminal import say

        say(str(error))
        status = error.exit_status
    except* KeyboardInterrupt:
        status = 128 + signal.SIGINT
    except* BrokenPipeError:  # as with `| head`
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 128 + signal.SIGPIPE
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    if arguments and arguments[0] in _LOAD_PAGES and not {"--help", "-h", "--cluster"} & set(arguments):
        from crawler.children.spawn import start_early

        start_early()
    from crawler.cli.app import run

    return run(arguments)
