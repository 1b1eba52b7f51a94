"""Carrying out what the frontier decides: each visit from its request to its result, and what hosts' answers teach."""

import secrets
from collections.abc import Awaitable, Callable

import structlog
import trio
from msgspec.structs import replace

from crawler.engine.actions import Ask, Load
from crawler.engine.blame import Blame, Trial
from crawler.engine.committer import Committer
from crawler.engine.flights import Stages
from crawler.engine.frontier import Frontier
from crawler.engine.host import Host
from crawler.engine.outage import SILENCE
from crawler.engine.retries import next_attempt
from crawler.engine.steps import CUT_SHORT, Steps
from crawler.logins.lapse import came_before_acting
from crawler.model.checkpoint import Checkpoint
from crawler.model.errors import CannotGoOn, CrawlerError
from crawler.model.failure import DOUBLE, Cause, Failure
from crawler.model.job import Item, Job
from crawler.model.url import origin_of, without_password
from crawler.model.visit import Lead, Login, Request, Result, Visitor
from crawler.net.robots import Robots
from crawler.store.chunk import Lapsed, Settled, Stepped
from crawler.store.found import doubles, lead_to
from crawler.store.logins import login_for
from crawler.store.runs import note_intent, withdraw_intent
from crawler.store.tables import Store

log = structlog.get_logger()


