"""Manners towards one host: its pace, its robots.txt, and whether it is up."""

import math

from crawler.engine.outage import SILENCE, Outage
from crawler.engine.retries import retry_after
from crawler.model.failure import Cause, Failure
from crawler.model.job import HostState
from crawler.net.robots import Robots

OUTAGE_AT_PAGES = 3
SLOW_SECONDS = 2.0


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
        self.dead: Failure | None = None  # once we have given up on it
        self._troubled: set[str] = set()  # pages that have failed in a row
        self._lenient = False

    @property
    def slow(self) -> bool:
        return self.loading > 0 if self.last_seconds is None else self.last_seconds > SLOW_SECONDS

    def free_at(self, now: float, delay: float) -> float:
        """When the next request may leave. Infinity means that it hangs on an event, not on the clock."""
        # The gap runs from when a request really left: a tab can take longer to open than the gap lasts.
        if self.asking or (delay and self.unasked) or (self.outage and self.loading):
            return math.inf
        self.state.started_at = min(self.state.started_at, now)  # the clock may have been set back
        return max(self.state.started_at + delay, self.state.hold_until, self.outage.probe_at if self.outage else 0)

    def hear(self, url: str, failure: Failure | None, now: float, *, whole_host: bool = False) -> None:
        """Learn from how the request for `url` went. `whole_host` is for one that no page can be blamed for."""
        if failure is None or not failure.cause.passes:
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
            self.outage.failure = failure
            self.outage.back_off(now)
            if wait:  # a host that says when to come back is not wearing out our patience
                self.outage.since = min(self.outage.since + wait, self.state.hold_until)

    def witness(self, origin: str) -> str | None:
        """What to ask for in an outage. A robots.txt shows that the host is there, but not that its pages work."""
        if self.outage is None or not self.outage.wants_witness or self.outage.failure.cause is Cause.RATE_LIMITED:
            return None
        return self.state.witness or (f"{origin}/robots.txt" if self.outage.failure.cause in SILENCE else None)

    def run_out_of_patience(self, failure: Failure, *, has_robots: bool) -> None:
        """Give up on a host that is not there. One that answers with errors has each page judged on its own."""
        if failure.cause in SILENCE:
            self.dead = failure
        elif not has_robots:
            self.dead = Failure(failure.cause, f"robots.txt could not be read, which forbids all: {failure.message}")
        self.outage, self._lenient = None, True
