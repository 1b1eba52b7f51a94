"""Gathering results into chunks, and committing them one at a time."""

import math
from collections.abc import Callable

import trio
from msgspec.structs import replace

from crawler.engine.host import Host
from crawler.model.visit import Login
from crawler.store.chunk import CHUNK_SIZE, Chunk, Committed, Deferred, Lapsed, Settled, Stepped, commit
from crawler.store.tables import Store

LONGEST_WAIT = 5.0
LONGEST_STEP_WAIT = 0.2  # its workflow stands still until it is committed


class Committer:
    def __init__(self, store: Store, now: Callable[[], float]) -> None:
        self._store = store
        self._now = now
        self._results: list[tuple[float, Settled | Stepped]] = []  # each with the time by which it must be committed
        self._setbacks: list[Deferred | Lapsed] = []
        self._hosts: dict[str, Host] = {}
        self._logins: dict[tuple[int, str], Login] = {}
        self._urgent = False

    def add(self, result: Settled | Stepped, *, urgent: bool = False) -> None:
        wait = 0 if urgent else LONGEST_WAIT if isinstance(result, Settled) else LONGEST_STEP_WAIT
        self._results.append((trio.current_time() + wait, result))

    def results_of(self, job: int) -> int:
        return sum(result.item.job == job for _, result in self._results)

    def set_back(self, setback: Deferred | Lapsed) -> None:
        self._setbacks.append(setback)

    def remember(self, host: Host, *, urgent: bool = False) -> None:
        self._hosts[host.name] = host
        self._urgent |= urgent

    def refresh(self, job: int, name: str, login: Login) -> None:
        self._logins[job, name] = login

    @property
    def deadline(self) -> float:
        """On trio's clock, when some result will have waited long enough."""
        return min((deadline for deadline, _ in self._results), default=math.inf)

    def take(self, *, short: bool) -> Chunk | None:
        """The chunk that is due, if one is. `short` asks for whatever there is.

        Setbacks, holds and cookies go at once, and take no results with them: a kill must not forget a Retry-After,
        nor a cookie that has made its forerunner worthless.
        """
        # A lapse holds all that its host has queued, and would throw away the results that were not committed with it.
        lapsed = any(isinstance(setback, Lapsed) for setback in self._setbacks)
        full = short or lapsed or len(self._results) >= CHUNK_SIZE or self.deadline <= trio.current_time()
        # Chunks that are already full share a transaction. Only a fleet of tabs fills more than one at a time.
        size = max(len(self._results) // CHUNK_SIZE, 1) * CHUNK_SIZE if full else 0
        results = [result for _, result in self._results[:size]]
        if not (results or self._setbacks or self._logins or self._urgent or (short and self._hosts)):
            return None
        chunk = Chunk(
            settled=[result for result in results if isinstance(result, Settled)],
            stepped=[result for result in results if isinstance(result, Stepped)],
            deferred=[setback for setback in self._setbacks if isinstance(setback, Deferred)],
            lapsed=[setback for setback in self._setbacks if isinstance(setback, Lapsed)],
            hosts={name: replace(host.state) for name, host in self._hosts.items()},
            logins=self._logins,
        )
        del self._results[: len(results)]
        self._setbacks, self._hosts, self._logins, self._urgent = [], {}, {}, False
        return chunk

    async def commit(self, chunk: Chunk) -> Committed:
        """The caller shields this, together with what must follow it."""
        return await trio.to_thread.run_sync(commit, self._store, chunk, self._now())
