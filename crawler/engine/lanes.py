"""The lanes that are in memory. Those that wait for the clock are parked, and cost nothing until they are due."""

import heapq
import itertools
import math
from collections import Counter, OrderedDict
from collections.abc import Container, Iterator

from crawler.engine.host import SLOW_SECONDS, Host
from crawler.model.failure import Failure
from crawler.model.job import STEP_LANE, Item, Job
from crawler.model.url import host_of, hostname_of, origin_of
from crawler.store import queue
from crawler.store.tables import Store

# Only so many lanes are in memory, however many hosts the list has.
MOST_LANES = 2000
LONGEST_STREAK = 16


class Lane:
    """One job's items on one host."""

    def __init__(self, job: Job, head: Item, host: Host) -> None:
        self.job = job
        self.host = host
        self.key = job.id, head.lane
        self.profile = job.settings.profile.for_host(hostname_of(head.url))
        self.ticket: int | None = None  # while it is parked
        self.streak = 0  # pages that it has had in a row
        self.move_to(head)

    @property
    def warm(self) -> bool:
        """Whether to keep its tab on this host, whose files that tab has cached. The others still get their turn."""
        return self.host.quick and self.streak % LONGEST_STREAK > 0

    def move_to(self, head: Item) -> None:
        self.head = head
        self.origin = origin_of(head.url)
        self.allowed: bool | None = None  # by robots.txt, once that is known
        self.barred: Failure | None = None  # by the address rules, or for want of a second attempt


class Parking:
    """Lanes by the time that they are due. One that has left early is passed over when its turn comes."""

    def __init__(self) -> None:
        self._heap: list[tuple[float, int, Lane]] = []

    def add(self, lane: Lane, due: float, ticket: int) -> None:
        lane.ticket = ticket
        heapq.heappush(self._heap, (due, ticket, lane))

    @property
    def due(self) -> float:
        while self._heap and self._heap[0][1] != self._heap[0][2].ticket:
            heapq.heappop(self._heap)
        return self._heap[0][0] if self._heap else math.inf

    def pop(self, now: float) -> Lane | None:
        return heapq.heappop(self._heap)[2] if self.due <= now else None

    def hosts_due_soon(self, now: float) -> list[Host]:
        """Judged by the top of the heap, which holds the earliest."""
        top = self._heap[:15]
        return [lane.host for due, ticket, lane in top if now < due < now + SLOW_SECONDS and ticket == lane.ticket]


class Lanes:
    def __init__(self, store: Store, taken: set[Item]) -> None:
        self.awake: dict[tuple[int, int], Lane] = {}
        self.working = Parking()  # until their host's pace allows a page
        self.backing_off = Parking()  # until their host is to be probed
        self._store = store
        self._jobs: dict[int, Job] = {}
        self._taken = taken
        self._all: dict[tuple[int, int], Lane] = {}
        self._open: Counter[int] = Counter()  # by job
        self._by_host: dict[str, list[Lane]] = {}
        self._unscanned: dict[int, int] = {}  # for each job, the first lane that has not been looked at
        self._refilled: dict[int, OrderedDict[int, None]] = {}  # by job, emptied lanes that have an item again
        self._hosts: dict[str, Host] = {}
        self._tickets = itertools.count()

    def __iter__(self) -> Iterator[Lane]:
        return iter(list(self._all.values()))

    @property
    def run_out(self) -> bool:
        return not (self._all or self._unscanned or self._refilled)

    def on(self, host: Host) -> list[Lane]:
        return self._by_host.get(host.name, [])

    def park(self, lane: Lane, due: float) -> None:
        del self.awake[lane.key]
        (self.backing_off if lane.host.outage else self.working).add(lane, due, next(self._tickets))

    def rouse(self, lane: Lane) -> Lane:
        lane.ticket = None
        self.awake[lane.key] = lane
        return lane

    def refill(self, item: Item) -> None:
        if item.job in self._jobs and (item.job, item.lane) not in self._all:
            self._refilled.setdefault(item.job, OrderedDict())[item.lane] = None

    def adopt(self, job: Job) -> None:
        self._jobs[job.id] = job
        self._unscanned[job.id] = STEP_LANE + 1
        for host in self._hosts.values():
            host.forgive()

    def drop(self, job: Job) -> None:
        del self._jobs[job.id]
        self._unscanned.pop(job.id, None)
        self._refilled.pop(job.id, None)
        for lane in self:
            if lane.job.id == job.id:
                self._close(lane)

    def open_another(self, among: Container[int]) -> Lane | None:
        """Bring a lane of one of these jobs in from the store, if there is one and there is room."""
        while True:
            # A job that has filled the room must not keep another out.
            jobs = (
                among
                if len(self._all) < MOST_LANES
                else {id for id in self._jobs if id in among and not self._open[id]}
            )
            if job_id := next((job_id for job_id in self._refilled if job_id in jobs), 0):
                numbers = self._refilled.pop(job_id)
                head = self._first_item(job_id, numbers.popitem(last=False)[0])
                if numbers:
                    self._refilled[job_id] = numbers
            elif job_id := next((job_id for job_id in self._unscanned if job_id in jobs), 0):
                if head := self._first_item(job_id, self._unscanned.pop(job_id)):
                    self._unscanned[job_id] = head.lane + 1  # at the end of the dict, so that jobs take turns
            else:
                return None
            if head and (job_id, head.lane) not in self._all:
                lane = Lane(self._jobs[job_id], head, self._host(host_of(head.url)))
                self._all[lane.key] = lane
                self._by_host.setdefault(lane.host.name, []).append(lane)
                self._open[job_id] += 1
                return self.rouse(lane)

    def take(self, lane: Lane) -> Item:
        item = lane.head
        self._taken.add(item)
        head = self._first_item(item.job, item.lane)
        if head and head.lane == item.lane:
            lane.move_to(head)
        else:
            self._close(lane)
        return item

    def _first_item(self, job_id: int, from_lane: int) -> Item | None:
        return queue.first_item(self._store, self._jobs[job_id], from_lane=from_lane, skip=self._taken)

    def _close(self, lane: Lane) -> None:
        lane.ticket = None
        self.awake.pop(lane.key, None)
        del self._all[lane.key]
        self._open[lane.job.id] -= 1
        self._by_host[lane.host.name].remove(lane)
        if not self._by_host[lane.host.name]:
            del self._by_host[lane.host.name]

    def _host(self, name: str) -> Host:
        if name not in self._hosts:
            if len(self._hosts) >= 2 * MOST_LANES:
                in_use = self._by_host.keys() | {host_of(item.url) for item in self._taken}
                self._hosts = {name: host for name, host in self._hosts.items() if name in in_use}
            self._hosts[name] = Host(name, queue.host_state(self._store, name))
        return self._hosts[name]
