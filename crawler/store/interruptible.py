"""A store for long reads that their caller may want to stop."""

import contextlib
from collections.abc import Callable, Iterator

from crawler.store.tables import Store, Transaction


class Interruptible(Store):
    """For reading only. `tick` is called before each transaction, and stops the work by raising."""

    def __init__(self, store: Store, tick: Callable[[], None]) -> None:
        self.path = store.path
        self._store = store
        self._tick = tick

    @contextlib.contextmanager
    def read(self) -> Iterator[Transaction]:
        self._tick()
        with self._store.read() as txn:
            yield txn
