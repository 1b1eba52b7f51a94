"""A job's changes, and the badge that counts those that nobody has acknowledged."""

import struct
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from crawler.model.job import Job
from crawler.model.watch import Change
from crawler.store import codec
from crawler.store.codec import job_prefix
from crawler.store.jobs import announce_change, load_job, save_job
from crawler.store.tables import Store, Transaction

KEPT_ACKNOWLEDGED = 1000

_KEY = struct.Struct(">IQ")
_HIGHEST_ID = 2**63


class Ledger(Struct, kw_only=True):
    """A job's own row of the `watched` table."""

    basis: str = ""  # a digest of the settings that bear on what a page is read as
    since: int = 0  # the first cycle on that basis
    surveyed: int = 0  # the first to have ended on it
    last: int = 0  # the id of the latest change
    acknowledged: int = 0  # up to this id
    counted: int = 0  # into the history of cycles, up to this id


def load_ledger(txn: Transaction, job: Job) -> Ledger:
    stored = txn.get("watched", job_prefix(job))
    return codec.decode(stored, Ledger) if stored else Ledger()


def save_ledger(txn: Transaction, job: Job, ledger: Ledger) -> None:
    txn.put("watched", job_prefix(job), codec.encode(ledger))


def add_change(txn: Transaction, job: Job, change: Change) -> Change:
    """Gives it its id. The caller saves the job."""
    ledger = load_ledger(txn, job)
    ledger.last += 1
    job.badge += 1
    change = replace(change, id=ledger.last)
    txn.put("changes", _KEY.pack(job.id, change.id), codec.compress(codec.encode(change)))
    save_ledger(txn, job, ledger)
    return change


def read_changes(
    store: Store, job: Job, *, after: int, limit: int, unacknowledged: bool
) -> tuple[list[Change], Ledger]:
    """Oldest first, with the ledger as it stood at the same instant."""
    with store.read() as txn:
        ledger = load_ledger(txn, job)
        after = min(max(after, ledger.acknowledged if unacknowledged else 0), _HIGHEST_ID)
        rows = islice(txn.scan("changes", job_prefix(job), _KEY.pack(job.id, after + 1)), limit)
        return [codec.decode(codec.decompress(value), Change) for _, value in rows], ledger


def acknowledge(store: Store, job: Job, up_to: int | None) -> tuple[int, Job]:
    """How many changes that was, and the job as it now stands."""
    with store.write() as txn:
        job = load_job(txn, job.id)
        ledger = load_ledger(txn, job)
        count = (ledger.last if up_to is None else min(up_to, ledger.last)) - ledger.acknowledged
        if count <= 0:
            return 0, job
        for number in range(
            max(ledger.acknowledged - KEPT_ACKNOWLEDGED, 0), ledger.acknowledged + count - KEPT_ACKNOWLEDGED
        ):
            txn.delete("changes", _KEY.pack(job.id, number + 1))
        ledger.acknowledged += count
        job.badge -= count
        save_ledger(txn, job, ledger)
        save_job(txn, job)
        announce_change(txn)
    return count, job


def badge_faults(txn: Transaction, job: Job) -> Iterator[str]:
    ledger = load_ledger(txn, job)
    rows = txn.scan("changes", job_prefix(job), _KEY.pack(job.id, ledger.acknowledged + 1))
    ids = [_KEY.unpack(key)[1] for key, _ in rows]
    if job.badge != len(ids):
        yield f"badge is stored as {job.badge}, but counts as {len(ids)}"
    if ids != list(range(ledger.acknowledged + 1, ledger.last + 1)):
        yield "the ids of its unacknowledged changes do not run on to the latest"
