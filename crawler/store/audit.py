"""Recounting a job from its rows, to check the counts and cursor that are stored with it."""

from collections import Counter
from collections.abc import Iterator

from crawler.model.job import Job
from crawler.model.record import Entry
from crawler.model.url import without_password
from crawler.store import codec
from crawler.store.codec import job_prefix, url_key
from crawler.store.jobs import load_job
from crawler.store.tables import Store, Table, Transaction

_QUEUES: tuple[Table, ...] = ("todo", "alarms")


def audit(store: Store, job: Job) -> list[str]:
    """Everything that is wrong with `job`. One transaction, so it holds during a crawl too."""
    with store.read() as txn:
        return list(_faults(txn, load_job(txn, job.id)))


def _faults(txn: Transaction, job: Job) -> Iterator[str]:
    prefix = job_prefix(job)
    queued: dict[int, str] = {}
    for table in _QUEUES:
        for row in txn.scan(table, prefix):
            item = codec.read_item(job, *row)
            if item.position in queued:
                yield f"{without_password(item.url)} is queued twice"
            queued[item.position] = item.url
    counts = Counter({"pending": len(queued)})
    keys = set()
    for position, (_, value) in enumerate(txn.scan("order", prefix)):
        url = value.decode()
        key = url_key(job, url)
        faults = list(_body_faults(txn, key))
        if key in keys:
            faults.append("is listed twice")
        keys.add(key)
        counts["total"] += 1
        if queued.pop(position, None) != url:
            stored = txn.get("results", key)
            if stored and (entry := codec.decode(stored, Entry)).cycle == job.cycle and entry.url == url:
                counts[entry.outcome] += 1
                if entry.outcome == "ok" and txn.get("cache", key) != stored:
                    faults.append("is ok, but not in the cache")
            else:
                faults.append("is neither queued nor settled")
        yield from (f"{without_password(url)} {fault}" for fault in faults)
    for url in queued.values():
        yield f"{without_password(url)} is queued, but not listed"
    tables: tuple[Table, ...] = ("results", "cache", "bodies")
    for table in tables:
        if strays := sum(key[: len(url_key(job, ""))] not in keys for key, _ in txn.scan(table, prefix)):
            yield f"{strays} rows of the {table} table belong to no listed URL"
    counts["cursor"] = counts["ok"] + counts["failed"] + counts["skipped"] if counts["pending"] else 0
    for name in ("total", "ok", "failed", "skipped", "pending", "cursor"):
        if getattr(job, name) != counts[name]:
            yield f"{name} is stored as {getattr(job, name)}, but counts as {counts[name]}"


def _body_faults(txn: Transaction, key: bytes) -> Iterator[str]:
    if cached := txn.get("cache", key):
        for suffix in ("", *codec.decode(cached, Entry).attachments):
            try:
                codec.decompress(txn.get("bodies", key + suffix.encode()) or b"missing")
            except codec.UNDECODABLE:
                yield f"has a missing or damaged body{suffix and f' ({suffix})'}"
