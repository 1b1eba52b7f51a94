"""The supervisor: does what the frontier decides, and hands the results to the committer."""

import secrets
import time
from collections.abc import Awaitable, Callable, Sequence

import structlog
import trio

from crawler.engine.committer import Committer
from crawler.engine.flights import Flights, Stages
from crawler.engine.frontier import Ask, Frontier, Load, Refuse
from crawler.engine.host import Host
from crawler.engine.outage import SILENCE
from crawler.engine.retries import next_attempt
from crawler.model.failure import Cause, Failure
from crawler.model.job import Item, Job
from crawler.model.profile import Profile
from crawler.model.record import Record
from crawler.model.url import origin_of, without_password
from crawler.model.visit import Request, Result, Visitor
from crawler.net.robots import Robots
from crawler.store import queue
from crawler.store.chunk import Chunk, Settled
from crawler.store.flight import FlightLog
from crawler.store.jobs import all_jobs
from crawler.store.tables import Store

log = structlog.get_logger()

# How often to look for what no event tells of: a pause from another process, or the wall clock jumping.
LOOK_SECONDS = 0.5

Publish = Callable[[Job, Record], Awaitable[None]]


class Supervisor:
    def __init__(
        self,
        store: Store,
        jobs: Sequence[Job],
        *,
        visitor: Visitor,
        flight_log: FlightLog,
        publish: Publish,
        now: Callable[[], float] = time.time,
    ) -> None:
        """`publish` is given each record once it is committed."""
        self.jobs = {job.id: job for job in jobs}
        self.tabs = max(job.settings.tabs for job in jobs)
        self.frontier = Frontier(store, jobs, self.tabs)
        self.visits: dict[Item, Stages] = {}
        self._store = store
        self._visitor = visitor
        self._flights = Flights(flight_log)
        self._publish = publish
        self._now = now
        self._committer = Committer(store, now)
        self._session = secrets.token_hex(8)  # a visitor can outlive us, and serve other stores
        self._alarms: dict[int, float] = {}  # each job's next
        self._for_dispatcher = trio.Event()
        self._for_committer = trio.Event()

    async def run(self) -> None:
        """Work until every job is finished or paused. When cancelled, commit the results that are in."""
        await self._commit(self._flights.recovery(self._store, {job.id for job in all_jobs(self._store)}, self._now()))
        self._alarms = {job.id: queue.next_alarm(self._store, job) for job in self.jobs.values()}
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._commit_chunks)
                await self._dispatch(nursery)
                nursery.cancel_scope.cancel()
        finally:
            with trio.CancelScope(shield=True):
                while chunk := self._committer.take(short=True):
                    await self._commit(chunk)

    def _changed(self) -> None:
        self._for_dispatcher.set()
        self._for_committer.set()

    async def _dispatch(self, nursery: trio.Nursery) -> None:
        look_at = 0.0
        while True:
            self._for_dispatcher = trio.Event()
            if trio.current_time() >= look_at:
                look_at = trio.current_time() + LOOK_SECONDS
                self._look_for_pauses()
            await self._ring_alarms()
            for job in list(self.frontier.jobs.values()):
                if self.jobs[job.id].finished or self.jobs[job.id].paused:
                    self.frontier.drop(job)
            if not self.frontier.jobs:
                return
            while action := self.frontier.next(self._now()):
                match action:
                    case Load():
                        self.visits[action.item] = Stages(
                            action, self.frontier, self._flights, self._now, self._changed
                        )
                        nursery.start_soon(self._load, self.visits[action.item])
                    case Ask():
                        nursery.start_soon(self._ask, action)
                    case Refuse():
                        self._settle(action.item, Result(failure=action.failure))
            self._for_committer.set()
            wake_at = min(self.frontier.wake_at, *(self._alarms[job_id] for job_id in self.frontier.jobs))
            with trio.move_on_at(min(look_at, trio.current_time() + max(wake_at - self._now(), 0.001))):
                await self._for_dispatcher.wait()

    def _look_for_pauses(self) -> None:
        for job in all_jobs(self._store):
            if job.id in self.jobs and job.paused:
                self.jobs[job.id].paused = True

    async def _ring_alarms(self) -> None:
        for job in list(self.frontier.jobs.values()):
            if self._alarms[job.id] <= self._now():
                self.frontier.requeued(await trio.to_thread.run_sync(queue.wake, self._store, job, self._now()))
                self._alarms[job.id] = queue.next_alarm(self._store, job)

    async def _load(self, stages: Stages) -> None:
        item, host, profile = stages.load.item, stages.load.host, stages.load.profile
        timeout = self.jobs[item.job].settings.timeout
        request = Request(
            url=item.url,
            listed=item.url,
            obey_robots=not self.jobs[item.job].settings.ignore_robots,
            profile=profile,
            timeout=timeout,
            session=self._session_for(item),
        )
        try:
            result = await self._visitor.visit(request, stages)
        finally:
            del self.visits[item]
            self._committer.remember(host)
            stages.ended()
        failure = result.failure
        if failure is None:
            host.state.witness = item.url
        if failure is None or failure.cause is not Cause.CRASH:
            self._hear(host, item.url, profile, failure, whole_host=False)
        excused = failure is not None and failure.cause in SILENCE and self.frontier.network.holds_blame
        if failure and (deferred := next_attempt(item, failure, self._now(), excused=excused)):
            log.info("will try again", url=without_password(item.url), cause=str(failure.cause), error=failure.message)
            self._committer.defer(deferred)
        else:
            self._settle(item, result)

    def _session_for(self, item: Item) -> str:
        """Each retry has a session to itself, or the browser's cache could serve it the copy that failed."""
        retry = f".{item.position}.{item.attempts}" if item.attempts else ""
        return f"{self._session}.{item.job}.{item.cycle}{retry}"

    async def _ask(self, ask: Ask) -> None:
        answer = await self._visitor.ask(Request(url=ask.url, listed=ask.url, profile=ask.profile))
        failure = answer if isinstance(answer, Failure) else None
        self.frontier.asks -= 1
        if host := ask.host:
            host.asking = False
            if ask.robots_for is None:
                host.state.started_at = self._now()
            elif failure is None or not failure.cause.passes:  # one that is not to be had allows everything
                host.robots[ask.robots_for] = Robots(answer if isinstance(answer, bytes) else b"", self._now())
            self._hear(host, ask.url, ask.profile, failure, whole_host=True)
        elif failure is None or failure.cause not in SILENCE:
            self.frontier.network.answered(ask.url, ask.profile, self._now())
        self._changed()

    def _hear(self, host: Host, url: str, profile: Profile, failure: Failure | None, *, whole_host: bool) -> None:
        now, was_up, hold = self._now(), host.outage is None, host.state.hold_until
        host.hear(url, failure, now, whole_host=whole_host)
        if host.outage or not was_up:
            self.frontier.reconsider(host)
        if host.state.hold_until != hold:
            self._committer.remember(host, urgent=True)
            log.warning("the host asks us to wait", host=host.name, seconds=round(host.state.hold_until - now))
        elif was_up and host.outage:
            log.warning("backing off", host=host.name, error=host.outage.failure.message)
        if failure and failure.cause in SILENCE:
            self.frontier.network.silent(host.name, failure, now)
        else:
            willing = host.state.hold_until <= now and host.outage is None
            self.frontier.network.answered(f"{origin_of(url)}/robots.txt", profile, now, willing=willing)

    def _settle(self, item: Item, result: Result) -> None:
        self._committer.settle(Settled(item, Record.of(item.url, result, cycle=item.cycle, now=self._now())))

    async def _commit_chunks(self) -> None:
        while True:
            self._for_committer = trio.Event()
            if chunk := self._committer.take(short=self.frontier.run_out):
                await self._commit(chunk)
            else:
                with trio.move_on_at(self._committer.deadline):
                    await self._for_committer.wait()

    async def _commit(self, chunk: Chunk) -> None:
        with trio.CancelScope(shield=True):
            committed = await self._committer.commit(chunk)
            for job in committed.jobs.values():
                if job.id in self.jobs:
                    job.paused |= self.jobs[job.id].paused  # one that we saw while the commit was on its way back
                    self.jobs[job.id] = job
                    self._alarms[job.id] = queue.next_alarm(self._store, job)
            items = [settled.item for settled in chunk.settled] + [deferred.item for deferred in chunk.deferred]
            self._flights.forget(items)
            self.frontier.release(items)
            self.frontier.requeued(deferred.then for deferred in chunk.deferred)
            self._changed()
            for settled in committed.settled:
                await self._publish(committed.jobs[settled.item.job], settled.record)
