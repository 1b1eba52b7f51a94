"""Rows of the to-do table and the alarms, and the lanes that they stand in."""

from crawler.model.job import STEP_LANE, Item, Job
from crawler.model.url import host_of
from crawler.store import codec
from crawler.store.codec import NUMBER
from crawler.store.tables import Table, Transaction

QUEUES: tuple[Table, ...] = ("todo", "alarms")


def enqueue(txn: Transaction, item: Item, due: float | None) -> None:
    if due is None:
        txn.put("todo", codec.todo_key(item), codec.todo_value(item))
    else:
        txn.put("alarms", codec.alarm_key(item, due), codec.todo_value(item))


def is_current(txn: Transaction, job: Job, item: Item) -> bool:
    """If `item` is not on the to-do table just as it was handed out, its result is stale."""
    return item.cycle == job.cycle and txn.get("todo", codec.todo_key(item)) == codec.todo_value(item)


def claim(txn: Transaction, job: Job, item: Item) -> bool:
    return is_current(txn, job, item) and txn.delete("todo", codec.todo_key(item))


def lane_of(txn: Transaction, job: Job, host: str) -> int:
    """Lanes are numbered as their hosts are first met. The caller saves the job."""
    key = codec.url_key(job, host)
    if stored := txn.get("lanes", key):
        lane: int = NUMBER.unpack(stored)[0]
        return lane
    job.lanes += 1
    txn.put("lanes", key, NUMBER.pack(job.lanes))
    return job.lanes


def fresh_item(txn: Transaction, job: Job, position: int, url: str, level: int = 0) -> Item:
    """An item as its cycle begins. It needs no checkpoint until its workflow has taken a step."""
    lane = lane_of(txn, job, host_of(url)) if job.settings.profile.opens_with_visit else STEP_LANE
    return Item(job=job.id, cycle=job.cycle, lane=lane, position=position, url=url, level=level)
