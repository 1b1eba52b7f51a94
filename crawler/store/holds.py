"""Holding a host's items behind one approval, while the login that they need has lapsed."""

from msgspec.structs import replace

from crawler.model.job import NEVER, Item, Job, Wait
from crawler.model.url import host_of, origin_of
from crawler.store import codec
from crawler.store.codec import PAIR
from crawler.store.runs import count_busy, get_run, new_key, put_wait
from crawler.store.tables import Transaction
from crawler.store.todo import enqueue


def hold(txn: Transaction, job: Job, item: Item, login: str) -> Wait | None:
    """Hold `item`, which has just been claimed, and the rest of its lane. Returns the approval if it is a new one."""
    lane, wait = PAIR.pack(job.id, item.lane), None
    if not (key := txn.get("holds", lane)):
        txn.put("holds", lane, key := new_key().encode())
        ask = (
            f'The login "{login}" has lapsed on {host_of(item.url)}. Sign in again with `crawler login {login} '
            f"{origin_of(item.url)}`, and its pages go on. Approve to try them as it is, or reject to fail them."
        )
        put_wait(txn, wait := Wait(replace(item, wait=key.decode()), "approval", ask=ask, login=login))
    others = []
    for row in list(txn.scan("todo", lane)):
        other = codec.read_item(job, *row)
        # To hold a visit that is under way throws its result away, and this kind cannot be made again.
        if not (other.turn and get_run(txn, other).begun):
            txn.delete("todo", row[0])
            others.append(other)
    for held in (item, *others):
        enqueue(txn, replace(held, wait=key.decode()), NEVER)
        count_busy(txn, job, held, -1)
    job.layout += 1
    return wait


def release(txn: Transaction, job: Job, wait: Wait, *, refused: bool) -> None:
    lane = PAIR.pack(job.id, wait.item.lane)
    prefix = codec.alarm_prefix(job.id, NEVER) + lane
    held = [codec.read_item(job, *row) for row in txn.scan("alarms", prefix)]
    txn.clear("alarms", prefix)
    txn.delete("holds", lane)
    for item in held:
        enqueue(txn, replace(item, wait=None, refused=refused), None)
        count_busy(txn, job, item, 1)
    job.layout += 1
