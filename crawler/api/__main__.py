"""The runner's entry. It imports little, so that the browser can start while the rest is being imported."""

import contextlib
import os

from crawler.children.spawn import start_early
from crawler.model.errors import CrawlerError

# The two pipes are put where no stray print, and no list called "-", can reach them.
requests, reports = os.dup(0), os.dup(1)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
with contextlib.suppress(CrawlerError):  # it will be met again, where it can be reported
    start_early()

from crawler.api.runner import run  # noqa: E402

run(requests, reports)
