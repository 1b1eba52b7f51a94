"""A note of the visits that no chunk has recorded yet, written before each of them begins.

After a kill it tells which pages were loading, and when their hosts were last asked. It is not synced and is no part
of the record: to lose it costs a suspect one strike, whereas a sync for each page would cost every crawl its speed.
"""

import contextlib
import os
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from crawler.model.errors import translating_disk_errors
from crawler.model.job import Item
from crawler.store import codec

_FLAGS = os.O_WRONLY | os.O_CREAT | os.O_APPEND


class Flight(Struct):
    item: Item
    asked_at: float | None = None
    running: bool = True


class FlightLog:
    """A line for each change, of which an item's last one stands. It is written afresh when most lines are dead."""

    def __init__(self, path: Path) -> None:
        self.lines = 0
        self._path = path
        with translating_disk_errors(path):
            self._descriptor = os.open(path, _FLAGS, 0o600)

    def read(self) -> list[Flight]:
        flights = {}
        for line in self._path.read_bytes().splitlines():
            with contextlib.suppress(*codec.UNDECODABLE):  # a line that a full disk or a power cut has torn
                flight = codec.decode(line, Flight)
                flights[flight.item] = flight
        return list(flights.values())

    def add(self, flight: Flight) -> None:
        self.lines += 1
        with translating_disk_errors(self._path):
            os.write(self._descriptor, codec.encode(flight) + b"\n")

    def replace(self, flights: Collection[Flight]) -> None:
        fresh = self._path.with_suffix(".new")
        with translating_disk_errors(self._path):
            descriptor = os.open(fresh, _FLAGS | os.O_TRUNC, 0o600)
            self.close()
            self._descriptor, self.lines = descriptor, len(flights)
            os.write(descriptor, b"".join(codec.encode(flight) + b"\n" for flight in flights))
            fresh.replace(self._path)

    def close(self) -> None:
        os.close(self._descriptor)


def open_flight_log(store: Path) -> contextlib.AbstractContextManager[FlightLog]:
    return contextlib.closing(FlightLog(store / "flight"))
