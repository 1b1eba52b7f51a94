"""Following a cycle through the store, which serves alike for what an earlier run, this one or a service commits."""

from collections.abc import Generator
from pathlib import Path

from crawler.api.run import Run, log
from crawler.api.stores import shared_store
from crawler.api.values import Record
from crawler.model.errors import CannotGoOn
from crawler.model.job import Job
from crawler.store.jobs import current_job
from crawler.store.records import find_record, values
from crawler.store.tables import Store


def settled_records(run: Run, path: Path) -> Generator[Record | None, None, None]:
    """Each item's record, in list order. It never blocks: None says to ask again shortly."""
    while not (run.begun or run.ended.is_set()):
        yield None
    if run.begun:
        with shared_store(path) as store:
            yield from _in_order(run, store, run.begun.job)
    while not run.ended.is_set():  # the last files and notifications follow the last commit
        yield None
    if run.error:
        raise run.error


def _in_order(run: Run, store: Store, job: Job) -> Generator[Record | None, None, None]:
    cycle, taken, url, told = job.cycle, 0, None, False
    order = values(store, "order", job, bytes.decode)  # read only as far as the job's total, which links add to
    while not run.stopping:
        has_ended = run.ended.is_set()  # before the store is read, so that no last commit is missed
        job = _still(store, job)
        if url is None and taken < job.total:
            url, taken = next(order, None), taken + 1
        if url and (record := find_record(store, job, url)) and record.entry.cycle >= cycle:
            url = None
            yield Record.from_dict(record.public())
        elif url is None and (job.finished or job.cycle > cycle):
            return
        elif has_ended:
            cause = "been paused" if job.paused else "stopped"
            raise run.error or CannotGoOn(f'The job "{job.name}" has {cause}. Make the same call again to carry on.')
        else:
            if job.waiting and not job.pending and not told:
                told = True
                log.warning("%s: waiting for approvals or timers. See `crawler waits`.", job.name)
            yield None


def _still(store: Store, before: Job) -> Job:
    """The job as it stands, if its items still have the places that they had."""
    if (job := current_job(store, before.id)) is None:
        raise CannotGoOn(f'The job "{before.name}" has been removed.')
    follows_links = job.settings.following.depth or before.settings.following.depth
    if job.walk != before.walk and (job.digest != before.digest or follows_links):
        raise CannotGoOn(
            f'The job "{job.name}" was started again by another caller during this loop, so its list may differ. '
            "Read it with crawler.records()."
        )
    return job
