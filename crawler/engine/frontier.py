"""Deciding what to do next. It reads the store, takes the time as an argument, and never waits."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from crawler.engine.actions import Action, Ask, Load, Refuse, Step
from crawler.engine.host import Host
from crawler.engine.lanes import Lane, Lanes
from crawler.engine.outage import MOST_ITEMS_COUNTED, Network, patience
from crawler.engine.retries import ALONE_AT_STRIKES, SET_ASIDE, SET_ASIDE_AT_STRIKES
from crawler.model.failure import DISALLOWED, Cause, Failure
from crawler.model.job import STEP_LANE, Item, Job
from crawler.model.visit import Lead, Request
from crawler.store import queue
from crawler.store.chunk import CHUNK_SIZE
from crawler.store.found import lead_to
from crawler.store.tables import Store

MOST_ASKS = 32
MOST_PROBES = 24  # so that hosts which never answer leave room for the robots.txt of others
MOST_READY = 64
ENOUGH_QUICK = 6  # hosts to choose among. Each lane in view is looked at again for every page
WARY_SECONDS = 60.0
MOST_STEPS = 2 * CHUNK_SIZE  # that are taken and not yet committed

_NO_LOGIN = Failure(Cause.LOGIN, "the login had lapsed, and the approval to wait for a new one was rejected")


class _Ready:
    """The lanes that could take a tab now."""

    def __init__(self, tabs: int, *, wary: bool) -> None:
        self._wary = wary
        self.lanes: list[Lane] = []
        self.jobs: set[int] = set()
        self.enough = False
        self._tabs = tabs
        self._quick: set[str] = set()

    def trusts(self, host: Host) -> bool:
        """Whether to count on `host` being quick. Where slow hosts have been seen, an untried one may be another."""
        return host.quick if self._wary else not host.slow

    def add(self, lane: Lane) -> None:
        self.lanes.append(lane)
        self.jobs.add(lane.job.id)
        if self.trusts(lane.host) and lane.head.strikes < ALONE_AT_STRIKES:
            self._quick.add(lane.host.name)
        self.enough = len(self._quick) >= min(2 * self._tabs, ENOUGH_QUICK) or len(self.lanes) >= MOST_READY


class Frontier:
    def __init__(self, store: Store, tabs: int) -> None:
        self.jobs: dict[int, Job] = {}
        self.tabs = tabs
        self.ahead = 0  # further pages that may be on their way to a tab, while their hosts are quick
        self.one_at_a_time = False  # while the browser is in doubt
        self.network = Network()
        self.wake_at = math.inf  # when `next` may have something new to say, events aside
        self.asks = 0
        self.slow_load_at = -math.inf  # when one last ended
        self.running: dict[Item, Load] = {}  # until their results are in
        self.loading: dict[Item, Load] = {}  # those of them that hold a tab
        self._store = store
        self._taken: set[Item] = set()  # until they are committed
        self._stepped: set[Item] = set()  # the same, for the lane that needs no host
        self._stepping: dict[int, None] = {}  # jobs that may have items in that lane
        self._lanes = Lanes(store, self._taken)
        self._turns = itertools.count(1)
        self._last_turn: dict[int, int] = {}  # by job
        self._last_now = -math.inf

    @property
    def run_out(self) -> bool:
        return not self.running and not self._stepping and self._lanes.run_out

    @property
    def jobs_at_work(self) -> set[int]:
        """A job that has been dropped counts until the last of its results is committed."""
        return self.jobs.keys() | {item.job for item in self._taken | self._stepped}

    def held_hosts(self, now: float) -> list[Host]:
        hosts = {lane.host.name: lane.host for lane in self._lanes}
        return [host for host in hosts.values() if host.outage or host.state.hold_until > now]

    def release(self, items: Iterable[Item]) -> None:
        """What became of `items` has been committed."""
        for item in items:
            self._taken.discard(item)
            self._stepped.discard(item)

    def requeued(self, items: Iterable[Item]) -> None:
        for item in items:
            if item.lane != STEP_LANE:
                self._lanes.refill(item)
            elif item.job in self.jobs:
                self._stepping[item.job] = None

    def reconsider(self, host: Host) -> None:
        """There is news of `host`'s outage."""
        for lane in self._lanes.on(host):
            self._lanes.rouse(lane)

    def adopt(self, job: Job) -> None:
        """Take `job` on, or hear how it stands now."""
        if job.id not in self.jobs:
            self._stepping[job.id] = None
            self._last_turn[job.id] = 0
            self._lanes.adopt(job)
        self.jobs[job.id] = job

    def drop(self, job: Job) -> None:
        del self.jobs[job.id], self._last_turn[job.id]
        self._stepping.pop(job.id, None)
        self._lanes.drop(job)

    def next(self, now: float) -> Action | None:
        """The next thing to do, which counts as begun."""
        self.wake_at = math.inf
        if now < self._last_now:  # the clock has been set back
            for lane in self._lanes:
                self._lanes.rouse(lane)
        self._last_now = now
        if step := self._step():
            return step
        if outage := self.network.outage:
            if now - outage.since >= self.network.patience(sum(job.pending for job in self.jobs.values())):
                self.network.stop_waiting()
            elif now < outage.probe_at:
                self.wake_at = outage.probe_at
                if self.network.down:
                    return None
            else:
                witness = self.network.witness()
                outage.probing(now)
                self.wake_at = outage.probe_at
                if witness:
                    self.asks += 1
                    return Ask(witness)
        return self._from_lanes(now)

    def _step(self) -> Step | None:
        while self._stepping and len(self._stepped) < MOST_STEPS:
            job_id = next(iter(self._stepping))
            del self._stepping[job_id]
            item = queue.first_item(self._store, self.jobs[job_id], from_lane=STEP_LANE, skip=self._stepped)
            if item and item.lane == STEP_LANE:
                self._stepping[job_id] = None  # at the end, so that jobs take turns
                self._stepped.add(item)
                return Step(item)
        return None

    def _from_lanes(self, now: float) -> Action | None:
        # This bound is what a kill can make us fetch again.
        has_room = len(self._taken) < CHUNK_SIZE + self.tabs
        ready = _Ready(self.tabs, wary=now < self.slow_load_at + WARY_SECONDS)
        wanting = self._below_their_caps()
        for lane in self._in_view(ready, wanting, now):
            host = lane.host
            if host.asking or (host.unasked and lane.job.settings.delay):  # in a fleet, most lanes in view are so
                continue
            self._review_outage(lane)
            if failure := self._refusal(lane, now):
                if has_room:
                    return Refuse(self._lanes.take(lane), failure)
                ready.add(lane)
                continue
            obeys = not lane.job.settings.ignore_robots
            robots = host.fresh_robots(lane.origin, now) if obeys else None
            needs_robots = obeys and robots is None
            delay = max(lane.job.settings.delay, robots.delay if robots else 0)
            free_at = host.free_at(now, 0 if needs_robots else delay)
            if free_at > now:
                if free_at < math.inf:
                    self._lanes.park(lane, free_at)
            elif url := host.question(lane.origin, needs_robots=needs_robots):
                if self.asks < (MOST_PROBES if host.outage else MOST_ASKS):
                    return self._ask(lane, url, now, for_robots=url == f"{lane.origin}/robots.txt" and needs_robots)
                if host.outage:
                    self._lanes.park(lane, now)
            elif lane.job.id not in wanting:
                continue  # it stays in view until one of its job's tabs is free
            elif ready.enough and lane.job.id in ready.jobs:
                self._lanes.park(lane, now)
            else:
                ready.add(lane)
        for parking in (self._lanes.working, self._lanes.backing_off):
            if parking.due > now:  # those that are due already wait for a tab or an ask to end
                self.wake_at = min(self.wake_at, parking.due)
        return self._load(ready, now) if has_room else None

    def _below_their_caps(self) -> set[int]:
        """A cap that the pool cannot exceed holds nothing back, so hosts are made ready while all tabs are busy."""
        caps = {job.id: tabs for job in self.jobs.values() if (tabs := job.settings.tabs) and tabs < self.tabs}
        busy = Counter(item.job for item in self.loading) if caps else Counter()
        return self.jobs.keys() - {job_id for job_id, tabs in caps.items() if busy[job_id] >= tabs}

    def _in_view(self, ready: _Ready, wanting: set[int], now: float) -> Iterator[Lane]:
        """The lanes that are awake, and then others for as long as too few are `ready`."""
        lanes = self._lanes
        yield from list(lanes.awake.values())
        while not ready.enough and self.asks < MOST_PROBES and (lane := lanes.backing_off.pop(now)):
            yield lanes.rouse(lane)
        while not ready.enough and (lane := lanes.working.pop(now)):
            yield lanes.rouse(lane)
        while not ready.enough and self.asks < MOST_ASKS and (lane := lanes.open_another(wanting)):
            yield lane
        if left_out := wanting - ready.jobs:  # a busy job must not hide the lanes of the others
            for parking in (lanes.working, lanes.backing_off):
                if lane := parking.pop(now):
                    yield lanes.rouse(lane)
            if self.asks < MOST_ASKS and (lane := lanes.open_another(left_out)):
                yield lane

    def _review_outage(self, lane: Lane) -> None:
        host, outage = lane.host, lane.host.outage
        if outage is None or outage.probes < 2 or host.loading or host.asking or self.network.holds_blame:
            return
        at_stake = sum(
            queue.lane_length(self._store, each.job, each.head.lane, limit=MOST_ITEMS_COUNTED)
            for each in self._lanes.on(host)
        )
        lasted = outage.failed_at - max(outage.since, self.network.back_at)
        if lasted >= patience(at_stake, has_served=host.state.witness is not None):
            host.give_up(outage)

    def _refusal(self, lane: Lane, now: float) -> Failure | None:
        if lane.head.strikes >= SET_ASIDE_AT_STRIKES:
            return SET_ASIDE
        if lane.head.refused or lane.barred:
            return lane.barred or _NO_LOGIN
        lane.host.forgive(now)
        if not lane.job.settings.ignore_robots:
            if (robots := lane.host.fresh_robots(lane.origin, now)) is None:
                lane.allowed = None
                return lane.host.dead.get(lane.origin) or lane.host.forbidden.get(lane.origin)
            if lane.allowed is None:
                lane.allowed = robots.allows(lane.head.url)
        return DISALLOWED if lane.allowed is False else lane.host.dead.get(lane.origin)

    def _ask(self, lane: Lane, url: str, now: float, *, for_robots: bool) -> Ask:
        self.asks += 1
        lane.host.asking = True
        if lane.host.outage:
            lane.host.outage.probing(now)
        lead = lead_to(self._store, lane.job, lane.head)
        private = lead is not None and lane.job.settings.allow_private
        profile = lane.profile if lead else replace(lane.profile, headers={})  # a stale item has no claim to either
        lead = lead or Lead(url)
        request = Request(url=url, listed=lead.listed, led_by=lead.led_by, allow_private=private, profile=profile)
        return Ask(request, lane, lane.origin if for_robots else None)

    def _load(self, ready: _Ready, now: float) -> Load | None:
        oldest = next(iter(self.running), None)  # one that runs alone is the only one
        is_alone = oldest is not None and (self.one_at_a_time or oldest.strikes >= ALONE_AT_STRIKES)
        if is_alone or len(self.loading) >= self.tabs + self.ahead:
            return None
        lanes = [lane for lane in ready.lanes if not self.running or lane.head.strikes < ALONE_AT_STRIKES]
        if len(self.loading) >= self.tabs:
            lanes = [lane for lane in lanes if lane.host.quick]
        elif 0 < len(self.loading) == self.tabs - 1 and all(load.host.slow for load in self.loading.values()):
            # Slow hosts leave the last tab to the others, if there are others.
            hosts = [lane.host for lane in lanes] + self._lanes.working.hosts_due_soon(now)
            if any(ready.trusts(host) for host in hosts):
                lanes = [lane for lane in lanes if ready.trusts(lane.host)]
            elif not all(host.slow for host in hosts):
                lanes = [lane for lane in lanes if not lane.host.slow]
        if not lanes:
            return None
        # Jobs take turns, and one that has fewer tabs goes first.
        busy = [item.job for item in self.loading] if len(self.jobs) > 1 else []
        job = min({lane.job.id for lane in lanes}, key=lambda job: (busy.count(job), self._last_turn[job], job))
        self._last_turn[job] = next(self._turns)
        lanes = [lane for lane in lanes if lane.job.id == job]
        lane = min(lanes, key=lambda lane: (lane.host.loading, not lane.warm, lane.head.strikes, lane.head.position))
        lane.streak = lane.streak + 1 if lane.warm else 1
        load = Load(self._lanes.take(lane), lane.host, lane.profile)
        self.running[load.item] = self.loading[load.item] = load
        lane.host.loading += 1
        lane.host.unasked += 1
        if lane.host.outage:
            lane.host.outage.probing(now)
        return load
