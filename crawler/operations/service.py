"""The lasting supervisor, and what its callers ask of it from the same process."""

import contextlib
import secrets
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import TypeVar

import trio
from msgspec.structs import replace

from crawler.engine.supervisor import Supervisor
from crawler.lists.values import shown
from crawler.model.errors import BadInput
from crawler.model.failure import Cause, Failure
from crawler.model.job import Job, Settings
from crawler.model.profile import Profile
from crawler.model.record import Record
from crawler.model.steps import Approval, Sleep, walk
from crawler.model.visit import Result
from crawler.operations.crawl import open_crawl
from crawler.operations.refusals import Busy, Missing
from crawler.operations.status import chosen_jobs
from crawler.store.cycles import import_list
from crawler.store.interruptible import Interruptible
from crawler.store.jobs import all_jobs, current_job, find_job, remove_job
from crawler.store.lock import Lock
from crawler.store.records import find_record
from crawler.store.tables import Store

T = TypeVar("T")

_LOOK_SECONDS = 0.1
_SECONDS_FOR_A_TAB = 60.0
# Threads of their own, so that callers cannot use up those that the committer needs.
_MOST_READS = 8
_MOST_PARSES = 16
MOST_RENDERS = 64


class Service:
    """With no `supervisor`, the work is left to the service that another process runs on this store."""

    def __init__(self, store: Store, supervisor: Supervisor | None, *, allow_private: bool, out: Path) -> None:
        self.store = store
        self.supervisor = supervisor
        self.allow_private = allow_private
        self.out = out.absolute()  # holds each job's folder
        self._writing = trio.Lock()
        self._reads = trio.CapacityLimiter(_MOST_READS)
        self._parses = trio.CapacityLimiter(_MOST_PARSES)
        self._renders = 0

    def job(self, name: str) -> Job:
        """As the store has it now."""
        known = self.supervisor.jobs.values() if self.supervisor else ()
        ids = (job.id for job in known if job.name == name)  # which spares decoding every job
        job = current_job(self.store, next(ids, 0)) or find_job(self.store, name)
        if job is None or job.settings.hidden:
            raise Missing(f'There is no job "{shown(name)}".')
        return job

    def jobs(self) -> list[Job]:
        return chosen_jobs(self.store, None)

    async def read(self, query: Callable[[Store], T]) -> T:
        """For what can take long. When cancelled, it stops at its next transaction."""
        store = Interruptible(self.store, trio.from_thread.check_cancelled)
        return await trio.to_thread.run_sync(query, store, limiter=self._reads)

    async def parse(self, work: Callable[[], T]) -> T:
        """For long work that leaves the store alone, and so can be abandoned."""
        return await trio.to_thread.run_sync(work, limiter=self._parses, abandon_on_cancel=True)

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
        if any(isinstance(step, Sleep | Approval) for _, step in walk(profile.steps)):
            raise BadInput("This profile sleeps or asks for approval, which one request cannot wait for. Make a job.")
        if self._renders >= MOST_RENDERS:
            raise Busy(f"{MOST_RENDERS} pages are being rendered already. Try again shortly, or make a job of them.")
        self._renders += 1
        try:
            return await self._render(url, replace(profile, notify=()), timeout=timeout, ignore_robots=ignore_robots)
        finally:
            self._renders -= 1

    async def _render(self, url: str, profile: Profile, *, timeout: float, ignore_robots: bool) -> Record:
        name = f".{secrets.token_hex(8)}"  # no name that a user gives begins so
        settings = Settings(
            out="", delay=0, timeout=timeout, ignore_robots=ignore_robots, allow_private=self.allow_private,
            profile=profile, retries=False, hidden=True,
        )  # fmt: skip
        job = await self.write(
            lambda: import_list(self.store, name=name, source="", urls=[url], settings=settings, now=time.time())
        )
        try:
            with trio.move_on_after(timeout + _SECONDS_FOR_A_TAB):
                while (record := find_record(self.store, job, url)) is None:
                    await self.moved()
                return record
        finally:
            with trio.CancelScope(shield=True):
                await self.write(lambda: remove_job(self.store, job))
        failure = Failure(
            Cause.NO_ANSWER, "the page did not get its turn in time: its host is down, or asks us to wait"
        )
        return Record.of(url, Result(failure=failure), cycle=1, now=time.time())


@contextlib.asynccontextmanager
async def open_supervisor(
    store: Store, lock: Lock, *, tabs: int, cluster: str | None = None, stays_up: bool = False
) -> AsyncIterator[Supervisor]:
    """Runs every job of the store, those still to come included, until the block ends.

    With `stays_up`, a browser that is not fit for work pauses jobs, and is no error.
    """
    for job in _abandoned(store):
        await trio.to_thread.run_sync(remove_job, store, job)
    lock.serves = True
    opening = open_crawl(store, lock, None, tabs=tabs, cluster=cluster, stays_up=stays_up)
    async with opening as supervisor, trio.open_nursery() as nursery:
        nursery.start_soon(supervisor.run)
        yield supervisor
        nursery.cancel_scope.cancel()


def _abandoned(store: Store) -> list[Job]:
    """Hidden jobs whose callers have died. A younger one may be that of another process, which is still waiting."""
    hidden = [job for job in all_jobs(store) if job.settings.hidden]
    return [job for job in hidden if time.time() > job.began_at + job.settings.timeout + _SECONDS_FOR_A_TAB]
