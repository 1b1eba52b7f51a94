"""Reading records back."""

import itertools
from collections.abc import Callable, Iterator
from typing import Literal, TypeVar

from crawler.model.job import Job
from crawler.model.page import Content
from crawler.model.record import Entry, Record
from crawler.store import codec, found
from crawler.store.codec import job_prefix, url_key
from crawler.store.jobs import current_job
from crawler.store.tables import Store, Table, Transaction

T = TypeVar("T")
Which = Literal["results", "cache"]  # each item's latest record, or its last good one


def find_record(store: Store, job: Job, url: str, which: Which = "results", *, whole: bool = False) -> Record | None:
    """`whole` brings the attachments too."""
    key = url_key(job, url)
    with store.read() as txn:
        if (stored := txn.get(which, key)) is None:
            return None
        entry = codec.decode(stored, Entry)
        if entry.outcome != "ok":
            outputs = txn.get("bodies", key + codec.UNFINISHED)
            return Record(entry, read_content(txn, key + codec.UNFINISHED) if outputs else Content())
        suffixes = entry.attachments if whole else ()
        attachments = {suffix: codec.decompress(txn.need("bodies", key + suffix.encode())) for suffix in suffixes}
        return Record(entry, read_content(txn, key), attachments)


def read_content(txn: Transaction, key: bytes) -> Content:
    return codec.decode(codec.decompress(txn.need("bodies", key)), Content)


def listed(store: Store, job: Job) -> Iterator[str]:
    """The job's URLs in order. In mid-cycle, the last are those found before that the walk has not come to yet."""
    walk = (current_job(store, job.id) or job).walk
    pages = values(store, "found", job, lambda value: codec.decode(value, found.Page), kind=found.PAGE)
    ahead = dict.fromkeys(page.url for page in pages if page.walk != walk)
    for url in values(store, "order", job, bytes.decode):
        ahead.pop(url, None)  # a crawl may be running
        yield url
    yield from ahead


def records(store: Store, job: Job, which: Which = "results", *, whole: bool = False) -> Iterator[Record]:
    """The job's records in list order, one in memory at a time."""
    for url in listed(store, job):
        if record := find_record(store, job, url, which, whole=whole):
            yield record


def entries(store: Store, job: Job, which: Which = "results") -> Iterator[Entry]:
    """The job's entries, in no useful order."""
    return values(store, which, job, lambda value: codec.decode(value, Entry))


def leftovers(store: Store, job: Job) -> list[str]:
    """URLs that have left the list, and may still have files."""
    return list(values(store, "leftovers", job, bytes.decode))


def clear_leftovers(store: Store, job: Job) -> None:
    with store.write() as txn:
        txn.clear("leftovers", job_prefix(job))


def values(store: Store, table: Table, job: Job, read: Callable[[bytes], T], *, kind: bytes = b"") -> Iterator[T]:
    """One transaction for each batch: a reader that sat in one behind a slow pipe would make the file grow."""
    start = b""
    while True:
        with store.read() as txn:
            rows = list(itertools.islice(txn.scan(table, job_prefix(job) + kind, start), 500))
            batch = [read(value) for _, value in rows]
        if not rows:
            return
        yield from batch
        start = rows[-1][0] + b"\0"
