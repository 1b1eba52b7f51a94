"""Reading records back."""

from collections.abc import Callable, Iterator
from typing import Literal, TypeVar

from crawler.model.job import Job
from crawler.model.page import Content
from crawler.model.record import Entry, Record
from crawler.model.url import as_shown
from crawler.store import codec, found
from crawler.store.codec import job_prefix, url_key
from crawler.store.jobs import current_job
from crawler.store.paging import read_rows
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


def spellings(store: Store, job: Job, url: str) -> list[str]:
    """The job's URLs that have a record, and that `url` may stand for."""
    shown = as_shown(url)
    with store.read() as txn:
        if txn.get("results", url_key(job, url)):
            return [url]
        others = [value.decode() for _, value in txn.scan("spellings", url_key(job, shown))]
        return [shown, *others] if txn.get("results", url_key(job, shown)) else others


def spelling_key(job: Job, url: str) -> bytes | None:
    """None for a URL that is spelled as it is shown, and so needs no row in the spellings table."""
    return None if (shown := as_shown(url)) == url else url_key(job, shown) + codec.digest(url)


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


def has_leftovers(store: Store, job: Job) -> bool:
    return any(values(store, "leftovers", job, bool))


def clear_leftovers(store: Store, job: Job) -> None:
    with store.write() as txn:
        txn.clear("leftovers", job_prefix(job))


def values(store: Store, table: Table, job: Job, read: Callable[[bytes], T], *, kind: bytes = b"") -> Iterator[T]:
    return read_rows(store, table, job_prefix(job) + kind, lambda _txn, _key, value: read(value))
