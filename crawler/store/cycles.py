"""Laying out a job's work: importing a list, beginning a cycle, and retrying."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from crawler.model.checkpoint import Paused
from crawler.model.job import STEP_LANE, Item, Job, Settings, Wait
from crawler.model.record import Entry
from crawler.model.url import host_of
from crawler.store import codec, history, outbox
from crawler.store.codec import PAIR, job_prefix, url_key
from crawler.store.jobs import announce_change, find_by_id, find_by_name, load_job, save_job
from crawler.store.runs import advance, get_run, has_run, put_wait
from crawler.store.tables import Store, Table, Transaction
from crawler.store.todo import enqueue, fresh_item, lane_of

_OF_ONE_CYCLE: tuple[Table, ...] = ("todo", "alarms", "runs", "waits", "answers", "holds", "lanes")

# The rows of each item that the cycle has not settled, with the time of each one's alarm if it has one.
_Unsettled = dict[str, list[tuple[Item, float | None]]]


def import_list(
    store: Store,
    *,
    name: str,
    source: str,
    urls: Sequence[str],
    settings: Settings,
    now: float,
    origins: tuple[str, ...] = (),
    mapped: bool = False,
) -> Job:
    """Create the job, carry on its cycle with the list as it now is, or begin its next cycle. `urls` has no repeats."""
    digest = codec.digest("\n".join(urls)).hex()
    with store.write() as txn:
        if (job := find_by_name(txn, name)) is None:
            number = int(txn.get("meta", b"last_job") or 0) + 1
            job = Job(id=number, name=name, source=source, settings=settings, cycle=0)
            txn.put("meta", b"last_job", b"%d" % job.id)
        # No checkpoint makes sense under another profile.
        afresh = job.finished or codec.encode(settings.profile) != codec.encode(job.settings.profile)
        edited = digest != job.digest
        job.source, job.settings, job.digest, job.paused = source, settings, digest, False
        job.origins, job.mapped = origins, mapped
        if edited:
            _replace_list(txn, job, urls)
        if afresh:
            _begin_cycle(txn, job, urls, now)
        elif edited:
            _lay_out(txn, job, urls, _take_unsettled(txn, job))
        job.layout += 1
        move_on(txn, job, now)
        save_job(txn, job)
        announce_change(txn)
    return job


def next_cycle(store: Store, job: Job, urls: Sequence[str] | None, now: float) -> None:
    """Begin the cycle after `job`'s, with `urls` or else the list as it is, unless another process has been first."""
    with store.write() as txn:
        current = find_by_id(txn, job.id)
        if current is None or (current.layout, current.finished, current.paused) != (job.layout, True, False):
            return
        if urls is None:
            urls = [value.decode() for _, value in txn.scan("order", job_prefix(job))]
        elif (digest := codec.digest("\n".join(urls)).hex()) != current.digest:
            current.digest = digest
            _replace_list(txn, current, urls)
        _begin_cycle(txn, current, urls, now)
        current.layout += 1
        move_on(txn, current, now)
        save_job(txn, current)
        announce_change(txn)


def move_on(txn: Transaction, job: Job, now: float) -> None:
    """The counts of a job that was under way have changed. The caller saves it."""
    job.move_cursor(now)
    if job.finished:
        history.end_cycle(txn, job, now)
        outbox.end_cycle(txn, job, now)


def _begin_cycle(txn: Transaction, job: Job, urls: Sequence[str], now: float) -> None:
    job.cycle += 1
    job.began_at = now
    job.lanes = 0
    for table in _OF_ONE_CYCLE:
        txn.clear(table, job_prefix(job))
    _lay_out(txn, job, urls, None)


def retry_failed(store: Store, job: Job, now: float) -> int:
    """Queue this cycle's failed items again, and say how many. A workflow carries on from the step that failed."""
    with store.write() as txn:
        job = load_job(txn, job.id)
        if not (failed := job.failed):
            return 0
        unsettled = {item.listed for item, _ in _queued(txn, job)}
        for position, (_, value) in enumerate(txn.scan("order", job_prefix(job))):
            url = value.decode()
            if url not in unsettled and _outcome(txn, job, url) == "failed":
                job.failed -= 1
                job.pending += 1
                item = fresh_item(txn, job, position, url)
                if has_run(txn, item) and (run := get_run(txn, item)).checkpoint:
                    advance(txn, job, replace(item, turn=run.turn), Paused(run.checkpoint))
                else:
                    enqueue(txn, item, None)
        job.layout += 1
        move_on(txn, job, now)
        save_job(txn, job)
        announce_change(txn)
    return failed


