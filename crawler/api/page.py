"""One page, with no store."""

import os

import anyio

from crawler.api.arguments import checked, options_of
from crawler.api.messages import PageRequest
from crawler.api.run import LOOK_SECONDS, Run, clear_up
from crawler.api.stores import PathLike, store_path
from crawler.api.values import Record


def get(url: str, *, profile: PathLike = "article", timeout: float = 30, store: PathLike | None = None) -> Record:
    """One attempt at one page, which does not read robots.txt. A page that fails is a record, and raises nothing."""
    run = _begin(url, profile, timeout, store)
    try:
        run.ended.wait()
    finally:
        run.stop()
    return _record(run)


async def aget(
    url: str, *, profile: PathLike = "article", timeout: float = 30, store: PathLike | None = None
) -> Record:
    """`get`, for asyncio or trio."""
    run = _begin(url, profile, timeout, store)
    try:
        while not run.ended.is_set():
            await anyio.sleep(LOOK_SECONDS)
    finally:
        await clear_up(run.stop)
    return _record(run)


def _begin(url: str, profile: PathLike, timeout: float, store: PathLike | None) -> Run:
    options_of(timeout=timeout)
    return Run(
        checked(PageRequest, url=url, profile=os.fspath(profile), timeout=timeout, store=os.fsencode(store_path(store)))
    )


def _record(run: Run) -> Record:
    if run.error:
        raise run.error
    assert run.page
    return Record.from_dict(run.page.record)
