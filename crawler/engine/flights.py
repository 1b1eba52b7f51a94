"""Following each visit through its stages, so that pace and blame outlive a kill."""

from collections.abc import Callable, Iterable

from crawler.engine.actions import Load
from crawler.engine.frontier import Frontier
from crawler.engine.retries import struck
from crawler.model.job import Item
from crawler.model.url import host_of
from crawler.model.visit import Progress
from crawler.store import queue
from crawler.store.chunk import Chunk
from crawler.store.flight import Flight, FlightLog
from crawler.store.tables import Store

_SPARE_LINES = 1000


class Flights:
    """The visits that no chunk has recorded yet."""

    def __init__(self, log: FlightLog) -> None:
        self._log = log
        self._flights: dict[Item, Flight] = {}

    def note(self, flight: Flight) -> None:
        self._flights[flight.item] = flight
        self._log.add(flight)

    def forget(self, items: Iterable[Item]) -> None:
        for item in items:
            self._flights.pop(item, None)
        if not self._flights or self._log.lines > 20 * len(self._flights) + _SPARE_LINES:
            self._log.replace(self._flights.values())

    def recovery(self, store: Store, now: float) -> Chunk:
        """What the last supervisor would have committed, had it seen its own death coming."""
        chunk = Chunk(deferred=[], hosts={})
        for flight in self._log.read():
            name = host_of(flight.item.url)
            state = chunk.hosts.setdefault(name, queue.host_state(store, name))
            state.started_at = max(state.started_at, flight.asked_at or now)
            if flight.running:
                chunk.deferred.append(struck(flight.item))
        return chunk


class Stages(Progress):
    """Carries one visit's progress to the frontier, its host and the flight log."""

    def __init__(
        self, load: Load, frontier: Frontier, flights: Flights, now: Callable[[], float], changed: Callable[[], None]
    ) -> None:
        self.load = load
        self.began_at = now()
        self._flight = Flight(load.item)
        self._frontier = frontier
        self._flights = flights
        self._now = now
        self._changed = changed

    def loading(self) -> None:
        self.began_at = self._now()
        self._flights.note(self._flight)

    def asked(self) -> None:
        if self._flight.asked_at is None:
            self.load.host.state.started_at = self._flight.asked_at = self._now()
            self.load.host.unasked -= 1
            self._flights.note(self._flight)
            self._changed()

    def loaded(self) -> None:
        self.asked()
        if self._frontier.loading.pop(self.load.item, None):
            self.load.host.loading -= 1
            self.load.host.last_seconds = self._now() - self.began_at
            if self.load.host.slow:
                self._frontier.slow_load_at = self._now()
            self._changed()

    def ended(self) -> None:
        self.loaded()
        del self._frontier.running[self.load.item]
        self._flight.running = False
        self._flights.note(self._flight)
        self._changed()