class Visits:
    def __init__(
        self,
        store: Store,
        visitor: Visitor,
        frontier: Frontier,
        committer: Committer,
        now: Callable[[], float],
        *,
        trial: Trial,
        pause: Callable[[Job], Awaitable[None]] | None,
    ) -> None:
        """`pause` is given a job whose pages the browser is not fit to load. With None, that is an error."""
        self._blame = Blame(frontier, trial)
        self._pause = pause
        self._store = store
        self._visitor = visitor
        self._frontier = frontier
        self._committer = committer
        self._now = now
        self._session = secrets.token_hex(8)  # a visitor can outlive us, and serve other stores
        self._refreshed: dict[tuple[int, str], Login] = {}  # ahead of the store, by up to one commit

    def hand_in(self, item: Item, outcome: Settled | Stepped | None, *, urgent: bool = False) -> None:
        if outcome is None:
            self._frontier.release([item])
            return
        job = self._frontier.jobs.get(item.job)
        is_last = job is None or job.pending <= self._committer.results_of(item.job) + 1
        self._committer.add(outcome, urgent=urgent or is_last)

    def refuse(self, steps: Steps, item: Item, failure: Failure) -> None:
        run = steps.run_of(item)
        if run is None or run.checkpoint is None:
            self.hand_in(item, None)
        else:
            self.hand_in(item, steps.after(item, run.checkpoint, CUT_SHORT if run.begun else Result(failure=failure)))

    async def load(self, job: Job, steps: Steps, stages: Stages) -> None:
        load, item = stages.load, stages.load.item
        rule = load.profile.login
        login = self._login(job, rule.name) if rule else None
        run = steps.run_of(item)
        try:
            if run is None or (checkpoint := run.checkpoint) is None:
                return self.hand_in(item, None)
            if run.begun:
                return self.hand_in(item, steps.after(item, checkpoint, CUT_SHORT))
            if rule and login is None:
                return self._committer.set_back(Lapsed(item, rule.name, None))
            if (lead := lead_to(self._store, job, item)) is None:
                return self.hand_in(item, None)
            request = self._request(job, steps, load, checkpoint, login, lead)
            if checkpoint.once and not await trio.to_thread.run_sync(note_intent, self._store, item):
                return self.hand_in(item, None)
            if (result := await self._visit(job, load, request, stages)) is None:
                return self.hand_in(item, None)
            if (once := checkpoint.once) and result.failure and came_before_acting(result.failure):
                await trio.to_thread.run_sync(withdraw_intent, self._store, item)
                once = False
        finally:
            self._committer.remember(load.host)
            stages.ended()
        if rule and login and result.login_state:
            login = self._refreshed[job.id, rule.name] = replace(login, state=result.login_state)
            self._committer.refresh(job.id, rule.name, login)
        failure = result.failure
        if failure is None and not checkpoint.once:
            load.host.state.witness = item.url
        if failure is None or failure.cause is not Cause.CRASH:
            self._hear(load.host, request, failure, whole_host=False)
        if request.scope and not failure and result.final_url and doubles(self._store, job, item, result.final_url):
            result = Result(final_url=result.final_url, status=result.status, failure=DOUBLE)
        is_final = once or not (job.settings.retries or (failure and failure.cause is Cause.CRASH))
        if is_final or failure is None or not self._set_back(item, request, failure):
            self.hand_in(item, steps.after(item, checkpoint, result), urgent=checkpoint.once)
        return None

    async def _visit(self, job: Job, load: Load, request: Request, stages: Stages) -> Result | None:
        """None if the browser is at fault, which leaves the page as it was."""
        try:
            result = await self._visitor.visit(request, stages)
            await self._blame.judge(load.item, load.profile, result.failure)
        except* CannotGoOn as group:
            error = CrawlerError.first_of(group)
        else:
            return result
        pardons = self._blame.pardon(job.id)
        if self._pause and job.settings.hidden:  # its caller is waiting for an answer, and nobody could resume it
            return Result(failure=Failure(Cause.LOAD, str(error)))
        for pardon in pardons:
            self._committer.set_back(pardon)
        if self._pause is None:
            raise error
        log.error("the job's pages cannot be loaded, so it is paused", job=job.name, error=str(error))
        await self._pause(job)
        return None

    def _login(self, job: Job, name: str) -> Login | None:
        stored, refreshed = login_for(self._store, job.id, name), self._refreshed.get((job.id, name))
        return refreshed if stored and refreshed and refreshed.signed_in_at == stored.signed_in_at else stored

    def _request(
        self, job: Job, steps: Steps, load: Load, checkpoint: Checkpoint, login: Login | None, lead: Lead
    ) -> Request:
        item = load.item
        fields, actions = steps.workflow.visit_of(checkpoint)
        # Each retry and each later step has a session to itself, or the browser's cache could serve it an old copy.
        again = (
            f".{item.position}.{item.run}.{item.turn}.{item.attempts}"
            if item.attempts or item.turn or item.looked
            else ""
        )
        return Request(
            url=item.url,
            listed=lead.listed,
            led_by=lead.led_by,
            # Where a workflow's other visits and its actions go is the user's choice, and not the site's.
            scope=lead.scope if item.url == item.listed and not actions else None,
            allow_private=job.settings.allow_private,
            obey_robots=not job.settings.ignore_robots,
            profile=load.profile,
            fields=fields,
            actions=actions,
            login=login,
            timeout=job.settings.timeout,
            session=f"{self._session}.{item.job}.{item.cycle}{again}",
            once=checkpoint.once,
            ticket=item.ticket,
        )

    def _set_back(self, item: Item, request: Request, failure: Failure) -> bool:
        """Says whether the item is to be tried again."""
        if failure.cause is Cause.LOGIN and request.login and request.profile.login:
            self._committer.set_back(Lapsed(item, request.profile.login.name, request.login.signed_in_at))
            return True
        excused = failure.cause in SILENCE and self._frontier.network.holds_blame
        if deferred := next_attempt(item, failure, self._now(), excused=excused):
            log.info("will try again", url=without_password(item.url), cause=str(failure.cause), error=failure.message)
            self._blame.note(deferred)
            self._committer.set_back(deferred)
        return deferred is not None

    async def ask(self, ask: Ask) -> None:
        answer = await self._visitor.ask(ask.request)
        failure = answer if isinstance(answer, Failure) else None
        self._frontier.asks -= 1
        if (lane := ask.lane) is None:
            if failure is None or failure.cause not in SILENCE:
                self._frontier.network.answered(ask.request, self._now())
            return
        host = lane.host
        host.asking = False
        if failure and failure.cause is Cause.PRIVATE:  # this job may not go there, which tells nothing of the host
            lane.barred = failure
            return
        if failure and failure.cause.passes and not lane.job.settings.retries:
            lane.barred = failure
        if ask.robots_for is None:
            host.state.started_at = self._now()
        elif failure is None or not failure.cause.passes:  # one that is not to be had allows everything
            host.robots[ask.robots_for] = Robots(answer if isinstance(answer, bytes) else b"", self._now())
        self._hear(host, ask.request, failure, whole_host=True)

    def _hear(self, host: Host, request: Request, failure: Failure | None, *, whole_host: bool) -> None:
        now, was_up, hold, network = self._now(), host.outage is None, host.state.hold_until, self._frontier.network
        host.hear(request.url, failure, now, whole_host=whole_host)
        if host.outage or not was_up:
            self._frontier.reconsider(host)
        if host.state.hold_until != hold:
            self._committer.remember(host, urgent=True)
            log.warning("the host asks us to wait", host=host.name, seconds=round(host.state.hold_until - now))
        elif was_up and host.outage:
            log.warning("backing off", host=host.name, error=host.outage.failure.message)
        if failure and failure.cause in SILENCE:
            network.silent(host.name, failure, now)
        elif failure is None or failure.cause is not Cause.PRIVATE:
            witness = request.asking(f"{origin_of(request.url)}/robots.txt")
            network.answered(witness, now, willing=host.state.hold_until <= now and host.outage is None)
