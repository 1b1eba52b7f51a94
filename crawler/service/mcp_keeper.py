"""Seeing to it that an assistant's work has a supervisor: this process's own, or that of a service."""

import contextlib
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

import structlog
import trio

from crawler.model.errors import CannotGoOn, CrawlerError
from crawler.model.job import Job
from crawler.model.record import Record
from crawler.operations import orders
from crawler.operations.service import Service, open_supervisor
from crawler.store.jobs import current_job
from crawler.store.lock import hold_lock, holder
from crawler.store.tables import open_store

log = structlog.get_logger()

_LOOK_SECONDS = 0.1


class Keeper:
    """A store that comes free later is taken only when there is work, so that a service can restart."""

    def __init__(self, service: Service, *, tabs: int) -> None:
        self.service = service
        self._tabs = tabs
        self._callers: set[trio.CancelScope] = set()
        self._jobs: set[int] = set()
        self.failure: CrawlerError | None = None  # that ended the last supervisor
        self._aside = trio.Lock()

    async def run(self) -> None:
        is_first = True
        while True:
            if (is_first or self._callers or self._jobs) and self._is_free() and (is_first or self._has_work()):
                await self._supervise()
            is_first = False
            await trio.sleep(_LOOK_SECONDS)

    def look_after(self, job: Job) -> None:
        self._jobs.add(job.id)

    def crawl_in_the_way(self) -> bool:
        """Whether a foreground crawl holds the store. It runs no jobs but its own."""
        other = None if self.service.supervisor else holder(self.service.store.path)
        return other is not None and not other.serves

    @contextlib.asynccontextmanager
    async def at_work(self) -> AsyncIterator[None]:
        """For a caller that waits on the supervisor. It is told if that fails."""
        with trio.CancelScope() as scope:
            self._callers.add(scope)
            try:
                yield
            finally:
                self._callers.remove(scope)
        if scope.cancelled_caught:
            raise CannotGoOn(str(self.failure))

    async def render(self, order: orders.PageOrder) -> Record:
        if self.crawl_in_the_way():
            return await self._render_aside(order)
        async with self.at_work():
            return await orders.render(self.service, order)

    async def _render_aside(self, order: orders.PageOrder) -> Record:
        """Through a store of its own, so that the address rules and robots.txt apply as they do to any other page."""
        async with self._aside:
            with (
                tempfile.TemporaryDirectory() as folder,
                hold_lock(path := Path(folder)) as lock,
                open_store(path, "create") as store,
            ):
                async with open_supervisor(store, lock, tabs=1) as supervisor:
                    service = Service(store, supervisor, allow_private=self.service.allow_private, out=path)
                    return await orders.render(service, order)

    def _is_free(self) -> bool:
        return holder(self.service.store.path) is None

    def _has_work(self) -> bool:
        jobs = (current_job(self.service.store, job_id) for job_id in self._jobs)
        self._jobs = {job.id for job in jobs if job and not job.paused and (job.settings.schedule or not job.finished)}
        return bool(self._callers or self._jobs)

    async def _supervise(self) -> None:
        """A failure, such as a missing browser, is for the assistant to hear of. Its next call tries again."""
        store = self.service.store
        try:
            with hold_lock(store.path) as lock:
                async with open_supervisor(store, lock, tabs=self._tabs) as supervisor:
                    self.service.supervisor, self.failure = supervisor, None
                    await trio.sleep_forever()
        except* CrawlerError as group:
            if self.service.supervisor or self._is_free():  # else another process was quicker to the lock
                self.failure = CrawlerError.first_of(group)
                log.error("the supervisor has stopped", error=str(self.failure))
                self._jobs.clear()
                for caller in self._callers:
                    caller.cancel()
        finally:
            self.service.supervisor = None
