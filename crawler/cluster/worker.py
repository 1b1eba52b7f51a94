"""The worker's loop: claim offers while there are free tabs, and carry out the visits that are granted."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass, field

import structlog
import trio
from msgspec import Raw
from msgspec.structs import replace

from crawler.cluster import messages as say
from crawler.cluster.address import parse_address
from crawler.cluster.broker import ASKS, GROUP, LEASE_BEATS, LOST_BEATS, VISITS, Connection, Line, beats
from crawler.model.failure import Cause, Failure
from crawler.model.visit import Progress, Request, Result, Visitor

log = structlog.get_logger()

MOST_ASKS = 32
BRISK_SECONDS = 0.5

_CUT_OFF = Result(failure=Failure(Cause.CRASH, "the worker was cut off from the supervisor"))
_KEEP_BEATS = 900  # a result waits this long for its supervisor to come back
_LAST_ENTRY = f"{2**64 - 1}-0"


@dataclass(eq=False)
class _Held(Progress):
    """A visit, from our claim until its supervisor has no more use for it."""

    line: Line
    supervisor: str
    id: int
    stream: str
    lease: trio.CancelScope  # has a deadline until the request has left for its host
    free_room: Callable[["_Held"], None]
    renewed_at: float  # on our clock
    answered: trio.Event = field(default_factory=trio.Event)
    request: Raw | None = None
    granted_at: float = math.inf  # on the supervisor's clock
    word: say.Asked | say.Loaded | say.Done | None = None  # the last, to be said again if it was lost
    said_at: float = math.inf
    has_tab: bool = False

    def say(self, word: say.Asked | say.Loaded | say.Done) -> None:
        self.word, self.said_at = word, trio.current_time()
        self.line.post(self.supervisor, word)

    def renew(self, heard: float) -> None:
        self.renewed_at = trio.current_time()
        if self.word is None:
            self.lease.deadline = heard + beats(LEASE_BEATS)

    def asked(self) -> None:
        if self.word is None:
            self.lease.deadline = math.inf
            self.say(say.Asked(self.id))

    def loaded(self) -> None:
        if not isinstance(self.word, say.Loaded):
            self.lease.deadline = math.inf
            self.say(say.Loaded(self.id))
            self.free_room(self)


class Lender:
    """Lends the tabs of `visitor` to every supervisor on a broker."""

    def __init__(self, url: str, visitor: Visitor, *, tabs: int, public_only: bool = False) -> None:
        self._line = Line(parse_address(url), self._receive)
        self.name = self._line.name
        self.working: set[_Held] = set()
        self._visitor = visitor
        self._public_only = public_only
        self._room = {VISITS: tabs, ASKS: MOST_ASKS}
        self._seated: dict[str, set[_Held]] = {VISITS: set(), ASKS: set()}
        self._freed = {VISITS: trio.Event(), ASKS: trio.Event()}
        self._held: dict[str, dict[int, _Held]] = {}  # by supervisor
        self._draining = trio.Event()
        self._tabs = trio.CapacityLimiter(tabs)
        self._freed_at = -math.inf  # a tab, last

    def drain(self) -> None:
        """Take no more visits, so that `run` returns once the results of the others are in."""
        self._room = dict.fromkeys(self._room, 0)
        self._draining.set()

    async def run(self) -> None:
        try:
            async with trio.open_nursery() as nursery:
                takers = (functools.partial(self._take, stream, nursery) for stream in (VISITS, ASKS))
                nursery.start_soon(self._line.run, self._beat, *takers)
                nursery.start_soon(self._shed_old_results)
                await self._draining.wait()
                await trio.sleep(beats(0.1))
                while self.working or self._is_awaited():
                    await trio.sleep(beats(0.1))
                nursery.cancel_scope.cancel()
        finally:
            self._room = dict.fromkeys(self._room, 0)
            await self._line.leave(self._sign_of_life())

    def _is_awaited(self) -> bool:
        since = trio.current_time() - beats(LOST_BEATS)
        return any(held.renewed_at > since for visits in self._held.values() for held in visits.values())

    def _sign_of_life(self) -> tuple[str, ...]:
        """Reads nothing, but the broker notes that this consumer was there."""
        return "XREADGROUP", "GROUP", GROUP, self._consumer(), "STREAMS", VISITS, _LAST_ENTRY

    def _consumer(self) -> str:
        return f"{self.name}/{self._room[VISITS]}"

    async def _beat(self, connection: Connection) -> None:
        while True:
            await connection.call(*self._sign_of_life())
            await trio.sleep(beats(1))

    async def _shed_old_results(self) -> None:
        """The visit itself is remembered: were it unknown, its supervisor would be told that it never began."""
        while True:
            await trio.sleep(beats(LOST_BEATS))
            for visits in self._held.values():
                for held in visits.values():
                    if isinstance(held.word, say.Done) and trio.current_time() > held.renewed_at + beats(_KEEP_BEATS):
                        held.word = _done(held.id, _CUT_OFF)

    def _free(self, stream: str) -> int:
        # Pages that wait to be read hold no tab, but must not pile up without bound.
        unread = len(self.working) - sum(map(len, self._seated.values())) if stream == VISITS else 0
        free = self._room[stream] - len(self._seated[stream]) - max(unread - self._room[stream] - 8, 0)
        # While tabs come free quickly, one more visit waits here, so that none stands idle through a claim and a grant.
        brisk = stream == VISITS and self._room[stream] and trio.current_time() < self._freed_at + BRISK_SECONDS
        return 1 if brisk and free == 0 else free

    def _free_room(self, held: _Held) -> None:
        if held.has_tab:
            held.has_tab, self._freed_at = False, trio.current_time()
            self._tabs.release_on_behalf_of(held)
        self._seated[held.stream].discard(held)
        self._freed[held.stream].set()

    async def _take(self, stream: str, nursery: trio.Nursery, connection: Connection) -> None:
        while True:
            if (free := self._free(stream)) <= 0:
                self._freed[stream] = trio.Event()
                with trio.move_on_after(beats(1)) as waiting:
                    await self._freed[stream].wait()
                if waiting.cancelled_caught:
                    await connection.call("PING")
                continue
            for _, fields in await connection.take(stream, self._consumer(), free):
                offer = self._line.read(fields, say.Offer)
                if offer and offer.visit not in self._held.get(offer.supervisor, ()) and self._room[stream]:
                    now = trio.current_time()
                    lease = trio.CancelScope(deadline=now + beats(LEASE_BEATS))
                    held = _Held(self._line, offer.supervisor, offer.visit, stream, lease, self._free_room, now)
                    self._held.setdefault(held.supervisor, {})[held.id] = held
                    self._seated[stream].add(held)
                    self.working.add(held)
                    self._line.post(held.supervisor, say.Claim(held.id))
                    nursery.start_soon(self._see_through, held)

    async def _see_through(self, held: _Held) -> None:
        result = None
        with held.lease:
            await held.answered.wait()
            if held.request is not None and held.stream == VISITS:
                await self._tabs.acquire_on_behalf_of(held)
                held.has_tab = True
            if held.request is not None and trio.current_time() < held.lease.deadline:
                result = _CUT_OFF  # from here on it may have begun
                result = await self._carry_out(held, held.request)
        if result:
            held.say(_done(held.id, result))
        else:
            self._forget(held)
            if held.request is not None:
                self._line.post(held.supervisor, say.Unbegun(held.id))
        held.request = None
        self.working.discard(held)
        self._free_room(held)

    async def _carry_out(self, held: _Held, body: Raw) -> Result:
        try:
            request = say.decode(body, Request)
        except say.Refused:
            return Result(failure=say.UNREADABLE)
        if self._public_only:
            request = replace(request, allow_private=False)
        if held.stream == VISITS:
            return await self._visitor.visit(request, held)
        answer = await self._visitor.ask(request)
        return Result(failure=answer) if isinstance(answer, Failure) else Result(attachments={say.ANSWER: answer})

    def _forget(self, held: _Held) -> None:
        held.lease.cancel()
        if (visits := self._held.get(held.supervisor, {})).get(held.id) is held:
            del visits[held.id]
            if not visits:
                del self._held[held.supervisor]

    def _receive(self, letter: say.Letter) -> None:
        for message in letter.messages:
            visits = self._held.get(letter.sender, {})
            match message:
                case say.Grant() if (held := visits.get(message.visit)) is None:
                    self._line.post(letter.sender, say.Unbegun(message.visit))
                case say.Grant() if held and not held.answered.is_set():
                    held.request, held.granted_at = message.request, letter.at
                    held.renew(message.heard)
                    held.answered.set()
                case say.Decline() if (held := visits.get(message.visit)) and not held.answered.is_set():
                    self._forget(held)
                case say.Renew():
                    self._renew(letter, message, dict(visits))

    def _renew(self, letter: say.Letter, renew: say.Renew, visits: dict[int, _Held]) -> None:
        for visit_id in renew.visits:
            held = visits.pop(visit_id, None)
            if held is None or not held.answered.is_set():  # the grant was lost
                if held:
                    self._forget(held)
                self._line.post(letter.sender, say.Unbegun(visit_id))
                continue
            held.renew(renew.heard)
            if held.word and renew.heard > held.said_at:  # it has read a later letter, and perhaps not this word
                held.say(held.word)
        for held in visits.values():
            if held.granted_at <= letter.at:  # a letter from an old connection can come late
                self._forget(held)
        if renew.visits:
            self._line.post(letter.sender, say.Alive())


def _done(visit_id: int, result: Result) -> say.Done:
    if (body := say.enclose(result)) is None:
        return _done(visit_id, Result(final_url=result.final_url, status=result.status, failure=say.TOO_LARGE))
    return say.Done(visit_id, body)
