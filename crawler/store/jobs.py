"""The rows of jobs: finding, changing and removing them."""

from crawler.model.errors import BadInput
from crawler.model.job import Job, Settings
from crawler.store import codec
from crawler.store.codec import job_prefix
from crawler.store.tables import TABLES, Store, Transaction

_SHARED_TABLES = ("meta", "hosts")  # the keys of all others begin with a job's id


def all_jobs(store: Store) -> list[Job]:
    with store.read() as txn:
        return jobs_in(txn)


def jobs_in(txn: Transaction) -> list[Job]:
    return [codec.decode(value, Job) for _, value in txn.scan("jobs")]


def find_by_name(txn: Transaction, name: str) -> Job | None:
    """Names that differ only in case are one name, as they would be one folder on some file systems."""
    return next((job for job in jobs_in(txn) if job.name.casefold() == name.casefold()), None)


def find_by_id(txn: Transaction, job_id: int) -> Job | None:
    value = txn.get("jobs", codec.NUMBER.pack(job_id))
    return codec.decode(value, Job) if value else None


def find_job(store: Store, name: str) -> Job | None:
    with store.read() as txn:
        return find_by_name(txn, name)


def current_job(store: Store, job_id: int) -> Job | None:
    with store.read() as txn:
        return find_by_id(txn, job_id)


def need_job(store: Store, name: str) -> Job:
    if (job := find_job(store, name)) is None:
        names = ", ".join(job.name for job in all_jobs(store) if not job.settings.hidden)
        known = f"Its jobs: {names}." if names else "It has none."
        raise BadInput(f'{store.path}: there is no job "{name}". {known}')
    return job


def load_job(txn: Transaction, job_id: int) -> Job:
    if (job := find_by_id(txn, job_id)) is None:
        raise BadInput("The job has just been removed.")
    return job


def save_job(txn: Transaction, job: Job) -> None:
    txn.put("jobs", job_prefix(job), codec.encode(job))


def announce_change(txn: Transaction) -> None:
    """Have a supervisor read the jobs again. Every write that is not its own calls this."""
    txn.put("meta", b"revision", b"%d" % (int(txn.get("meta", b"revision") or 0) + 1))


def revision(store: Store) -> int:
    with store.read() as txn:
        return int(txn.get("meta", b"revision") or 0)


def change_job(store: Store, job: Job, *, paused: bool, settings: Settings | None = None) -> Job:
    with store.write() as txn:
        job = load_job(txn, job.id)
        if (paused, settings or job.settings) != (job.paused, job.settings):
            job.paused, job.settings = paused, settings or job.settings
            job.layout += 1
            save_job(txn, job)
            announce_change(txn)
    return job


def remove_job(store: Store, job: Job) -> None:
    with store.write() as txn:
        for table in TABLES:
            if table not in _SHARED_TABLES:
                txn.clear(table, job_prefix(job))
        announce_change(txn)
