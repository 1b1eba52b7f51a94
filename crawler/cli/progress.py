"""Progress as log lines."""

from collections.abc import Mapping

import structlog
import trio

from crawler.model.job import Job
from crawler.model.pace import Pace

_LINE_SECONDS = 5.0


async def log_progress(jobs: Mapping[int, Job]) -> None:
    """A line for each job that has moved, so that a long wait writes nothing."""
    paces: dict[int, Pace] = {}
    told: dict[int, tuple[int, ...]] = {}
    while True:
        for job in jobs.values():
            pace = paces.setdefault(job.id, Pace())
            pace.note(job, trio.current_time())
            if told.get(job.id) != (counts := (job.cycle, job.ok, job.failed, job.skipped, job.pending, job.waiting)):
                told[job.id] = counts
                names = ("cycle", "ok", "failed", "skipped", "pending", "waiting")
                facts: dict[str, float] = dict(zip(names, counts, strict=True))
                if pace.rate and job.pending:
                    facts |= {"pages_a_second": round(pace.rate, 1), "seconds_left": round(job.pending / pace.rate)}
                structlog.get_logger().info("progress", job=job.name, **facts)
        await trio.sleep(_LINE_SECONDS)
