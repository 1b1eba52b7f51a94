"""A note of the visits that no chunk has recorded yet, written before each of them begins.

After a kill it tells which pages were loading, and when their hosts were last asked. It is not synced and is no part
of the record: to lose it costs a suspect one strike, whereas a sync for each page would cost every crawl its speed.
"""

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from crawler.model.errors import translating_disk_errors
from crawler.model.job import Item
from crawler.store import codec


class Flight(Struct):
    item: Item
    asked_at: float | None = None
    running: bool = True


class FlightLog:
    def __init__(self, path: Path, descriptor: int) -> None:
        self._path = path
        self._descriptor = descriptor

    def read(self) -> list[Flight]:
        try:
            return codec.decode(self._path.read_bytes().partition(b"\n")[0], list[Flight])
        except codec.UNDECODABLE:
            return []

    def write(self, flights: Iterable[Flight]) -> None:
        with translating_disk_errors(self._path):
            os.pwrite(self._descriptor, codec.encode(list(flights)) + b"\n", 0)


@contextlib.contextmanager
def open_flight_log(store: Path) -> Iterator[FlightLog]:
    path = store / "flight"
    with translating_disk_errors(path):
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)
    try:
        yield FlightLog(path, descriptor)
    finally:
        os.close(descriptor)
