"""A store for long reads that their caller may want to stop."""

import contextlib
from collections.abc import Callable

from crawler.store.tables import Store, Transaction


class Interruptible(Store):
    """`tick` is called before each read transaction, and stops the work by raising."""

    def __init__(self, store: Store, tick: Callable[[], None]) -> None:
        vars(self).update(vars(store))
        self._tick = tick

    def read(self) -> contextlib.AbstractContextManager[Transaction]:  # type: ignore[override]
        self._tick()
        return super().read()
