"""Gathering results into chunks, and committing them one at a time."""

import math
from collections.abc import Callable

import trio
from msgspec.structs import replace

from crawler.engine.host import Host
from crawler.store.chunk import CHUNK_SIZE, Chunk, Committed, Deferred, Settled, commit
from crawler.store.tables import Store

LONGEST_WAIT = 5.0


class Committer:
    def __init__(self, store: Store, now: Callable[[], float]) -> None:
        self._store = store
        self._now = now
        self._settled: list[tuple[float, Settled]] = []  # each with the time by which it must be committed
        self._deferred: list[Deferred] = []
        self._hosts: dict[str, Host] = {}
        self._urgent = False

    def settle(self, settled: Settled) -> None:
        self._settled.append((trio.current_time() + LONGEST_WAIT, settled))

    def defer(self, deferred: Deferred) -> None:
        self._deferred.append(deferred)

    def remember(self, host: Host, *, urgent: bool = False) -> None:
        self._hosts[host.name] = host
        self._urgent |= urgent

    @property
    def deadline(self) -> float:
        """On trio's clock, when the oldest result will have waited long enough."""
        return self._settled[0][0] if self._settled else math.inf

    def take(self, *, short: bool) -> Chunk | None:
        """The chunk that is due, if one is. `short` asks for whatever there is.

        Deferrals and holds go at once, and take no results with them: a kill must not forget a Retry-After.
        """
        full = short or len(self._settled) >= CHUNK_SIZE or self.deadline <= trio.current_time()
        settled = [settled for _, settled in self._settled[: CHUNK_SIZE if full else 0]]
        if not (settled or self._deferred or self._urgent or (short and self._hosts)):
            return None
        hosts = {name: replace(host.state) for name, host in self._hosts.items()}
        chunk = Chunk(settled=settled, deferred=self._deferred, hosts=hosts)
        del self._settled[: len(settled)]
        self._deferred, self._hosts, self._urgent = [], {}, False
        return chunk

    async def commit(self, chunk: Chunk) -> Committed:
        """The caller shields this, together with what must follow it."""
        return await trio.to_thread.run_sync(commit, self._store, chunk, self._now())
