"""`crawler doctor`: trying each thing that a crawl needs."""

import os
import platform
import shutil
import time
from collections.abc import Callable
from pathlib import Path

import trio

from crawler import __version__
from crawler.browser.installed import installed_browser, sandboxed
from crawler.cli.logs import set_up_logs
from crawler.cli.options import StorePath
from crawler.cli.terminal import counted, write_line
from crawler.model.errors import CannotGoOn, CrawlerError
from crawler.model.profile import Profile
from crawler.operations.one_page import get_page
from crawler.operations.trial import DRAWN, open_trial_page
from crawler.store import DEFAULT_STORE
from crawler.store.jobs import all_jobs
from crawler.store.lock import holder
from crawler.store.tables import DATA_FILE, open_store

_LEAST_FREE = 100 * 2**20


def doctor(*, store: StorePath = DEFAULT_STORE) -> int:
    """Check the browser, the store and the disk. Exits with 1 if a crawl could not run."""
    set_up_logs("lines")
    write_line(f"crawler {__version__} on Python {platform.python_version()}, {platform.system()}")
    checks: dict[str, Callable[[], str]] = {
        "browser": lambda: trio.run(_browser),
        "store": lambda: _store(store),
        "disk": lambda: _disk(store),
    }
    status = 0
    for name, check in checks.items():
        try:
            write_line(f"ok       {name}: {check()}")
        except* CrawlerError as group:
            write_line(f"problem  {name}: {CrawlerError.first_of(group)}")
            status = 1
    return status


async def _browser() -> str:
    began = time.monotonic()
    async with open_trial_page() as url:
        record = await get_page(url, Profile(), timeout=30)
    name = installed_browser() or "Playwright's Chromium"
    if DRAWN not in record.content.markdown:
        raise CannotGoOn(f"{name} did not draw a trial page: {record.entry.error or 'its script did not run'}.")
    sandbox = "on" if sandboxed() else "off (as root, or by CRAWLER_NO_SANDBOX)"
    return f"{name} started and drew a page in {time.monotonic() - began:.1f} s. Its sandbox is {sandbox}."


def _store(path: Path) -> str:
    if not (nearest := _nearest(path)).is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        raise CannotGoOn(f"{nearest} is not a folder that you can write in. Put the store elsewhere with --store.")
    if not (path / DATA_FILE).exists():
        return f"there is none in {path} yet. `crawler start` makes one."
    with open_store(path) as store:
        jobs = all_jobs(store)
    supervisor = holder(path)
    return f"{path} holds {counted(len(jobs), 'job')}." + (
        f" Process {supervisor.pid} runs on it." if supervisor else ""
    )


def _disk(path: Path) -> str:
    free = shutil.disk_usage(_nearest(path)).free
    if free < _LEAST_FREE:
        raise CannotGoOn(f"only {free >> 20} MiB are free. Make room, or put the store elsewhere with --store.")
    return f"{free / 2**30:,.1f} GiB are free."


def _nearest(path: Path) -> Path:
    """`path`, or else the nearest folder above it that is there and can be seen."""
    return next(filter(os.path.exists, (path.absolute(), *path.absolute().parents)))
