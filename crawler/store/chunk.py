"""The chunk transaction: the one place where results are recorded."""

from msgspec import Struct

from crawler.model.job import HostState, Item, Job
from crawler.model.record import Record
from crawler.store import codec
from crawler.store.jobs import enqueue, load_job, save_job
from crawler.store.tables import Store, Transaction

CHUNK_SIZE = 8


class Settled(Struct, frozen=True):
    item: Item
    record: Record


class Deferred(Struct, frozen=True):
    """`item` is to be tried again as `then`: at `due`, or at its next turn if that is None."""

    item: Item
    then: Item
    due: float | None


class Chunk(Struct, frozen=True, kw_only=True):
    settled: list[Settled] = []
    deferred: list[Deferred] = []
    hosts: dict[str, HostState] = {}


class Committed(Struct, frozen=True):
    jobs: dict[int, Job]  # those that the chunk touched, as they now stand
    settled: list[Settled]  # less any that were stale


def commit(store: Store, chunk: Chunk, now: float) -> Committed:
    with store.write() as txn:
        ids = {settled.item.job for settled in chunk.settled} | {deferred.item.job for deferred in chunk.deferred}
        jobs = {job_id: load_job(txn, job_id) for job_id in ids}
        accepted = [settled for settled in chunk.settled if _claim(txn, jobs[settled.item.job], settled.item)]
        for settled in accepted:
            job = jobs[settled.item.job]
            _record(txn, job, settled.record)
            job.pending -= 1
            job.count(settled.record.entry.outcome, 1)
            job.move_cursor(now)
        for deferred in chunk.deferred:
            if _claim(txn, jobs[deferred.item.job], deferred.item):
                enqueue(txn, deferred.then, deferred.due)
        for name, state in chunk.hosts.items():
            txn.put("hosts", codec.digest(name), codec.encode(state))
        for job in jobs.values():
            save_job(txn, job)
    return Committed(jobs, accepted)


def _claim(txn: Transaction, job: Job, item: Item) -> bool:
    """Take `item` off the to-do table. If it is not there just as it was handed out, its result is stale."""
    key = codec.todo_key(item)
    return item.cycle == job.cycle and txn.get("todo", key) == codec.todo_value(item) and txn.delete("todo", key)


def _record(txn: Transaction, job: Job, record: Record) -> None:
    key, entry = codec.url_key(job, record.entry.url), codec.encode(record.entry)
    txn.put("results", key, entry)
    if record.entry.outcome == "ok":
        txn.put("cache", key, entry)
        txn.clear("bodies", key)
        txn.put("bodies", key, codec.compress(codec.encode(record.content)))
        for suffix, data in record.attachments.items():
            txn.put("bodies", key + suffix.encode(), codec.compress(data))
