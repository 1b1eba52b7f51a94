"""Running jobs: a supervisor, its visitor, and the folders that its records go to."""

import contextlib
import time
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

import structlog
import trio

from crawler.children.spawn import dismiss_early
from crawler.engine.supervisor import Supervisor
from crawler.export.folder import heal, write_page
from crawler.model.job import STEP_LANE, Item, Job
from crawler.model.profile import Profile
from crawler.model.record import Record
from crawler.model.url import hostname_of, without_password
from crawler.model.visit import Progress, Request
from crawler.net.client import open_client
from crawler.store.flight import open_flight_log
from crawler.store.lock import Lock
from crawler.store.queue import first_item
from crawler.store.tables import Store
from crawler.visitor.local import LocalVisitor, open_visitor

log = structlog.get_logger()


@contextlib.asynccontextmanager
async def open_crawl(store: Store, lock: Lock, jobs: Sequence[Job]) -> AsyncIterator[Supervisor]:
    """A supervisor for the caller to run. The jobs' folders are healed meanwhile, and are whole when this ends."""
    lock.announce(job.id for job in jobs)
    with open_flight_log(store.path) as flight_log:
        async with open_client() as client, open_visitor(client) as visitor, trio.open_nursery() as nursery:
            supervisor = Supervisor(
                store, jobs, visitor=visitor, flight_log=flight_log, publish=_publish, announce=lock.announce
            )
            upcoming = (item for job in jobs if (item := first_item(store, job, from_lane=STEP_LANE + 1, skip=())))
            nursery.start_soon(_warm, visitor, supervisor, next(upcoming, None))
            for job in jobs:
                nursery.start_soon(trio.to_thread.run_sync, heal, store, job, trio.from_thread.check_cancelled)
            yield supervisor


async def _warm(visitor: LocalVisitor, supervisor: Supervisor, item: Item | None) -> None:
    """Tabs open while robots.txt is being fetched."""
    if item:
        job = supervisor.jobs[item.job]
        profile = job.settings.profile.for_host(hostname_of(item.url))
        await visitor.warm(Request(url=item.url, listed=item.url, profile=profile), min(supervisor.tabs, job.pending))
    await trio.to_thread.run_sync(dismiss_early)


async def _publish(job: Job, record: Record) -> None:
    entry = record.entry
    if entry.outcome == "ok":
        await trio.to_thread.run_sync(write_page, Path(job.settings.out), record)
        log.debug("ok", url=without_password(entry.url))
    else:
        tell = log.warning if entry.outcome == "failed" else log.info
        tell(entry.outcome, url=without_password(entry.url), cause=str(entry.cause), error=entry.error)


async def get_page(url: str, profile: Profile, *, timeout: float) -> Record:
    """One visit, with no store."""
    profile = profile.for_host(hostname_of(url))
    request = Request(url=url, listed=url, profile=profile, fields=profile.fields, timeout=timeout)
    async with open_client() as client, open_visitor(client) as visitor:
        result = await visitor.visit(request, Progress())
    return Record.of(url, result, cycle=1, now=time.time())
