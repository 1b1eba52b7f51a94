"""Manners towards one host: its pace, its robots.txt, and whether it is up."""

import math
from collections import Counter

from crawler.engine.outage import SILENCE, Outage
from crawler.engine.retries import retry_after
from crawler.model.failure import Cause, Failure
from crawler.model.job import HostState
from crawler.model.url import origin_of
from crawler.net.robots import Robots

OUTAGE_AT_PAGES = 3
SLOW_SECONDS = 2.0
HOLDS_FORGIVEN = 8
DEAD_AT_LONE_OUTAGES = 3
GIVEN_UP_SECONDS = 600.0


class Host:
    def __init__(self, name: str, state: HostState) -> None:
        self.name = name
        self.state = state
        self.robots: dict[str, Robots] = {}  # by origin
        self.loading = 0  # tabs that are on this host
        self.unasked = 0  # those of them whose request has not left yet
        self.asking = False  # a robots.txt or a witness is being fetched
        self.last_seconds: float | None = None
        self.outage: Outage | None = None
        # What we have given up on, by origin: a host can serve https and refuse http.
        self.dead: dict[str, Failure] = {}
        self.forbidden: dict[str, Failure] = {}  # for want of a robots.txt
        self._given_up_at = 0.0
        self._lone_outages: Counter[str] = Counter()  # those of one origin, while another answered
        self._troubled: set[str] = set()  # pages that have failed in a row
        self._lenient = False

    @property
    def slow(self) -> bool:
        return self.loading > 0 if self.last_seconds is None else self.last_seconds > SLOW_SECONDS

    @property
    def quick(self) -> bool:
        """Shown to be so. A host that has yet to be tried is neither quick nor slow."""
        return self.last_seconds is not None and not self.slow

    def fresh_robots(self, origin: str, now: float) -> Robots | None:
        robots = self.robots.get(origin)
        return robots if robots and now <= robots.expires_at else None

    def free_at(self, now: float, delay: float) -> float:
        """When the next request may leave. Infinity means that it hangs on an event, not on the clock."""
        # The gap runs from when a request really left: a tab can take longer to open than the gap lasts.
        if self.asking or (delay and self.unasked) or (self.outage and self.loading):
            return math.inf
        self.state.started_at = min(self.state.started_at, now)  # the clock may have been set back
        return max(self.state.started_at + delay, self.state.hold_until, self.outage.probe_at if self.outage else 0)

    def hear(self, url: str, failure: Failure | None, now: float, *, whole_host: bool = False) -> None:
        """Learn from how the request for `url` went. `whole_host` is for one that no page can be blamed for."""
        origin = origin_of(url)
        if failure is None or not failure.cause.passes:
            self._lone_outages.pop(origin, None)
            if whole_host and self.outage and self.outage.origin != origin and self._shut(self.outage):
                self._lone_outages[self.outage.origin] += 1
                if self._lone_outages[self.outage.origin] >= DEAD_AT_LONE_OUTAGES:
                    self.give_up(self.outage)
            self.outage, self._lenient = None, False
            self._troubled.clear()
            return
        if (wait := retry_after(failure.retry_after, now)) is not None:
            self.state.hold_until = max(self.state.hold_until, now + wait)
        if len(self._troubled) < OUTAGE_AT_PAGES:
            self._troubled.add(url)
        surely = whole_host or failure.cause in (Cause.UNREACHABLE, Cause.RATE_LIMITED)
        if surely or self.outage or (len(self._troubled) >= OUTAGE_AT_PAGES and not self._lenient):
            self.outage = self.outage or Outage(now, failure)
            self.outage.failure, self.outage.failed_at = failure, now
            if url != self.state.witness or not self.outage.origin:
                self.outage.origin, self.outage.of_robots = origin, url == f"{origin}/robots.txt"
            self.outage.back_off(now)
            # A host that says when to come back is not wearing out our patience, unless that is all it ever says.
            if wait and self.outage.probes < HOLDS_FORGIVEN:
                self.outage.since = min(self.outage.since + wait, self.state.hold_until)

    def question(self, origin: str, *, needs_robots: bool) -> str | None:
        """What to ask for before a page of `origin`: its robots.txt, or in an outage a witness."""
        robots, witness = f"{origin}/robots.txt", self.state.witness
        if self.outage is None or not self.outage.wants_witness or self.outage.failure.cause is Cause.RATE_LIMITED:
            return robots if needs_robots else None
        if needs_robots:  # which forbids the witness too, unless another robots.txt governs that
            return witness if witness and origin_of(witness) in self.robots.keys() - {origin} else robots
        # A robots.txt shows that the host is there, but not that its pages work.
        return witness or (robots if self.outage.failure.cause in SILENCE else None)

    def give_up(self, outage: Outage) -> None:
        """Fail what is left on a host that will not have us. After server errors, each page is judged on its own."""
        failure = outage.failure
        if failure.cause is Cause.SERVER:
            message = f"robots.txt could not be read, which forbids all: {failure.message}"
            self.forbidden[outage.origin] = Failure(failure.cause, message)
        else:
            self.dead[outage.origin] = failure
        self.outage, self._lenient, self._given_up_at = None, True, outage.failed_at

    def forgive(self, now: float = math.inf) -> None:
        """Work that comes long after we gave up, as a later step or cycle does, deserves a new try."""
        if (self.dead or self.forbidden) and now > self._given_up_at + GIVEN_UP_SECONDS:
            self.dead, self.forbidden, self._lenient = {}, {}, False
            self._lone_outages.clear()

    def _shut(self, outage: Outage) -> bool:
        """Whether the trouble is with a whole origin, and cannot be that of a few pages."""
        return outage.failure.cause is Cause.UNREACHABLE or outage.of_robots
