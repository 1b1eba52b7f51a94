"""Who runs a job: this process, or the service that is already up on the store."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import trio

from crawler.model.errors import CannotGoOn
from crawler.model.job import Job
from crawler.operations.status import is_running
from crawler.store.jobs import current_job
from crawler.store.lock import Lock, hold_lock, holder
from crawler.store.tables import Store

_LOOK_SECONDS = 0.1
_RESTART_SECONDS = 30.0


def is_served(path: Path) -> bool:
    return (supervisor := holder(path)) is not None and supervisor.serves


@contextlib.contextmanager
def supervision(path: Path) -> Iterator[Lock | None]:
    """The store's lock, or None if a service has it, which runs whatever is written to the store."""
    with contextlib.nullcontext() if is_served(path) else hold_lock(path) as lock:
        yield lock


async def follow(store: Store, jobs: dict[int, Job]) -> None:
    """Keep `jobs` up to date until the service has finished each one's cycle, or it is paused or removed."""
    served_at = trio.current_time()
    while True:
        await trio.sleep(_LOOK_SECONDS)
        for job_id in list(jobs):
            if job := current_job(store, job_id):
                jobs[job_id] = job
            else:
                del jobs[job_id]
        if all(_at_rest(store, job) for job in jobs.values()):
            return
        if is_served(store.path):
            served_at = trio.current_time()
        elif trio.current_time() > served_at + _RESTART_SECONDS:
            raise CannotGoOn(
                "The service has stopped. The job is safe: start the service again, or run `crawler resume`."
            )


def _at_rest(store: Store, job: Job) -> bool:
    """A supervisor lets go of a job once its files are written, unless it has a schedule to keep."""
    return (job.finished or job.paused) and (job.settings.schedule is not None or not is_running(store, job))
