"""Steering the jobs of a lasting supervisor. Each change is on disk when its function returns."""

import time

import trio

from crawler.export.folder import remove_files
from crawler.model.failure import Cause
from crawler.model.job import Job
from crawler.operations.lists import gather_list
from crawler.operations.refusals import Conflict
from crawler.operations.service import Service
from crawler.operations.status import is_running
from crawler.store.cycles import next_cycle, retry_failed
from crawler.store.jobs import change_job, remove_job

_LETTING_GO_SECONDS = 60.0


async def set_paused(service: Service, job: Job, *, paused: bool) -> Job:
    """Pages that are loading are still recorded."""
    return await service.write(lambda: change_job(service.store, job, paused=paused))


async def retry(service: Service, job: Job, cause: Cause | None = None) -> Job:
    await service.write(lambda: retry_failed(service.store, job, time.time(), cause))
    return await set_paused(service, job, paused=False)


async def run_now(service: Service, job: Job) -> Job:
    """Begin the next cycle, with the list read again if it came from files or sitemaps."""
    if not job.finished:
        raise Conflict(f'The job "{job.name}" has not finished its cycle. Let it finish, or resume it.')
    settings, urls = job.settings, None
    if origins := job.origins:
        found = await service.parse(
            lambda: gather_list(origins, settings.profile, allow_private=settings.allow_private)
        )
        urls = found.urls
    unpaused = await set_paused(service, job, paused=False)
    if unpaused.cycle == job.cycle:
        await service.write(lambda: next_cycle(service.store, unpaused, urls, time.time()))
    return service.job(job.name)


async def remove(service: Service, job: Job, *, files: bool) -> None:
    if files:
        job = await set_paused(service, job, paused=True)
        # A page that is loading would write its file after the others had gone.
        with trio.move_on_after(_LETTING_GO_SECONDS) as waiting:
            while _is_at_work(service, job):
                await service.moved()
        if waiting.cancelled_caught:
            raise Conflict(f'The job "{job.name}" is now paused, but a page of it is still loading. Try again later.')
        await service.read(lambda store: remove_files(store, job))
    await service.write(lambda: remove_job(service.store, job))


def _is_at_work(service: Service, job: Job) -> bool:
    supervisor = service.supervisor
    return job.id in supervisor.at_work if supervisor else is_running(service.store, job)
