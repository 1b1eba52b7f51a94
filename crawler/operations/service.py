"""The lasting supervisor, and what its callers ask of it from the same process."""

import contextlib
import secrets
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import TypeVar

import trio

from crawler.engine.supervisor import Supervisor
from crawler.model.failure import Cause, Failure
from crawler.model.job import Job, Settings
from crawler.model.profile import Profile
from crawler.model.record import Record
from crawler.model.visit import Result
from crawler.operations.crawl import open_crawl
from crawler.store.cycles import import_list
from crawler.store.jobs import all_jobs, remove_job
from crawler.store.lock import Lock
from crawler.store.records import find_record
from crawler.store.tables import Store

T = TypeVar("T")

ERRAND_PREFIX = "."  # no name that a user gives begins so
_LOOK_SECONDS = 0.1
_SECONDS_FOR_A_TAB = 60.0


class Service:
    """With no `supervisor`, the work is left to the service that another process runs on this store."""

    def __init__(self, store: Store, supervisor: Supervisor | None, *, allow_private: bool, out: Path) -> None:
        self.store = store
        self.supervisor = supervisor
        self.allow_private = allow_private
        self.out = out.absolute()  # holds each job's folder
        self._writing = trio.Lock()

    async def write(self, change: Callable[[], T]) -> T:
        """Changes are made one at a time, so each may look at the store and then act on what it saw."""
        async with self._writing:
            try:
                return await trio.to_thread.run_sync(change)
            finally:
                if self.supervisor:
                    self.supervisor.poke()

    async def moved(self) -> None:
        """Returns when a job may have changed."""
        await (self.supervisor.moved.wait() if self.supervisor else trio.sleep(_LOOK_SECONDS))

    async def render(self, url: str, profile: Profile, *, timeout: float, ignore_robots: bool = False) -> Record:
        """One page, as a job that nobody sees, so that it takes its turn and keeps its host's manners as others do."""
        name = f"{ERRAND_PREFIX}{secrets.token_hex(8)}"
        settings = Settings(
            out="", delay=0, timeout=timeout, ignore_robots=ignore_robots, allow_private=self.allow_private,
            profile=profile,
        )  # fmt: skip
        job = await self._alone(
            lambda: import_list(self.store, name=name, source="", urls=[url], settings=settings, now=time.time())
        )
        try:
            with trio.move_on_after(timeout + _SECONDS_FOR_A_TAB):
                while (record := find_record(self.store, job, url)) is None:
                    await self.moved()
                return record
        finally:
            with trio.CancelScope(shield=True):
                await self._alone(lambda: remove_job(self.store, job))
        failure = Failure(
            Cause.NO_ANSWER, "the page did not get its turn in time: its host is down, or asks us to wait"
        )
        return Record.of(url, Result(failure=failure), cycle=1, now=time.time())

    async def _alone(self, change: Callable[[], T]) -> T:
        result = await trio.to_thread.run_sync(change)
        if self.supervisor:
            self.supervisor.poke()
        return result


@contextlib.asynccontextmanager
async def open_supervisor(
    store: Store, lock: Lock, *, tabs: int, cluster: str | None = None
) -> AsyncIterator[Supervisor]:
    """Runs every job of the store, those still to come included, until the block ends."""
    for job in _stale_errands(store):
        await trio.to_thread.run_sync(remove_job, store, job)
    lock.serves = True
    async with open_crawl(store, lock, None, tabs=tabs) as supervisor, trio.open_nursery() as nursery:
        nursery.start_soon(supervisor.run)
        yield supervisor
        nursery.cancel_scope.cancel()


def _stale_errands(store: Store) -> list[Job]:
    """Their callers have died. A younger one may be that of another process, which is still waiting for it."""
    errands = [job for job in all_jobs(store) if job.name.startswith(ERRAND_PREFIX)]
    return [job for job in errands if time.time() > job.began_at + job.settings.timeout + _SECONDS_FOR_A_TAB]
