"""The scenario of a plain crawl."""

import contextlib
from collections.abc import Iterator

from scripts.command import Command
from scripts.faults.siege import Work
from scripts.faults.site import open_site
from scripts.faults.verdict import judge


@contextlib.contextmanager
def open_work(command: Command, pages: int) -> Iterator[Work]:
    with open_site(pages) as site:
        yield Work(site, lambda: judge(command, site))