def _replace_list(txn: Transaction, job: Job, urls: Sequence[str]) -> None:
    if job.total:
        kept = set(urls)
        listed = (value.decode() for _, value in txn.scan("order", job_prefix(job)))
        _forget(txn, job, [url for url in listed if url not in kept])
        txn.clear("order", job_prefix(job))
    txn.put_all("order", ((PAIR.pack(job.id, position), url.encode()) for position, url in enumerate(urls)))
    job.total = len(urls)


def _forget(txn: Transaction, job: Job, urls: Iterable[str]) -> None:
    for url in urls:
        key = url_key(job, url)
        txn.delete("results", key)
        txn.clear("bodies", key)
        txn.clear("runs", key)
        history.forget(txn, job, url)
        if txn.delete("cache", key):
            txn.put("leftovers", key, url.encode())  # its files go next, whether or not we live that long


def _queued(txn: Transaction, job: Job) -> Iterable[tuple[Item, float | None]]:
    for key, value in txn.scan("todo", job_prefix(job)):
        yield codec.read_item(job, key, value), None
    for key, value in txn.scan("alarms", job_prefix(job)):
        yield codec.read_item(job, key, value), codec.alarm_due(key)


def _take_unsettled(txn: Transaction, job: Job) -> _Unsettled:
    found: _Unsettled = defaultdict(list)
    for item, due in _queued(txn, job):
        found[item.listed].append((item, due))
    txn.clear("todo", job_prefix(job))
    txn.clear("alarms", job_prefix(job))
    return found


def _outcome(txn: Transaction, job: Job, url: str) -> str | None:
    stored = txn.get("results", url_key(job, url))
    entry = codec.decode(stored, Entry) if stored else None
    return entry.outcome if entry and entry.cycle == job.cycle else None


def _lay_out(txn: Transaction, job: Job, urls: Sequence[str], unsettled: _Unsettled | None) -> None:
    """Fill the empty to-do table and alarms for `urls`, and count afresh.

    `unsettled` is None at the start of a cycle. Otherwise items keep their result, or their attempts, checkpoints
    and alarms. They are matched by URL, so no edit of the list can skip or repeat one.
    """
    job.ok = job.failed = job.skipped = job.waiting = 0
    visits = job.settings.profile.opens_with_visit
    lanes: dict[str, int] = {}
    waiting: dict[str, Item] = {}
    rows = []
    for position, url in enumerate(urls):
        if unsettled and url in unsettled:
            for old, due in unsettled[url]:
                enqueue(txn, item := replace(old, position=position), due)
                if item.wait:
                    waiting[item.wait] = item
            job.waiting += all(old.wait for old, _ in unsettled[url])
        elif unsettled is not None and (outcome := _outcome(txn, job, url)):
            job.count(outcome, 1)
        else:  # `fresh_item`, less the costs that a million of them would show
            if visits and (host := host_of(url)) not in lanes:
                lanes[host] = lane_of(txn, job, host)
            rows.append(codec.fresh_row(job, lanes[host] if visits else STEP_LANE, position, url))
    rows.sort()
    txn.put_all("todo", rows)
    job.pending = job.total - job.settled - job.waiting
    _move_waits(txn, job, waiting)


def _move_waits(txn: Transaction, job: Job, items: dict[str, Item]) -> None:
    """Waits follow their items to their new positions, or leave the list with them."""
    for key, value in list(txn.scan("waits", job_prefix(job))):
        wait = codec.decode(value, Wait)
        if wait.key in items:
            put_wait(txn, replace(wait, item=items[wait.key]))
        else:
            txn.delete("waits", key)
            if wait.login:
                txn.delete("holds", PAIR.pack(job.id, wait.item.lane))
