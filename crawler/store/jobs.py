"""Jobs in the store: importing a list, beginning a cycle, retrying, pausing and removing."""

from collections.abc import Iterable, Sequence

import orjson

from crawler.model.errors import BadInput
from crawler.model.job import Item, Job, Settings
from crawler.model.record import Entry
from crawler.model.url import host_of
from crawler.store import codec
from crawler.store.codec import PAIR, TODO_KEY, job_prefix, url_key
from crawler.store.tables import Store, Table, Transaction

_JOB_TABLES: tuple[Table, ...] = ("order", "todo", "alarms", "results", "cache", "bodies", "leftovers", "jobs")


def all_jobs(store: Store) -> list[Job]:
    with store.read() as txn:
        return _all(txn)


def find_job(store: Store, name: str) -> Job | None:
    """Names that differ only in case are one name, as they would be one folder on some file systems."""
    return next((job for job in all_jobs(store) if job.name.casefold() == name.casefold()), None)


def need_job(store: Store, name: str) -> Job:
    if (job := find_job(store, name)) is None:
        names = ", ".join(job.name for job in all_jobs(store))
        raise BadInput(
            f'{store.path}: there is no job "{name}". ' + (f"Its jobs: {names}." if names else "It has none.")
        )
    return job


def load_job(txn: Transaction, job_id: int) -> Job:
    if (value := txn.get("jobs", codec.NUMBER.pack(job_id))) is None:
        raise BadInput("The job has just been removed.")
    return codec.decode(value, Job)


def save_job(txn: Transaction, job: Job) -> None:
    txn.put("jobs", job_prefix(job), codec.encode(job))


def import_list(store: Store, *, name: str, source: str, urls: Sequence[str], settings: Settings, now: float) -> Job:
    """Create the job, carry on its cycle with the list as it now is, or begin its next cycle. `urls` has no repeats."""
    digest = codec.digest("\n".join(urls)).hex()
    with store.write() as txn:
        job = next((job for job in _all(txn) if job.name.casefold() == name.casefold()), None)
        if job is None:
            job = Job(id=int(txn.get("meta", b"last_job") or 0) + 1, name=name, source=source, settings=settings)
            txn.put("meta", b"last_job", b"%d" % job.id)
            _replace_list(txn, job, urls)
            _queue(txn, job, urls, unsettled=None)
        elif job.finished:
            job.cycle += 1
            if digest != job.digest:
                _replace_list(txn, job, urls)
            _queue(txn, job, urls, unsettled=None)
        elif digest != job.digest:
            _replace_list(txn, job, urls)
            _queue(txn, job, urls, unsettled=_unsettled(txn, job))
        job.source, job.settings, job.digest, job.paused = source, settings, digest, False
        job.move_cursor(now)
        save_job(txn, job)
    return job


def retry_failed(store: Store, job: Job, now: float) -> int:
    """Put this cycle's failed items back on the to-do table, and say how many there were."""
    with store.write() as txn:
        job = load_job(txn, job.id)
        if failed := job.failed:
            urls = [url.decode() for _, url in txn.scan("order", job_prefix(job))]
            _queue(txn, job, urls, unsettled=_unsettled(txn, job), again="failed")
            job.move_cursor(now)
            save_job(txn, job)
    return failed


def change_job(store: Store, job: Job, *, paused: bool, settings: Settings | None = None) -> Job:
    with store.write() as txn:
        job = load_job(txn, job.id)
        if (paused, settings or job.settings) != (job.paused, job.settings):
            job.paused, job.settings = paused, settings or job.settings
            save_job(txn, job)
    return job


def remove_job(store: Store, job: Job) -> None:
    with store.write() as txn:
        for table in _JOB_TABLES:
            txn.clear(table, job_prefix(job))


def _all(txn: Transaction) -> list[Job]:
    return [codec.decode(value, Job) for _, value in txn.scan("jobs")]


def _replace_list(txn: Transaction, job: Job, urls: Sequence[str]) -> None:
    if job.total:
        kept = set(urls)
        _forget(
            txn, job, [url for _, value in txn.scan("order", job_prefix(job)) if (url := value.decode()) not in kept]
        )
        txn.clear("order", job_prefix(job))
    txn.put_all("order", ((PAIR.pack(job.id, position), url.encode()) for position, url in enumerate(urls)))
    job.total = len(urls)


def _forget(txn: Transaction, job: Job, urls: Iterable[str]) -> None:
    for url in urls:
        key = url_key(job, url)
        txn.delete("results", key)
        txn.clear("bodies", key)
        if txn.delete("cache", key):
            txn.put("leftovers", key, url.encode())  # its files go next, whether or not we live that long


def _unsettled(txn: Transaction, job: Job) -> dict[str, tuple[Item, float | None]]:
    """Each item that the cycle has not settled, with the time of its alarm if it has one."""
    found: dict[str, tuple[Item, float | None]] = {}
    for key, value in txn.scan("todo", job_prefix(job)):
        item = codec.read_item(job, key, value)
        found[item.url] = item, None
    for key, value in txn.scan("alarms", job_prefix(job)):
        item = codec.read_item(job, key, value)
        found[item.url] = item, codec.alarm_due(key)
    return found


def _queue(
    txn: Transaction,
    job: Job,
    urls: Sequence[str],
    *,
    unsettled: dict[str, tuple[Item, float | None]] | None,
    again: str | None = None,
) -> None:
    """Lay out the to-do table, the alarms and the counts afresh for `urls`.

    `unsettled` is None at the start of a cycle. Otherwise items keep their result, unless its outcome is `again`,
    or their attempts and alarm. They are matched by URL, so no edit of the list can skip or repeat one.
    """
    txn.clear("todo", job_prefix(job))
    txn.clear("alarms", job_prefix(job))
    job.ok = job.failed = job.skipped = 0
    lanes: dict[str, int] = {}
    rows = []
    for position, url in enumerate(urls):
        lane = lanes.setdefault(host_of(url), len(lanes))
        if unsettled is not None:
            if url in unsettled:
                old, due = unsettled[url]
                item = Item(
                    job=job.id, cycle=job.cycle, lane=lane, position=position, url=url,
                    attempts=old.attempts, strikes=old.strikes,
                )  # fmt: skip
                enqueue(txn, item, due)
                continue
            if stored := txn.get("results", url_key(job, url)):
                entry = codec.decode(stored, Entry)
                if entry.cycle == job.cycle and entry.outcome != again:
                    job.count(entry.outcome, 1)
                    continue
        rows.append((TODO_KEY.pack(job.id, lane, 0, position), orjson.dumps((url, 0, 0))))
    rows.sort()
    txn.put_all("todo", rows)
    job.pending = job.total - job.settled


def enqueue(txn: Transaction, item: Item, due: float | None) -> None:
    if due is None:
        txn.put("todo", codec.todo_key(item), codec.todo_value(item))
    else:
        txn.put("alarms", codec.alarm_key(item, due), codec.todo_value(item))
