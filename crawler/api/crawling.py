"""From URLs to records: `crawl`, and the loop that it returns."""

import contextlib
import os
import time
import warnings
import weakref
from collections.abc import Generator
from pathlib import Path
from typing import Any, Self

import anyio

from crawler.api import reading
from crawler.api.arguments import Patterns, Urls, checked, entries, options_of, patterns
from crawler.api.following import settled_records
from crawler.api.messages import Begun, CrawlRequest
from crawler.api.run import LOOK_SECONDS, Run, clear_up
from crawler.api.stores import PathLike, store_path
from crawler.api.values import Record, Status
from crawler.model.errors import BadInput
from crawler.operations.submit import check_name


def crawl(
    urls: Urls,
    *,
    job: str | None = None,
    profile: PathLike | None = None,
    tabs: int | None = None,
    delay: float | None = None,
    timeout: float | None = None,
    depth: int | None = None,
    prefix: Patterns = None,
    include: Patterns = None,
    exclude: Patterns = None,
    hosts: Patterns = None,
    max_pages: int | None = None,
    ignore_robots: bool | None = None,
    out: PathLike | None = None,
    store: PathLike | None = None,
) -> "Crawl":
    """Loop over the result, or await it, for one record of each page, in list order.

    Like `crawler start`, whose options these are, it creates the job, carries on with an unfinished one, or begins
    the next cycle of a finished one. `urls` is any iterable of URLs, one URL or sitemap, or the path of a list.
    """
    options = options_of(
        tabs=tabs, delay=delay, timeout=timeout, depth=depth, max_pages=max_pages, ignore_robots=ignore_robots,
        prefix=patterns(prefix), include=patterns(include), exclude=patterns(exclude), hosts=patterns(hosts),
    )  # fmt: skip
    path = store_path(store)
    request = checked(
        CrawlRequest, urls=entries(urls), job=job, profile=None if profile is None else os.fspath(profile),
        options=options, out=os.fsencode(Path(out).expanduser().absolute()) if out else None, store=os.fsencode(path),
    )  # fmt: skip
    if job is not None:
        check_name(job)
    return Crawl(request, path)


class Crawl:
    """One cycle of a job. It begins with the loop over it, and stops when that loop is left."""

    def __init__(self, request: CrawlRequest, store: Path) -> None:
        self._request: CrawlRequest | None = request
        self._store = store
        self._run: Run | None = None

    def __iter__(self) -> "_Loop":
        if (request := self._request) is None:
            raise BadInput("This crawl has been run. Read it again with crawler.records(), or call crawler.crawl().")
        self._request = None
        self._run = Run(request, store=self._store)
        return _Loop(self._run, self._store)

    def __aiter__(self) -> "_Loop":
        return iter(self)

    def __await__(self) -> Generator[Any, None, list[Record]]:
        async def gather() -> list[Record]:
            return [record async for record in self]

        return gather().__await__()

    def __del__(self) -> None:
        if self._request is not None:
            warnings.warn("crawler.crawl() did nothing: loop over it, await it, or call its run()", stacklevel=2)

    def run(self) -> Status:
        """Crawl to the end, for the files and the store alone."""
        for _ in self:
            pass
        return self.status()

    def stop(self) -> None:
        """From any thread. The results so far are committed, and the loop ends."""
        self._request = None
        if self._run:
            self._run.stop()

    def status(self) -> Status:
        return reading.status(self.job, store=self._store)

    @property
    def job(self) -> str:
        """Its name."""
        return self._begun().job.name

    @property
    def unusable(self) -> list[str]:
        """The entries that are not URLs, each with its place and the reason."""
        return self._begun().unusable

    def _begun(self) -> Begun:
        if not (self._run and self._run.begun):
            raise BadInput("This crawl has not begun. Ask from inside the loop over it, or afterwards.")
        return self._run.begun


class _Loop:
    """Not a generator, since an asynchronous one that is left by `break` is not closed there and then."""

    def __init__(self, run: Run, store: Path) -> None:
        self._records = settled_records(run, store)
        self._close = weakref.finalize(self, _close, run, self._records)  # also when the program ends

    def __iter__(self) -> Self:
        return self

    def __aiter__(self) -> Self:
        return self

    def __next__(self) -> Record:
        try:
            while (record := next(self._records)) is None:
                time.sleep(LOOK_SECONDS)
        except BaseException:
            self._close()
            raise
        return record

    async def __anext__(self) -> Record:
        try:
            await anyio.lowlevel.checkpoint()
            for record in self._records:
                if record:
                    return record
                await anyio.sleep(LOOK_SECONDS)
            raise StopAsyncIteration
        except BaseException:
            await clear_up(self._close)
            raise


def _close(run: Run, records: Generator[Record | None, None, None]) -> None:
    run.stop()
    with contextlib.suppress(ValueError):  # the program is ending, and a daemon thread is in the middle of it
        records.close()
