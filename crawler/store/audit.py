"""Recounting a job from its rows, to check the counts and cursor that are stored with it."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from crawler.model.job import Item, Job
from crawler.model.record import Entry
from crawler.model.url import without_password
from crawler.store import codec, found, history
from crawler.store.codec import job_prefix, url_key
from crawler.store.jobs import load_job
from crawler.store.runs import get_run, has_run
from crawler.store.tables import Store, Table, Transaction
from crawler.store.todo import QUEUES

_BY_URL: tuple[Table, ...] = ("results", "cache", "bodies", "runs")


def audit(store: Store, job: Job) -> list[str]:
    """Everything that is wrong with `job`. One transaction, so it holds during a crawl too."""
    with store.read() as txn:
        return list(_faults(txn, load_job(txn, job.id)))


def _faults(txn: Transaction, job: Job) -> Iterator[str]:
    prefix = job_prefix(job)
    queued: defaultdict[int, list[Item]] = defaultdict(list)
    for table in QUEUES:
        for row in txn.scan(table, prefix):
            item = codec.read_item(job, *row)
            queued[item.position].append(item)
    awaited = {codec.wait_key(job.id, item.wait) for runs in queued.values() for item in runs if item.wait}
    if odd := awaited ^ {key for key, _ in txn.scan("waits", prefix)}:
        yield f"{len(odd)} waits and their alarms do not match"
    counts: Counter[str] = Counter()
    keys = set()
    pages = [codec.decode(value, found.Page) for _, value in found.rows(txn, job, found.PAGE)]
    levels = {page.url: page for page in pages if page.walk == job.walk}
    for position, (_, value) in enumerate(txn.scan("order", prefix)):
        url = value.decode()
        key = url_key(job, url)
        faults = list(_body_faults(txn, key))
        if key in keys:
            faults.append("is listed twice")
        keys.add(key)
        counts["total"] += 1
        page = levels.pop(url, None)
        counts["listed"] += page is None or page.listed
        stored = txn.get("results", key)
        entry = codec.decode(stored, Entry) if stored else None
        if position in queued and all(item.listed == url for item in queued[position]):
            runs = queued.pop(position)
            counts["waiting" if all(item.wait for item in runs) else "pending"] += 1
            faults += _run_faults(txn, runs)
            if entry and entry.cycle == job.cycle:
                faults.append("is both queued and settled")
            if any(item.level != (page.level if page else 0) for item in runs):
                faults.append("is queued at another level than it was found at")
        elif entry and entry.cycle == job.cycle and entry.url == url:
            counts[entry.outcome] += 1
            if entry.outcome == "ok" and txn.get("cache", key) != stored:
                faults.append("is ok, but not in the cache")
        else:
            faults.append("is neither queued nor settled")
        yield from (f"{without_password(url)} {fault}" for fault in faults)
    for runs in queued.values():
        yield f"{without_password(runs[0].listed)} is queued, but not listed"
    yield from (f"{without_password(url)} was found, but is not in the order" for url in levels)
    ahead = {url_key(job, page.url) for page in pages if page.walk != job.walk}
    if ahead & keys or (ahead and job.finished):
        yield "pages that were not found again have not been forgotten"
    keys |= ahead
    yield from _frontier_faults(txn, job)
    yield from history.faults(txn, job)
    for table in _BY_URL:
        if strays := sum(key[: len(url_key(job, ""))] not in keys for key, _ in txn.scan(table, prefix)):
            yield f"{strays} rows of the {table} table belong to no listed URL"
    settled = counts["ok"] + counts["failed"] + counts["skipped"]
    counts["cursor"] = settled if counts["pending"] or counts["waiting"] else 0
    for name in ("total", "listed", "ok", "failed", "skipped", "pending", "waiting", "cursor"):
        if getattr(job, name) != counts[name]:
            yield f"{name} is stored as {getattr(job, name)}, but counts as {counts[name]}"


def _frontier_faults(txn: Transaction, job: Job) -> Iterator[str]:
    ranks = {key for key, _ in txn.scan("frontier", job_prefix(job))}
    marks = {mark[1:] for _, mark in found.rows(txn, job, found.SEEN) if mark.startswith(found.CANDIDATE)}
    if odd := ranks ^ marks:
        yield f"{len(odd)} links and their marks in the seen set do not match"
    if ranks and job.finished:
        yield f"the cycle has ended with {len(ranks)} links still to follow"


def _run_faults(txn: Transaction, runs: list[Item]) -> Iterator[str]:
    if len({item.run for item in runs}) < len(runs):
        yield "is queued twice"
    if any(item.turn and not (has_run(txn, item) and get_run(txn, item).turn == item.turn) for item in runs):
        yield "is queued for a step that its checkpoint is not at"


def _body_faults(txn: Transaction, key: bytes) -> Iterator[str]:
    if cached := txn.get("cache", key):
        for suffix in ("", *codec.decode(cached, Entry).attachments):
            try:
                codec.decompress(txn.get("bodies", key + suffix.encode()) or b"missing")
            except codec.UNDECODABLE:
                yield f"has a missing or damaged body{suffix and f' ({suffix})'}"
