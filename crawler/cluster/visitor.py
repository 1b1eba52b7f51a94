"""The visitor that hands its visits to workers."""

import contextlib
import functools
import itertools
import math
from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import structlog
import trio
from msgspec import Raw
from msgspec.structs import replace

from crawler.cluster import messages as say
from crawler.cluster.address import parse_address
from crawler.cluster.broker import (
    ASKS,
    GROUP,
    LEASE_BEATS,
    LOST_BEATS,
    VISITS,
    Command,
    Connection,
    Line,
    beats,
    milliseconds,
)
from crawler.model.failure import Cause, Failure
from crawler.model.visit import Progress, Request, Result
from crawler.model.worker import Worker

log = structlog.get_logger()

_LOST = Result(failure=Failure(Cause.CRASH, "the worker was lost"))
_CLAIM_BEATS = 3  # an offer that a worker has read, and not claimed by then, is made again
_STALE_BEATS = 60  # after which any supervisor clears away what dead processes have left
_MOST_OFFERS = 100_000


@dataclass
class _Peer:
    """A worker that holds visits of ours, or lately did."""

    name: str
    said_at: float = -math.inf  # on its clock
    heard_at: float = -math.inf  # on ours
    visits: dict[int, "_Visit"] = field(default_factory=dict)


@dataclass
class _Visit:
    id: int
    stream: str
    request: Raw
    progress: Progress
    entry: bytes | None = None  # of its offer
    peer: _Peer | None = None  # once it is granted
    loaded: bool = False
    result: Result | None = None  # stays None if it is to be offered again
    ended: trio.Event = field(default_factory=trio.Event)


class ClusterVisitor:
    def __init__(self, url: str, on_workers: Callable[[list[Worker]], None]) -> None:
        self._line = Line(parse_address(url), self._receive)
        self._on_workers = on_workers
        self._workers: list[Worker] | None = None
        self._ids = itertools.count(1)
        self._visits: dict[int, _Visit] = {}
        self._peers: dict[str, _Peer] = {}
        self._uncommitted: dict[str, bytes] = {}  # offers, by ticket

    async def visit(self, request: Request, progress: Progress) -> Result:
        return await self._carry(VISITS, request, progress)

    async def ask(self, request: Request) -> bytes | Failure:
        while True:
            result = await self._carry(ASKS, request, Progress())
            if not (result.failure and result.failure.cause is Cause.CRASH):  # which is never the host's doing
                return result.failure or result.attachments.get(say.ANSWER, b"")

    def committed(self, requests: Iterable[str]) -> None:
        """Acknowledge the visits with these tickets: their outcomes are in the store, or were dropped."""
        self._acknowledge(VISITS, [self._uncommitted.pop(ticket, None) for ticket in requests])

    async def run(self) -> None:
        try:
            await self._line.run(self._tend, changed=self._line_changed)
        finally:
            entries = {
                stream: [v.entry for v in self._visits.values() if v.stream == stream] for stream in (VISITS, ASKS)
            }
            entries[VISITS] += self._uncommitted.values()
            await self._line.leave(*(command for pair in entries.items() for command in _acknowledgement(*pair)))

    async def _carry(self, stream: str, request: Request, progress: Progress) -> Result:
        # A worker has no use for these, and they can hold secrets.
        body = say.enclose(replace(request, profile=replace(request.profile, steps=(), notify=(), hosts={})))
        if body is None:
            return Result(failure=say.TOO_LARGE)
        while True:
            visit = _Visit(next(self._ids), stream, body, progress)
            self._visits[visit.id] = visit
            self._offer(visit)
            try:
                await visit.ended.wait()
            finally:
                self._end(visit, visit.result)
                if visit.result and visit.entry and request.ticket and stream == VISITS:
                    self._uncommitted[request.ticket] = visit.entry
                else:
                    self._acknowledge(stream, [visit.entry])
            if visit.result:
                return visit.result

    def _offer(self, visit: _Visit) -> None:
        """To offer twice is harmless: only the first claim is granted."""
        self._acknowledge(visit.stream, [visit.entry])
        fields = say.to_fields(say.Offer(self._line.name, visit.id))
        on_reply = functools.partial(setattr, visit, "entry")
        self._line.order(
            "XADD", visit.stream, "NOMKSTREAM", "MAXLEN", "~", _MOST_OFFERS, "*", *fields, on_reply=on_reply
        )

    def _acknowledge(self, stream: str, entries: Iterable[bytes | None]) -> None:
        for command in _acknowledgement(stream, entries):
            self._line.order(*command)

    def _end(self, visit: _Visit, result: Result | None) -> None:
        self._visits.pop(visit.id, None)
        if visit.peer:
            visit.peer.visits.pop(visit.id, None)
        visit.result = result
        visit.ended.set()

    def _receive(self, letter: say.Letter) -> None:
        peer = self._peers.get(letter.sender) or self._peers.setdefault(letter.sender, _Peer(letter.sender))
        peer.said_at, peer.heard_at = max(peer.said_at, letter.at), trio.current_time()
        for message in letter.messages:
            match message:
                case say.Claim():
                    self._answer_claim(peer, message.visit)
                case say.Asked() if visit := peer.visits.get(message.visit):
                    visit.progress.asked()
                case say.Loaded() if visit := peer.visits.get(message.visit):
                    visit.loaded = True
                    visit.progress.loaded()
                case say.Unbegun() if visit := peer.visits.get(message.visit):
                    self._end(visit, None)
                case say.Done() if visit := peer.visits.get(message.visit):
                    self._end(visit, _result_of(message))

    def _answer_claim(self, peer: _Peer, visit_id: int) -> None:
        if (visit := self._visits.get(visit_id)) is None or visit.peer:
            self._line.post(peer.name, say.Decline(visit_id))
            return
        visit.progress.loading()  # now, and not on the worker's word: the next supervisor must know of every grant
        visit.peer, peer.visits[visit.id] = peer, visit
        self._line.post(peer.name, say.Grant(visit.id, peer.said_at, visit.request))

    def _line_changed(self) -> None:
        if not self._line.up:
            self._tell_of_workers({})

    async def _tend(self, connection: Connection) -> None:
        since = last = -math.inf
        for beat in itertools.count():
            consumers, *unclaimed = await connection.call_all(
                [("XINFO", "CONSUMERS", VISITS, GROUP)]
                + [
                    ("XPENDING", stream, GROUP, "IDLE", milliseconds(_CLAIM_BEATS), "-", "+", _MOST_OFFERS)
                    for stream in (VISITS, ASKS)
                ]
            )
            now = trio.current_time()
            if now > last + beats(LEASE_BEATS):  # we have been away, so the silence was ours
                since = now
            if since == now or beat % _STALE_BEATS == 0:  # offers may be gone: a broker that is full evicts keys
                for visit in self._visits.values():
                    if not visit.peer:
                        self._offer(visit)
            last = now
            live = _tabs_of(consumers)
            self._renew_or_give_up(live, now if now > since + beats(LOST_BEATS) else -math.inf)
            self._tell_of_workers(live)
            for stream, pending in zip((VISITS, ASKS), unclaimed, strict=True):
                self._reclaim(stream, pending)
            if beat % _STALE_BEATS == 0:
                await _forget_dead_consumers(connection)
            # Until there is a worker, all work stands still for want of this news.
            await trio.sleep(beats(1 if any(live.values()) or now > since + beats(LOST_BEATS) else 0.2))

    def _renew_or_give_up(self, live: dict[str, int], now: float) -> None:
        for peer in list(self._peers.values()):
            # Its lease ran from before `heard_at`, so none of the visits that we give up on can still begin.
            if now < peer.heard_at + beats(LOST_BEATS) or (peer.visits and peer.name in live):
                self._line.post(peer.name, say.Renew(list(peer.visits), peer.said_at))
                continue
            if peer.visits:
                log.warning("a worker was lost", worker=peer.name, visits=len(peer.visits))
            for visit in list(peer.visits.values()):
                self._end(visit, _LOST)
            del self._peers[peer.name]

    def _reclaim(self, stream: str, pending: list[Any]) -> None:
        waiting = {visit.entry: visit for visit in self._visits.values() if visit.stream == stream and not visit.peer}
        for entry, _, idle, _ in pending:
            if visit := waiting.get(entry):
                self._offer(visit)
            elif idle > milliseconds(_STALE_BEATS):  # a live supervisor has granted it by now, and needs it no more
                self._acknowledge(stream, [entry])

    def _tell_of_workers(self, live: dict[str, int]) -> None:
        workers = []
        for name, tabs in sorted(live.items()):
            visits = self._peers[name].visits.values() if name in self._peers else ()
            busy = sum(visit.stream == VISITS and not visit.loaded for visit in visits)
            if tabs or busy:
                workers.append(Worker(name, tabs, busy))
        if workers != self._workers:
            self._workers = workers
            self._on_workers(workers)


