"""Filling a job's to-do table and alarms from its list, and counting it afresh."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from crawler.model.checkpoint import Paused
from crawler.model.job import STEP_LANE, Item, Job, Wait
from crawler.model.record import Entry
from crawler.model.url import host_of
from crawler.store import codec
from crawler.store.codec import PAIR, job_prefix, url_key
from crawler.store.runs import advance, get_run, has_run, put_wait
from crawler.store.tables import Transaction
from crawler.store.todo import QUEUES, enqueue, lane_of

# The rows of each item that the cycle has not settled, with the time of each one's alarm if it has one.
Unsettled = dict[str, list[tuple[Item, float | None]]]


def take_unsettled(txn: Transaction, job: Job) -> Unsettled:
    found: Unsettled = defaultdict(list)
    for table in QUEUES:
        for key, value in txn.scan(table, job_prefix(job)):
            item = codec.read_item(job, key, value)
            found[item.listed].append((item, codec.alarm_due(key) if table == "alarms" else None))
        txn.clear(table, job_prefix(job))
    return found


def entry_of(txn: Transaction, job: Job, url: str) -> Entry | None:
    """This cycle's."""
    stored = txn.get("results", url_key(job, url))
    entry = codec.decode(stored, Entry) if stored else None
    return entry if entry and entry.cycle == job.cycle else None


def unsettle(txn: Transaction, job: Job, url: str) -> None:
    """This cycle's result, if it has one, stays as the latest record but no longer settles the item."""
    if entry := entry_of(txn, job, url):
        txn.put("results", url_key(job, url), codec.encode(replace(entry, cycle=0)))


def queue_again(txn: Transaction, job: Job, item: Item) -> None:
    """Count `item` as pending. A workflow that has failed in this cycle carries on from the step that failed."""
    job.pending += 1
    unsettle(txn, job, item.listed)
    if has_run(txn, item) and (run := get_run(txn, item)).checkpoint:
        advance(txn, job, replace(item, turn=run.turn), Paused(run.checkpoint))
    else:
        enqueue(txn, item, None)


def lay_out(
    txn: Transaction, job: Job, urls: Sequence[str], unsettled: Unsettled | None, levels: Mapping[str, int]
) -> None:
    """Fill the empty to-do table and alarms for `urls`. Those in `levels` were found by links, and are unsettled.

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
                enqueue(txn, item := replace(old, position=position, level=levels.get(url, 0)), due)
                if item.wait:
                    waiting[item.wait] = item
            job.waiting += all(old.wait for old, _ in unsettled[url])
        elif unsettled is not None and (entry := entry_of(txn, job, url)):
            job.count(entry.outcome, 1)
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
