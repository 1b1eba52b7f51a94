"""The supervisor: one loop that sets going what the frontier decides, and one that commits the results."""

import contextlib
import time
from collections.abc import Awaitable, Callable, Sequence

import structlog
import trio

from crawler.engine.actions import Action, Ask, Load, Refuse, Step
from crawler.engine.blame import Trial, no_trial
from crawler.engine.committer import Committer
from crawler.engine.courier import Courier, Send, send_nothing
from crawler.engine.cycling import Cycling, Heal, Reread, do_nothing
from crawler.engine.flights import Flights, Stages
from crawler.engine.frontier import Frontier
from crawler.engine.roster import Roster
from crawler.engine.visits import Visits
from crawler.model.errors import BadInput
from crawler.model.job import DEFAULT_TABS, Item, Job
from crawler.model.record import Record
from crawler.model.visit import Visitor
from crawler.model.worker import Worker
from crawler.store.chunk import Chunk
from crawler.store.flight import FlightLog
from crawler.store.jobs import change_job
from crawler.store.tables import Store

log = structlog.get_logger()

# How often to look for what no event tells of: a write by another process, or the wall clock jumping.
LOOK_SECONDS = 0.5

Publish = Callable[[Job, Record], Awaitable[None]]


class Supervisor:
    def __init__(
        self,
        store: Store,
        jobs: Sequence[Job] | None,
        *,
        visitor: Visitor,
        flight_log: FlightLog,
        publish: Publish,
        heal: Heal = do_nothing,
        reread: Reread = do_nothing,
        send: Send = send_nothing,
        trial: Trial = no_trial,
        stays_up: bool = False,
        tabs: int | None = None,
        announce: Callable[[set[int]], None] = lambda jobs: None,
        acknowledge: Callable[[list[str]], None] = lambda tickets: None,
        now: Callable[[], float] = time.time,
    ) -> None:
        """With None for `jobs`, it runs every job that the store has or comes to have, and never ends.

        `publish` is given each record once it is committed, and `announce` the jobs at work whenever those change.
        `heal` is given each job when it is taken on, and after a cycle that pages have left. `reread` gives the list
        for a scheduled cycle, and `send` makes one attempt at a notification. `acknowledge` is given the tickets of
        the visits whose outcomes a chunk has recorded. `trial` loads a harmless page, after one has crashed alone.
        A browser that is not fit for work is an error, unless it `stays_up`: then the job is paused.
        """
        self.frontier = Frontier(store, tabs or max(job.settings.tabs or DEFAULT_TABS for job in jobs or ()))
        self.visits: dict[Item, Stages] = {}
        self.workers: list[Worker] | None = None  # None unless visits go to a cluster
        self.moved = trio.Event()  # set, and replaced, whenever a job may have changed
        self._roster = Roster(store, jobs or (), self.frontier, now, takes_all=jobs is None)
        self.jobs = self._roster.jobs
        self._lasts = jobs is None
        self._store = store
        self._flights = Flights(flight_log)
        self._publish = publish
        self._announce = announce
        self._acknowledge = acknowledge
        self._announced: set[int] | None = None
        self._publishing: set[int] = set()
        self._now = now
        self._committer = Committer(store, now)
        pause = self._pause if stays_up else None
        self._visits = Visits(store, visitor, self.frontier, self._committer, now, trial=trial, pause=pause)
        self._cycling = Cycling(store, self._roster, heal=heal, reread=reread, changed=self.poke, now=now)
        self._courier = Courier(store, self.jobs, send=send, changed=self._changed, now=now)
        self._look_at = 0.0
        self._for_dispatcher = trio.Event()
        self._for_committer = trio.Event()

    @property
    def tabs(self) -> int:
        return self.frontier.tabs

    @property
    def at_work(self) -> set[int]:
        """The jobs that it has not let go of. Their files may still be written."""
        return self.frontier.jobs_at_work | self._roster.due.keys() | self._roster.joining | self._publishing

    def hear_of_workers(self, workers: list[Worker]) -> None:
        """The bound on pages in flight follows their tabs."""
        tabs = sum(worker.tabs for worker in workers)
        if self.workers is None or tabs != self.frontier.tabs:
            log.info("workers" if tabs else "waiting for a worker", workers=len(workers), tabs=tabs)
        if workers != self.workers:
            self._tell_of_move()
        self.workers, self.frontier.tabs = workers, tabs
        self.frontier.ahead = sum(worker.tabs > 0 for worker in workers)
        self._changed()

    def poke(self) -> None:
        """Look at the store now, and not at the next look: this process has written to it."""
        self._look_at = 0.0
        self._changed()

    async def run(self) -> None:
        """Work until each job is paused, or finished with no schedule. When cancelled, commit the results so far."""
        await self._commit(self._flights.recovery(self._store, self._now()))
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._commit_chunks)
                await self._dispatch(nursery)
                nursery.cancel_scope.cancel()
        finally:
            with trio.CancelScope(shield=True):
                while chunk := self._committer.take(short=True):
                    await self._commit(chunk)

    async def _pause(self, job: Job) -> None:
        with contextlib.suppress(BadInput):  # it has been removed
            await trio.to_thread.run_sync(lambda: change_job(self._store, job, paused=True))
        self.poke()

    def _changed(self) -> None:
        self._for_dispatcher.set()
        self._for_committer.set()

    def _tell_of_move(self) -> None:
        self._courier.look()
        self.moved.set()
        self.moved = trio.Event()

    async def _dispatch(self, nursery: trio.Nursery) -> None:
        while True:
            self._for_dispatcher = trio.Event()
            if trio.current_time() >= self._look_at:
                self._look_at = trio.current_time() + LOOK_SECONDS
                if self._roster.look():
                    self._tell_of_move()
            if await self._roster.ring_alarms():
                self._tell_of_move()
            self._cycling.tend(nursery)
            self._courier.tend(nursery)
            has_work = self.frontier.jobs or self._roster.due or self._cycling.busy or self._lasts
            if not (has_work or self._courier.lingers()):
                return
            if (at_work := self.at_work) != self._announced:
                self._announce(at_work)
                self._announced = at_work
            while action := self.frontier.next(self._now()):
                self._begin(action, nursery)
            self._for_committer.set()
            alarms = self.frontier.wake_at, self._roster.next_alarm, self._cycling.wake_at, self._courier.wake_at
            wake_in = min(alarms) - self._now()
            with trio.move_on_at(min(self._look_at, trio.current_time() + max(wake_in, 0.001))):
                await self._for_dispatcher.wait()

    def _begin(self, action: Action, nursery: trio.Nursery) -> None:
        if isinstance(action, Ask):
            nursery.start_soon(self._see_through, None, lambda: self._visits.ask(action))
            return
        item = action.item
        job, steps = self.jobs[item.job], self._roster.steps[item.job]
        match action:
            case Load():
                stages = self.visits[item] = Stages(action, self.frontier, self._flights, self._now, self._changed)
                nursery.start_soon(self._see_through, item, lambda: self._visits.load(job, steps, stages))
            case Refuse():
                self._visits.refuse(steps, item, action.failure)
            case Step():
                self._visits.hand_in(item, steps.take(item))

    async def _see_through(self, item: Item | None, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
        finally:
            if item:
                del self.visits[item]
            self._changed()

    async def _commit_chunks(self) -> None:
        while True:
            self._for_committer = trio.Event()
            if chunk := self._committer.take(short=self.frontier.run_out):
                await self._commit(chunk)
                await trio.lowlevel.checkpoint()
            else:
                with trio.move_on_at(self._committer.deadline):
                    await self._for_committer.wait()

    async def _commit(self, chunk: Chunk) -> None:
        with trio.CancelScope(shield=True):
            committed = await self._committer.commit(chunk)
            self._publishing = set(committed.jobs)
            self._acknowledge([item.ticket for item in chunk.items()])
            self._flights.forget(chunk.items())
            self.frontier.release(chunk.items())
            self._roster.refresh(committed.jobs)
            self.frontier.requeued(committed.queued)
            self._courier.look()
            self._changed()
            for wait in committed.approvals:
                log.info("waiting for approval", ask=wait.ask, answer=f"crawler approve {wait.key}")
            for settled in committed.settled:
                await self._publish(committed.jobs[settled.item.job], settled.record)
            self._publishing = set()
            self._changed()
            self._tell_of_move()
