"""The bounded past of a job: each item's versions, and the cycles that have ended."""

from crawler.model.job import Job
from crawler.model.watch import Cycle, Version
from crawler.store import codec
from crawler.store.codec import NUMBER, PAIR, job_prefix, url_key
from crawler.store.tables import Store, Transaction

KEPT_CYCLES = 100
KEPT_VERSIONS = 500
KEPT_BYTES = 256 * 2**10  # of one item's versions, compressed. Its latest two stay whatever their size


def has_versions(txn: Transaction, key: bytes) -> bool:
    return next(txn.scan("versions", key), None) is not None


def add_version(txn: Transaction, key: bytes, version: Version) -> None:
    rows = [(row, len(value)) for row, value in txn.scan("versions", key)]
    number = NUMBER.unpack(rows[-1][0][len(key) :])[0] + 1 if rows else 0
    value = codec.compress(codec.encode(version))
    txn.put("versions", key + NUMBER.pack(number), value)
    count, size = len(rows) + 1, sum(length for _, length in rows) + len(value)
    for row, length in rows[:-1]:
        if count <= KEPT_VERSIONS and size <= KEPT_BYTES:
            break
        txn.delete("versions", row)
        count, size = count - 1, size - length


def read_versions(store: Store, job: Job, url: str) -> list[Version]:
    """Oldest first."""
    with store.read() as txn:
        return [codec.decode(codec.decompress(value), Version) for _, value in txn.scan("versions", url_key(job, url))]


def find_cycle(txn: Transaction, job: Job) -> Cycle | None:
    stored = txn.get("cycles", PAIR.pack(job.id, job.cycle))
    return codec.decode(stored, Cycle) if stored else None


def put_cycle(txn: Transaction, job: Job, cycle: Cycle) -> None:
    txn.put("cycles", PAIR.pack(job.id, cycle.cycle), codec.encode(cycle))
    for key in [key for key, _ in txn.scan("cycles", job_prefix(job))][:-KEPT_CYCLES]:
        txn.delete("cycles", key)


def read_cycles(store: Store, job: Job) -> list[Cycle]:
    """Oldest first."""
    with store.read() as txn:
        return [codec.decode(value, Cycle) for _, value in txn.scan("cycles", job_prefix(job))]
