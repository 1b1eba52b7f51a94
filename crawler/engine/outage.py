"""Backing off from a host, or a whole network, that has stopped answering."""

from dataclasses import dataclass

from crawler.model.failure import Cause, Failure
from crawler.model.visit import Request

SILENCE = frozenset({Cause.UNREACHABLE, Cause.NO_ANSWER, Cause.CONNECTION})

MOST_ITEMS_COUNTED = 120
LONGEST_GAP = 30.0


def patience(items: int, *, has_served: bool) -> float:
    """The more items there are to lose, the longer we wait. A host that never served a page may be a typing error."""
    seconds, most_items = (30.0, MOST_ITEMS_COUNTED) if has_served else (15.0, 4)
    return seconds * min(max(items, 1), most_items)


@dataclass
class Outage:
    """Work is held, but for one probe after each ever longer gap.

    Probes take turns. One asks for a witness, a URL that has answered before. The next lets one piece of real work
    through, since the witness may itself have gone for good.
    """

    since: float
    failure: Failure
    origin: str = ""  # where the last failure was
    of_robots: bool = False  # whether that was a failure of robots.txt
    failed_at: float = 0.0
    probe_at: float = 0.0
    probes: int = 0

    @property
    def wants_witness(self) -> bool:
        return self.probes % 2 == 0

    def back_off(self, now: float) -> None:
        self.probe_at = now + min(2.0 ** min(self.probes, 10), LONGEST_GAP)

    def probing(self, now: float) -> None:
        self.probes += 1
        self.back_off(now)


class Network:
    """Tells a dead network from a run of dead hosts, by asking one that answered lately."""

    _DOUBT_AT_HOSTS = 4
    _DOUBT_AT_HOSTS_WITH_NO_WITNESS = 16
    _QUIET_AFTER_PROBE = 5.0

    def __init__(self) -> None:
        self.outage: Outage | None = None
        self.back_at = 0.0  # when the last outage ended: no host is to blame for the time before that
        self._witnesses: dict[str, Request] = {}
        self._silent: set[str] = set()
        self._doubt_from = 0.0

    @property
    def holds_blame(self) -> bool:
        """Whether silence is put down to the network, and costs hosts and pages nothing.

        One witness is heard first, since dead hosts are far commoner than dead networks.
        """
        return self.outage is not None and (self.outage.probes > 1 or not self._witnesses)

    @property
    def down(self) -> bool:
        """Whether work is held. With no witness, only trying further hosts can show that the network is there."""
        return self.holds_blame and bool(self._witnesses)

    def patience(self, items: int) -> float:
        if self._witnesses:
            return patience(items, has_served=True)
        return min(max(items / 2, 30.0), 3600.0)

    def answered(self, witness: Request, now: float, *, willing: bool = True) -> None:
        """A host that is not `willing` has answered with trouble of its own, and is not to be asked on our account."""
        if self.outage:
            self.back_at = now if self.holds_blame else self.back_at
            self._doubt_from = now + self._QUIET_AFTER_PROBE
        self._doubt_from = min(self._doubt_from, now + self._QUIET_AFTER_PROBE)
        self.outage = None
        self._silent.clear()
        self._witnesses.pop(witness.url, None)
        if willing:
            self._witnesses = dict([*self._witnesses.items()][-2:]) | {witness.url: witness}

    def silent(self, host: str, failure: Failure, now: float) -> None:
        enough = self._DOUBT_AT_HOSTS if self._witnesses else self._DOUBT_AT_HOSTS_WITH_NO_WITNESS
        if len(self._silent) < enough:
            self._silent.add(host)
        if self.outage is None and len(self._silent) >= enough and now >= self._doubt_from:
            self.outage = Outage(now, failure, probe_at=now)

    def stop_waiting(self) -> None:
        """Until something answers again, each host is judged on its own."""
        self.outage = None
        self._doubt_from = float("inf")

    def witness(self) -> Request | None:
        if not self._witnesses or not self.outage or not self.outage.wants_witness:
            return None
        newest_first = list(self._witnesses.values())[::-1]
        return newest_first[self.outage.probes // 2 % len(newest_first)]
