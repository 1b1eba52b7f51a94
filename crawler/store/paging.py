"""Reading many rows from a given place on, a transaction for each batch."""

import itertools
from collections.abc import Callable, Iterator
from typing import TypeVar

from crawler.model.job import Job, Wait
from crawler.model.record import Entry
from crawler.store import codec
from crawler.store.codec import PAIR, job_prefix, url_key
from crawler.store.tables import Store, Table, Transaction

T = TypeVar("T")

_BATCH = 500


def read_rows(
    store: Store, table: Table, prefix: bytes, read: Callable[[Transaction, bytes, bytes], T], start: bytes = b""
) -> Iterator[T]:
    """A reader that sat in one transaction behind a slow pipe would make the file grow."""
    while True:
        with store.read() as txn:
            rows = list(itertools.islice(txn.scan(table, prefix, start), _BATCH))
            batch = [read(txn, key, value) for key, value in rows]
        if not rows:
            return
        yield from batch
        start = rows[-1][0] + b"\0"


def items_from(
    store: Store, job: Job, position: int, wanted: Callable[[str], bool]
) -> Iterator[tuple[int, str, Entry | None]]:
    """The items whose URL is `wanted`, in list order, each with its position and its latest entry."""

    def read(txn: Transaction, key: bytes, value: bytes) -> tuple[int, str, Entry | None] | None:
        if not wanted(url := value.decode()):
            return None
        stored = txn.get("results", url_key(job, url))
        return PAIR.unpack(key)[1], url, codec.decode(stored, Entry) if stored else None

    return filter(None, read_rows(store, "order", job_prefix(job), read, PAIR.pack(job.id, position)))


def waits_from(store: Store, job: Job, start: bytes) -> Iterator[tuple[bytes, Wait]]:
    """With their rows' keys, which run on from one job to the next."""
    return read_rows(store, "waits", job_prefix(job), lambda _, key, value: (key, codec.decode(value, Wait)), start)
