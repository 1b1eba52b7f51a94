"""Running jobs: a supervisor, its visitor, and the folders that its records go to."""

import contextlib
import ctypes
import functools
from collections.abc import AsyncIterator, Iterator, Sequence
from pathlib import Path

import structlog
import trio

from crawler.children.spawn import dismiss_early
from crawler.engine.supervisor import Supervisor
from crawler.export.folder import heal, write_page
from crawler.model.errors import BadInput, CannotGoOn, CrawlerError
from crawler.model.job import STEP_LANE, Item, Job
from crawler.model.record import Record
from crawler.model.url import hostname_of, without_password
from crawler.model.visit import Request
from crawler.model.worker import Worker
from crawler.net.client import open_client
from crawler.notify import send
from crawler.operations.lists import gather_list
from crawler.operations.submit import NO_CLUSTER
from crawler.operations.trial import load_trial_page
from crawler.store.flight import open_flight_log
from crawler.store.jobs import change_job
from crawler.store.lock import Lock
from crawler.store.queue import first_item
from crawler.store.tables import Store
from crawler.visitor.local import LocalVisitor, open_visitor

log = structlog.get_logger()

_REST_SECONDS = 30
_SHED_SECONDS = 1
_LIST_SECONDS = 1800


@contextlib.asynccontextmanager
async def open_crawl(
    store: Store,
    lock: Lock,
    jobs: Sequence[Job] | None,
    *,
    tabs: int | None = None,
    cluster: str | None = None,
    stays_up: bool = False,
) -> AsyncIterator[Supervisor]:
    """A supervisor for the caller to run. With None for `jobs` it takes on every job and lasts, and needs `tabs`.

    Visits go to `cluster`, or else to the cluster that the jobs name, or else to a browser on this machine.
    """

    @contextlib.contextmanager
    def writing_files(job: Job) -> Iterator[None]:
        """One job's folder must not take a service down, and all its other jobs with it."""
        try:
            yield
        except CannotGoOn as error:
            if jobs is not None:
                raise
            log.error("the job's files cannot be written, so it is paused", job=job.name, error=str(error))
            with contextlib.suppress(BadInput):  # it has been removed
                change_job(store, job, paused=True)

    async def publish(job: Job, record: Record) -> None:
        if job.settings.out:
            with writing_files(job):
                await _publish(job, record)

    async def heal_folder(job: Job) -> None:
        if job.settings.out:
            with writing_files(job):
                await trio.to_thread.run_sync(heal, store, job, trio.from_thread.check_cancelled)

    def hear_of_workers(workers: list[Worker]) -> None:
        supervisor.hear_of_workers(workers)
        lock.announce_workers(workers)

    cluster = _cluster_of(jobs or (), cluster)
    lock.announce(job.id for job in jobs or ())
    async with contextlib.AsyncExitStack() as stack:
        flight_log = stack.enter_context(open_flight_log(store.path))
        client = await stack.enter_async_context(open_client())
        supervise = functools.partial(
            Supervisor, store, jobs, flight_log=flight_log, publish=publish, heal=heal_folder, reread=_reread,
            send=functools.partial(send, client), tabs=tabs, announce=lock.announce, stays_up=stays_up,
        )  # fmt: skip
        if cluster:
            from crawler.cluster.visitor import open_cluster  # its client is slow to import

            await trio.to_thread.run_sync(dismiss_early)
            opening = open_cluster(cluster, on_workers=hear_of_workers, in_flight=bool(flight_log.read()))
            fleet = await stack.enter_async_context(opening)
            supervisor = supervise(visitor=fleet, acknowledge=fleet.committed)
            hear_of_workers([])
        else:
            visitor = await stack.enter_async_context(open_visitor(client))
            supervisor = supervise(visitor=visitor, trial=functools.partial(load_trial_page, visitor))
        async with trio.open_nursery() as nursery:
            if not cluster:
                heads = (first_item(store, job, from_lane=STEP_LANE + 1, skip=()) for job in jobs or ())
                nursery.start_soon(_warm, visitor, supervisor, next(filter(None, heads), None))
                nursery.start_soon(_rest_readers, visitor, supervisor)
            nursery.start_soon(_shed_memory, store)
            yield supervisor
            nursery.cancel_scope.cancel()


def _cluster_of(jobs: Sequence[Job], given: str | None) -> str | None:
    if given is not None:
        return None if given == NO_CLUSTER else given
    stored = {job.settings.cluster for job in jobs if job.settings.schedule or not job.finished}
    if len(stored) > 1:
        raise BadInput("These jobs do not all use the same cluster. Name one job, or give --cluster for all of them.")
    return next(iter(stored), None)


async def _warm(visitor: LocalVisitor, supervisor: Supervisor, item: Item | None) -> None:
    """Tabs open while robots.txt is being fetched."""
    if item:
        job = supervisor.jobs[item.job]
        profile = job.settings.profile.for_host(hostname_of(item.url))
        await visitor.warm(Request(url=item.url, listed=item.url, profile=profile), min(supervisor.tabs, job.pending))
    await trio.to_thread.run_sync(dismiss_early)


async def _rest_readers(visitor: LocalVisitor, supervisor: Supervisor) -> None:
    """Readers would otherwise hold their memory from one cycle to the next."""
    while True:
        await trio.sleep(_REST_SECONDS)
        if not any(job.pending for job in supervisor.frontier.jobs.values()):
            await visitor.readers.close()


async def _shed_memory(store: Store) -> None:
    """Unless it is asked, glibc keeps freed memory that lies below any still in use, as a large import's does."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
    while True:
        await trio.sleep(_SHED_SECONDS)
        store.shed()
        if trim:
            trim(ctypes.c_size_t(0))


async def _reread(job: Job) -> Sequence[str] | None:
    if not job.origins:
        return None
    read = functools.partial(gather_list, job.origins, job.settings.profile, allow_private=job.settings.allow_private)
    try:
        with trio.fail_after(_LIST_SECONDS):
            found = await trio.to_thread.run_sync(read, abandon_on_cancel=True)
    except (CrawlerError, trio.TooSlowError) as error:
        cause = str(error) or f"it took more than {_LIST_SECONDS} s"
        log.warning("the list could not be read again, so this cycle has the last one", job=job.name, error=cause)
        return None
    if found.unusable:
        log.warning(
            "the list has unusable lines", job=job.name, count=len(found.unusable), first=str(found.unusable[0])
        )
    return found.urls


async def _publish(job: Job, record: Record) -> None:
    entry = record.entry
    if entry.outcome == "ok":
        write = functools.partial(write_page, Path(job.settings.out), record)
        await trio.to_thread.run_sync(write) if record.attachments else write()  # one file costs less than a thread
        log.debug("ok", url=without_password(entry.url))
    else:
        tell = log.warning if entry.outcome == "failed" else log.info
        tell(entry.outcome, url=without_password(entry.url), cause=str(entry.cause), error=entry.error)
