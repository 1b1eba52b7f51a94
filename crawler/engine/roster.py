"""The jobs that a supervisor has, kept in step with the store, which other processes write to as well."""

from collections.abc import Callable, Iterable

import trio

from crawler.engine.frontier import Frontier
from crawler.engine.steps import Steps
from crawler.model.job import Job
from crawler.model.schedule import next_cycle_at
from crawler.store import queue, waits
from crawler.store.jobs import all_jobs, current_job, revision
from crawler.store.tables import Store


class Roster:
    def __init__(
        self, store: Store, jobs: Iterable[Job], frontier: Frontier, now: Callable[[], float], *, takes_all: bool
    ) -> None:
        self.jobs = {job.id: job for job in jobs}
        self.steps: dict[int, Steps] = {}  # of the jobs that are in the frontier
        self.due: dict[int, float] = {}  # the next cycle of each job that is waiting for one
        self.joining: set[int] = set()  # the jobs that are queuing a level of links
        self._store = store
        self._frontier = frontier
        self._now = now
        self._takes_all = takes_all
        self._alarms: dict[int, float] = {}  # each job's next
        self._revision = -1

    @property
    def next_alarm(self) -> float:
        return min(self._alarms.values(), default=float("inf"))

    def look(self) -> bool:
        """Take in what others have written. Says whether there was anything."""
        if self._revision == (latest := revision(self._store)):
            return False
        self._revision = latest
        self.refresh(self.jobs.keys() | {job.id for job in all_jobs(self._store) if self._takes_all})
        return True

    def refresh(self, ids: Iterable[int]) -> None:
        """Jobs are always read anew, so that a commit which is slow to return cannot hide a later change."""
        for job_id in sorted(ids):
            if not (self._takes_all or job_id in self.jobs):
                continue
            job, before = current_job(self._store, job_id), self._frontier.jobs.get(job_id)
            active = job is not None and not (job.finished or job.paused or job.joining)
            if before and not (job and active and job.layout == before.layout):
                self._frontier.drop(before)
                del self.steps[job_id], self._alarms[job_id]
            self.due.pop(job_id, None)
            self.joining.discard(job_id)
            if job is None:
                self.jobs.pop(job_id, None)
                continue
            self.jobs[job_id] = job
            if (due := next_cycle_at(job)) is not None:
                self.due[job_id] = due
            if job.joining and not job.paused:
                self.joining.add(job_id)
            if active:
                if job_id not in self.steps:
                    self.steps[job_id] = Steps(self._store, job, self._now)
                self._frontier.adopt(job)
                self._alarms[job_id] = queue.next_alarm(self._store, job)

    async def ring_alarms(self) -> bool:
        due = [self.jobs[job_id] for job_id, alarm in self._alarms.items() if alarm <= self._now()]
        for job in due:
            woken = await trio.to_thread.run_sync(waits.wake, self._store, job, self._now())
            self.refresh([job.id])
            self._frontier.requeued(woken)
        return bool(due)
