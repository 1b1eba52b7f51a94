"""A job's work that loads no page: healing its folder, queuing a large level of links, and beginning a cycle."""

import math
from collections.abc import Awaitable, Callable, Sequence

import structlog
import trio

from crawler.engine.roster import Roster
from crawler.model.job import Job
from crawler.model.record import timestamp
from crawler.store.cycles import join_more, next_cycle
from crawler.store.records import has_leftovers
from crawler.store.tables import Store

log = structlog.get_logger()

Heal = Callable[[Job], Awaitable[object]]
Reread = Callable[[Job], Awaitable[Sequence[str] | None]]  # None keeps the list as it is


async def do_nothing(job: Job) -> None:
    pass


class Cycling:
    """A job has one task at a time, since healing must not clear the leftovers of a list that it has not seen."""

    def __init__(
        self,
        store: Store,
        roster: Roster,
        *,
        heal: Heal,
        reread: Reread,
        changed: Callable[[], None],
        now: Callable[[], float],
    ) -> None:
        self.busy: set[int] = set()
        self._store = store
        self._roster = roster
        self._heal = heal
        self._reread = reread
        self._changed = changed
        self._now = now
        self._seen: dict[int, tuple[int, bool]] = {}  # each job's layout, and whether it was finished
        self._reading: dict[int, trio.CancelScope] = {}

    @property
    def wake_at(self) -> float:
        return min((due for job_id, due in self._roster.due.items() if job_id not in self.busy), default=math.inf)

    def tend(self, nursery: trio.Nursery) -> None:
        jobs, due = self._roster.jobs, self._roster.due
        for job_id in self._seen.keys() - jobs.keys():
            del self._seen[job_id]
        for job_id in self._reading.keys() - due.keys():
            self._reading[job_id].cancel()
        for job in jobs.values():
            if job.id not in self.busy and (work := self._work_for(job, due.get(job.id))):
                self.busy.add(job.id)
                nursery.start_soon(self._see_through, work, job)

    def _work_for(self, job: Job, due: float | None) -> Heal | None:
        before = self._seen.get(job.id)
        self._seen[job.id] = job.layout, job.finished
        if before != self._seen[job.id]:
            if due is not None and due > self._now():
                counts = {"ok": job.ok, "failed": job.failed, "skipped": job.skipped, "badge": job.badge}
                log.info(f"cycle {job.cycle} is done", job=job.name, **counts, next_cycle_at=timestamp(due))
            if before is None or (job.finished and has_leftovers(self._store, job)):
                return self._heal
        if job.id in self._roster.joining:
            return self._join
        return self._begin if due is not None and due <= self._now() else None

    async def _see_through(self, work: Heal, job: Job) -> None:
        await work(job)
        self.busy.remove(job.id)
        self._changed()

    async def _join(self, job: Job) -> None:
        await trio.to_thread.run_sync(join_more, self._store, job, self._now())

    async def _begin(self, job: Job) -> None:
        assert job.settings.schedule
        with trio.CancelScope() as self._reading[job.id]:
            urls = await self._reread(job)
            beat = job.settings.schedule.beat(job.began_at, self._now())
            await trio.to_thread.run_sync(next_cycle, self._store, job, urls, beat)
        del self._reading[job.id]
        self._roster.refresh([job.id])
