"""The frontier's view of the store: lanes of items, alarms and hosts."""

import itertools
import math
from collections.abc import Container

from crawler.model.job import HostState, Item, Job
from crawler.store import codec
from crawler.store.codec import PAIR, job_prefix
from crawler.store.tables import Store


def first_item(store: Store, job: Job, *, from_lane: int, skip: Container[Item]) -> Item | None:
    """The next item to do in lane `from_lane`, or failing that in a later lane."""
    with store.read() as txn:
        rows = txn.scan("todo", job_prefix(job), PAIR.pack(job.id, from_lane))
        return next((item for row in rows if (item := codec.read_item(job, *row)) not in skip), None)


def lane_length(store: Store, job: Job, lane: int, *, limit: int) -> int:
    with store.read() as txn:
        return sum(1 for _ in itertools.islice(txn.scan("todo", PAIR.pack(job.id, lane)), limit))


def next_alarm(store: Store, job: Job) -> float:
    with store.read() as txn:
        return next((codec.alarm_due(key) for key, _ in txn.scan("alarms", job_prefix(job))), math.inf)


def host_state(store: Store, name: str) -> HostState:
    with store.read() as txn:
        stored = txn.get("hosts", codec.digest(name))
        return codec.decode(stored, HostState) if stored else HostState()
