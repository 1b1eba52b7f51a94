"""Pausing, removing and backing up."""

import shutil
import tempfile
import time
from pathlib import Path

from crawler.export.folder import remove_files
from crawler.model.errors import BadInput, translating_disk_errors
from crawler.model.job import Job
from crawler.operations.status import is_running
from crawler.store.jobs import change_job, remove_job
from crawler.store.tables import Store

_PAUSING_SECONDS = 60.0


def pause(store: Store, job: Job) -> bool:
    """Blocks until a supervisor that is running the job has let go of it. False if it has not within a minute."""
    change_job(store, job, paused=True)
    deadline = time.monotonic() + _PAUSING_SECONDS
    while is_running(store, job):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def remove(store: Store, job: Job, *, files: bool) -> None:
    """A job that is only waiting, for its next cycle or for anything else, is paused first."""
    if is_running(store, job) and (job.pending or not pause(store, job)):
        raise BadInput(f'The job "{job.name}" is running. Stop it first with `crawler pause {job.name}`.')
    if files:
        remove_files(store, job)
    remove_job(store, job)


def back_up(store: Store, target: Path) -> None:
    """The copy takes its name only once it is whole, so one that was cut short is never mistaken for a backup."""
    with translating_disk_errors(target):
        if target.exists() and (not target.is_dir() or any(target.iterdir())):
            raise BadInput(f"{target}: this already exists. Name a new or empty folder for the backup.")
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = Path(tempfile.mkdtemp(prefix=f".{target.name}.", suffix=".partial", dir=target.parent))
        try:
            store.copy_to(partial)
            partial.replace(target)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