def _acknowledgement(stream: str, entries: Iterable[bytes | None]) -> list[Command]:
    known = [entry for entry in entries if entry]
    return [("XACK", stream, GROUP, *known), ("XDEL", stream, *known)] if known else []


def _result_of(done: say.Done) -> Result:
    try:
        result = say.decode(done.result, Result)
    except say.Refused:
        return Result(failure=say.UNREADABLE)
    return result if result.content or result.failure or result.attachments else Result(failure=say.UNREADABLE)


def _tabs_of(consumers: list[dict[bytes, Any]]) -> dict[str, int]:
    """The live workers. A consumer is named WORKER/TABS, and a worker that drains takes the name WORKER/0."""
    live: dict[str, int] = {}
    for consumer in consumers:
        name, _, tabs = consumer[b"name"].rpartition(b"/")
        if consumer[b"idle"] < milliseconds(LEASE_BEATS) and tabs.isdigit() and len(tabs) < 6:
            worker = name.decode(errors="replace")
            live[worker] = min(int(tabs), live.get(worker, int(tabs)))
    return live


async def _forget_dead_consumers(connection: Connection) -> None:
    for stream in (VISITS, ASKS):
        consumers = await connection.call("XINFO", "CONSUMERS", stream, GROUP)
        dead = [c[b"name"] for c in consumers if c[b"idle"] > milliseconds(_STALE_BEATS) and not c[b"pending"]]
        for name in dead:
            await connection.call("XGROUP", "DELCONSUMER", stream, GROUP, name)


@contextlib.asynccontextmanager
async def open_cluster(
    url: str, *, on_workers: Callable[[list[Worker]], None], in_flight: bool = True
) -> AsyncIterator[ClusterVisitor]:
    """`in_flight` says whether the store's last supervisor may have left visits behind, whose leases must run out."""
    visitor = ClusterVisitor(url, on_workers)
    if in_flight:
        log.info("waiting for the last run's visits to end", seconds=beats(LEASE_BEATS + 1))
        await trio.sleep(beats(LEASE_BEATS + 1))
    async with trio.open_nursery() as nursery:
        nursery.start_soon(visitor.run)
        yield visitor
        nursery.cancel_scope.cancel()
