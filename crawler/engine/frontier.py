"""Deciding what to do next. It reads the store, takes the time as an argument, and never waits."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from crawler.engine.host import SLOW_SECONDS, Host
from crawler.engine.outage import MOST_ITEMS_COUNTED, Network
from crawler.engine.retries import ALONE_AT_STRIKES, SET_ASIDE, SET_ASIDE_AT_STRIKES
from crawler.model.failure import Failure
from crawler.model.job import Item, Job
from crawler.model.profile import Profile
from crawler.model.url import host_of, hostname_of, origin_of
from crawler.net.robots import DISALLOWED
from crawler.store import queue
from crawler.store.chunk import CHUNK_SIZE
from crawler.store.tables import Store

# Only so many lanes are in memory, however many hosts the list has.
MOST_LANES = 2000
MOST_ASKS = 32


@dataclass
class Load:
    """Visit `item` on a tab."""

    item: Item
    host: Host
    profile: Profile


@dataclass
class Refuse:
    """Settle `item` with no visit."""

    item: Item
    failure: Failure


@dataclass
class Ask:
    """Fetch `url` with no tab: the robots.txt of `robots_for`, or else a witness, for `host` or for the network."""

    url: str
    profile: Profile
    host: Host | None = None
    robots_for: str | None = None


Action = Load | Refuse | Ask


class _Lane:
    """One job's items on one host."""

    def __init__(self, job: Job, head: Item, host: Host) -> None:
        self.job = job
        self.host = host
        self.profile = job.settings.profile.for_host(hostname_of(head.url))
        self.move_to(head)

    def move_to(self, head: Item) -> None:
        self.head = head
        self.origin = origin_of(head.url)
        self.allowed: bool | None = True if self.job.settings.ignore_robots else None


