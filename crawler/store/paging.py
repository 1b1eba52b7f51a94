"""Reading a job's items and waits from a given place on, for callers that come back for more."""

import itertools
from collections.abc import Callable, Iterator

from crawler.model.job import Job, Wait
from crawler.model.record import Entry
from crawler.store import codec
from crawler.store.codec import PAIR, job_prefix, url_key
from crawler.store.tables import Store

_BATCH = 500


def items_from(
    store: Store, job: Job, position: int, wanted: Callable[[str], bool]
) -> Iterator[tuple[int, str, Entry | None]]:
    """The items whose URL is `wanted`, in list order, each with its position and its latest entry."""
    while True:
        with store.read() as txn:
            rows = list(itertools.islice(txn.scan("order", job_prefix(job), PAIR.pack(job.id, position)), _BATCH))
            batch = [
                (key, url, txn.get("results", url_key(job, url))) for key, row in rows if wanted(url := row.decode())
            ]
        if not rows:
            return
        for key, url, stored in batch:
            yield PAIR.unpack(key)[1], url, codec.decode(stored, Entry) if stored else None
        position = PAIR.unpack(rows[-1][0])[1] + 1


def waits_from(store: Store, job: Job, start: bytes) -> Iterator[tuple[bytes, Wait]]:
    """With their rows' keys, which run on from one job to the next."""
    while True:
        with store.read() as txn:
            rows = list(itertools.islice(txn.scan("waits", job_prefix(job), start), _BATCH))
        if not rows:
            return
        yield from ((key, codec.decode(value, Wait)) for key, value in rows)
        start = rows[-1][0] + b"\0"
