"""A run in the foreground: its signals, its progress and its closing summary."""

import shlex
import signal
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence

import trio

from crawler.children.spawn import dismiss_early
from crawler.cli.logs import style, tell
from crawler.cli.progress import log_progress
from crawler.cli.terminal import counted, short_path
from crawler.engine.supervisor import Supervisor
from crawler.model.job import Job
from crawler.model.url import without_password
from crawler.operations.crawl import open_crawl
from crawler.operations.handover import follow
from crawler.operations.status import status_of, troubles
from crawler.store import DEFAULT_STORE
from crawler.store.jobs import all_jobs
from crawler.store.lock import Lock
from crawler.store.tables import Store


def run_jobs(store: Store, lock: Lock | None, jobs: Sequence[Job], *, cluster: str | None = None) -> int:
    """With no `lock`, a service does the work, and this follows it. Returns the exit status."""
    began, began_at = {job.id: job for job in jobs}, time.monotonic()
    if lock:
        stopped_by = trio.run(until_signal, lambda: _supervise(store, lock, jobs, cluster))
        lock.announce([])
    else:
        tell("The service on this store has taken the work. Ctrl-C only stops following it.")
        dismiss_early()
        stopped_by = trio.run(until_signal, lambda: _follow(store, dict(began)))
    jobs = [job for job in all_jobs(store) if job.id in began]
    for job in jobs:
        pages = 0 if job.settings.schedule else job.settled - began[job.id].settled
        _summarise(store, job, time.monotonic() - began_at, pages=pages, served=not (lock or job.paused))
    if stopped_by or any((lock and job.settings.schedule) or not job.finished for job in jobs):
        return 128 + (stopped_by or signal.SIGINT)
    worked_on = [job for job in jobs if not began[job.id].finished] or jobs
    return 3 if any(job.failed for job in worked_on) else 0


async def until_signal(work: Callable[[], Awaitable[None]]) -> int | None:
    """Returns the signal that cut the work short, if one did."""
    stopped_by = None
    with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM) as signals:
        async with trio.open_nursery() as nursery:

            async def stop_on_signal() -> None:
                nonlocal stopped_by
                stopped_by = await anext(signals)
                nursery.cancel_scope.cancel()

            nursery.start_soon(stop_on_signal)
            await work()
            nursery.cancel_scope.cancel()
    return stopped_by


async def _supervise(store: Store, lock: Lock, jobs: Sequence[Job], cluster: str | None) -> None:
    async with open_crawl(store, lock, jobs, cluster=cluster) as supervisor, trio.open_nursery() as nursery:
        nursery.start_soon(_show, supervisor.jobs, supervisor)
        await supervisor.run()
        nursery.cancel_scope.cancel()


async def _follow(store: Store, jobs: dict[int, Job]) -> None:
    async with trio.open_nursery() as nursery:
        nursery.start_soon(_show, jobs, None)
        await follow(store, jobs)
        nursery.cancel_scope.cancel()


async def _show(jobs: Mapping[int, Job], supervisor: Supervisor | None) -> None:
    if style() == "live":
        from crawler.cli.display import display_progress  # rich is slow to import

        await display_progress(jobs, supervisor)
    else:
        await log_progress(jobs)


def _summarise(store: Store, job: Job, seconds: float, *, pages: int, served: bool) -> None:
    status = status_of(store, job)
    counts = [f"{status[name]:,} {name}" for name in ("ok", "failed", "skipped", "pending", "waiting") if status[name]]
    state = (
        "stopped" if not served and (status["state"] == "interrupted" or status["next_cycle_at"]) else status["state"]
    )
    pace = f" {counted(pages, 'page')} in {seconds:.1f} s." if pages > 0 else ""
    lines = [f"{job.name}: {state}, with {', '.join(counts)}.{pace}"]
    for trouble in troubles(store, job):
        entry = trouble.example
        example = f"{without_password(entry.url)}: {entry.error}"
        lines.append(
            f"  {trouble.count:,} {entry.outcome} ({entry.cause}){', such as' * (trouble.count > 1)} {example}"
        )
    if status["capped"]:
        lines.append("The page cap was reached, so some links were not followed. --max-pages raises it.")
    if job.trapped:
        lines.append(
            f"{counted(job.trapped, 'link')} looked like a calendar or an endless series, and stayed unfollowed."
        )
    if job.ok:
        lines.append(f"Files are in {short_path(job.settings.out)}")
    where = "" if store.path == DEFAULT_STORE else f" --store {shlex.quote(str(store.path))}"
    if status["next_cycle_at"]:
        lines.append(f"The next cycle is due at {status['next_cycle_at']}, and begins only while crawler is up.")
    if left := status["undelivered"]:
        why = f": {status['delivery_error']}" if status["delivery_error"] else ""
        lines.append(f"{counted(left, 'notification')} not delivered yet{why}.")
    if not served and (job.settings.schedule or not job.finished or left):
        lines.append(f"Carry on with: crawler resume {job.name}{where}")
    if job.finished and job.failed and not job.settings.schedule:
        lines.append(f"Try the failed pages again with: crawler retry {job.name}{where}")
    tell("\n".join(lines), **status)
