"""Timers and approvals: listing them, answering them, and ringing the alarms that are due."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec.structs import replace

from crawler.model.checkpoint import Answer
from crawler.model.job import NEVER, Item, Job, Wait
from crawler.store import codec
from crawler.store.codec import job_prefix, wait_key
from crawler.store.holds import release
from crawler.store.jobs import announce_change, find_by_id, jobs_in, save_job
from crawler.store.records import values
from crawler.store.runs import count_busy, get_run, put_run
from crawler.store.tables import Store, Transaction
from crawler.store.todo import enqueue

_WAKE_AT_ONCE = 1000

# What came of an answer. Only the first changes anything.
Reply = Literal["taken", "approved", "rejected", "expired", "timer", "unknown"]


def waits(store: Store, job: Job) -> Iterator[Wait]:
    return values(store, "waits", job, lambda value: codec.decode(value, Wait))


def wake(store: Store, job: Job, now: float) -> list[Item]:
    """Move items whose alarm is due to the to-do table."""
    with store.write() as txn:
        if (current := find_by_id(txn, job.id)) is None:
            return []
        rows = itertools.islice(txn.scan("alarms", job_prefix(job)), _WAKE_AT_ONCE)
        woken = []
        for key, value in list(itertools.takewhile(lambda row: codec.alarm_due(row[0]) <= now, rows)):
            txn.delete("alarms", key)
            item = codec.read_item(current, key, value)
            if item.wait:
                _close(txn, codec.decode(txn.need("waits", wait_key(job.id, item.wait)), Wait), "expired")
                count_busy(txn, current, item, 1)
            woken.append(replace(item, wait=None))
            enqueue(txn, woken[-1], None)
        save_job(txn, current)
    return woken


def answer(store: Store, keys: Iterable[str], given: Answer, now: float) -> dict[str, Reply]:
    with store.write() as txn:
        jobs = jobs_in(txn)
        replies: dict[str, Reply] = {key: _answer_in_any(txn, jobs, key, given, now) for key in dict.fromkeys(keys)}
        if "taken" in replies.values():
            for job in jobs:
                save_job(txn, job)
            announce_change(txn)
    return replies


def _answer_in_any(txn: Transaction, jobs: list[Job], key: str, given: Answer, now: float) -> Reply:
    for job in jobs:
        if stored := txn.get("waits", wait_key(job.id, key)):
            return answer_wait(txn, job, codec.decode(stored, Wait), given, now)
        if stored := txn.get("answers", wait_key(job.id, key)):
            earlier: Reply = codec.decode(stored, Reply)  # type: ignore[arg-type]
            return earlier
    return "unknown"


def answer_wait(txn: Transaction, job: Job, wait: Wait, given: Answer, now: float) -> Reply:
    """The caller saves the job."""
    if wait.kind == "timer":
        return "timer"
    if wait.due is not None and wait.due <= now:  # whether or not a supervisor was up to see it pass
        return "expired"
    _close(txn, wait, "approved" if given.approved else "rejected")
    if wait.login:
        release(txn, job, wait, refused=not given.approved)
    else:
        item = wait.item
        txn.delete("alarms", codec.alarm_key(item, NEVER if wait.due is None else wait.due))
        put_run(txn, item, replace(get_run(txn, item), answer=given))
        count_busy(txn, job, item, 1)
        enqueue(txn, replace(item, wait=None), 0)  # as an alarm, which is how a supervisor hears of it
    return "taken"


def _close(txn: Transaction, wait: Wait, how: Reply) -> None:
    key = wait_key(wait.item.job, wait.key)
    txn.delete("waits", key)
    if wait.kind == "approval":
        txn.put("answers", key, codec.encode(how))