class Frontier:
    def __init__(self, store: Store, jobs: Iterable[Job], tabs: int) -> None:
        self.jobs = {job.id: job for job in jobs}
        self.network = Network()
        self.wake_at = math.inf  # when `next` may have something new to say, events aside
        self.asks = 0
        self.running: dict[Item, Load] = {}  # until their results are in
        self.loading: dict[Item, Load] = {}  # those of them that hold a tab
        self._store = store
        self._tabs = tabs
        self._taken: set[Item] = set()  # until they are committed
        self._lanes: dict[tuple[int, int], _Lane] = {}
        self._unscanned = dict.fromkeys(self.jobs, 0)  # for each job, the first lane that may not be in memory
        self._hosts: dict[str, Host] = {}

    @property
    def run_out(self) -> bool:
        return not (self.running or self._lanes or self._unscanned)

    def held_hosts(self, now: float) -> list[Host]:
        hosts = {lane.host.name: lane.host for lane in self._lanes.values()}
        return [host for host in hosts.values() if host.outage or host.state.hold_until > now]

    def release(self, items: Iterable[Item]) -> None:
        """What became of `items` has been committed."""
        self._taken.difference_update(items)

    def requeued(self, items: Iterable[Item]) -> None:
        for item in items:
            if item.job in self.jobs:
                self._unscanned[item.job] = min(self._unscanned.get(item.job, item.lane), item.lane)

    def drop(self, job: Job) -> None:
        del self.jobs[job.id]
        self._unscanned.pop(job.id, None)
        self._lanes = {key: lane for key, lane in self._lanes.items() if lane.job.id != job.id}

    def next(self, now: float) -> Action | None:
        """The next thing to do, which counts as begun."""
        self.wake_at = math.inf
        if outage := self.network.outage:
            if outage.outlasts_patience(now, sum(job.pending for job in self.jobs.values())):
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
                    return Ask(*witness)
        return self._from_lanes(now)

    def _from_lanes(self, now: float) -> Action | None:
        # This bound is what a kill can make us fetch again.
        has_room = len(self._taken) < CHUNK_SIZE + self._tabs
        ready: list[_Lane] = []
        quick_work_soon = False
        for lane in self._in_view(ready):
            host = lane.host
            self._review_outage(lane, now)
            if failure := self._refusal(lane):
                if has_room:
                    return Refuse(self._take(lane), failure)
                ready.append(lane)
                continue
            robots = host.robots.get(lane.origin)
            obeys = not lane.job.settings.ignore_robots
            needs_robots = obeys and (robots is None or robots.expires_at < now)
            delay = max(lane.job.settings.delay, robots.delay if robots and obeys else 0)
            free_at = host.free_at(now, 0 if needs_robots else delay)
            if not host.slow and (free_at < now + SLOW_SECONDS or (host.unasked and delay < SLOW_SECONDS)):
                quick_work_soon = True
            if free_at > now:
                self.wake_at = min(self.wake_at, free_at)
            elif url := f"{lane.origin}/robots.txt" if needs_robots else host.witness(lane.origin):
                if self.asks < MOST_ASKS:
                    return self._ask(lane, url, now, for_robots=needs_robots)
            else:
                ready.append(lane)
        return self._load(ready, now, quick_work_soon=quick_work_soon) if has_room else None

    def _in_view(self, ready: list[_Lane]) -> Iterator[_Lane]:
        """The lanes in memory, and then more from the store for as long as too few are `ready`."""
        yield from list(self._lanes.values())
        while self._unscanned and len(self._lanes) < MOST_LANES and self.asks < MOST_ASKS:
            if len({lane.host.name for lane in ready}) >= 2 * self._tabs:
                return
            job = self.jobs[next(iter(self._unscanned))]
            from_lane = self._unscanned.pop(job.id)
            if head := queue.first_item(self._store, job, from_lane=from_lane, skip=self._taken):
                self._unscanned[job.id] = head.lane + 1  # at the end of the dict, so that jobs take turns
                if (job.id, head.lane) not in self._lanes:
                    lane = self._lanes[job.id, head.lane] = _Lane(job, head, self._host(host_of(head.url)))
                    yield lane

    def _host(self, name: str) -> Host:
        if name not in self._hosts:
            if len(self._hosts) >= 2 * MOST_LANES:
                in_use = {lane.host.name for lane in self._lanes.values()} | {host_of(item.url) for item in self._taken}
                self._hosts = {name: host for name, host in self._hosts.items() if name in in_use}
            self._hosts[name] = Host(name, queue.host_state(self._store, name))
        return self._hosts[name]

    def _review_outage(self, lane: _Lane, now: float) -> None:
        host, outage = lane.host, lane.host.outage
        if outage is None or outage.probe_at > now or host.loading or host.asking or self.network.outage:
            return
        outage.since = max(outage.since, self.network.back_at)
        # A host that has never served a page is more likely a typing error than an outage.
        limit = MOST_ITEMS_COUNTED if host.state.witness else 2
        at_stake = queue.lane_length(self._store, lane.job, lane.head.lane, limit=limit)
        if outage.probes >= 2 and outage.outlasts_patience(now, at_stake):
            has_robots = lane.job.settings.ignore_robots or lane.origin in host.robots
            host.run_out_of_patience(outage.failure, has_robots=has_robots)

    def _refusal(self, lane: _Lane) -> Failure | None:
        if lane.head.strikes >= SET_ASIDE_AT_STRIKES:
            return SET_ASIDE
        if lane.allowed is None and (robots := lane.host.robots.get(lane.origin)):
            lane.allowed = robots.allows(lane.head.url)
        return DISALLOWED if lane.allowed is False else lane.host.dead

    def _ask(self, lane: _Lane, url: str, now: float, *, for_robots: bool) -> Ask:
        self.asks += 1
        lane.host.asking = True
        if lane.host.outage:
            lane.host.outage.probing(now)
        return Ask(url, lane.profile, lane.host, lane.origin if for_robots else None)

    def _load(self, ready: list[_Lane], now: float, *, quick_work_soon: bool) -> Load | None:
        if len(self.loading) >= self._tabs or any(item.strikes >= ALONE_AT_STRIKES for item in self.running):
            return None
        if self.running:
            ready = [lane for lane in ready if lane.head.strikes < ALONE_AT_STRIKES]
        if quick_work_soon and 0 < sum(load.host.slow for load in self.loading.values()) == self._tabs - 1:
            ready = [lane for lane in ready if not lane.host.slow]  # slow hosts leave the last tab to the others
        if not ready:
            return None
        lane = min(ready, key=lambda lane: (lane.host.loading, lane.head.strikes, lane.head.position))
        load = Load(self._take(lane), lane.host, lane.profile)
        self.running[load.item] = self.loading[load.item] = load
        lane.host.loading += 1
        lane.host.unasked += 1
        if lane.host.outage:
            lane.host.outage.probing(now)
        return load

    def _take(self, lane: _Lane) -> Item:
        item = lane.head
        self._taken.add(item)
        head = queue.first_item(self._store, lane.job, from_lane=item.lane, skip=self._taken)
        if head and head.lane == item.lane:
            lane.move_to(head)
        else:
            del self._lanes[item.job, item.lane]
        return item
