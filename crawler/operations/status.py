"""How jobs stand."""

from collections import Counter
from typing import Any, Literal

import msgspec
from msgspec import Struct

from crawler.model.errors import BadInput
from crawler.model.job import Job
from crawler.model.record import Entry, timestamp
from crawler.model.schedule import next_cycle_at
from crawler.store import outbox
from crawler.store.jobs import all_jobs, need_job
from crawler.store.lock import Holder, holder
from crawler.store.records import entries
from crawler.store.tables import Store

State = Literal["running", "paused", "interrupted", "waiting", "finished"]
_COUNTS = ("cycle", "cursor", "total", "ok", "failed", "skipped", "pending", "waiting", "badge")


def chosen_jobs(store: Store, name: str | None) -> list[Job]:
    return [job for job in all_jobs(store) if not job.settings.hidden] if name is None else [need_job(store, name)]


def one_job(store: Store, name: str | None) -> Job:
    """The name can be left out where there is only one job."""
    jobs = chosen_jobs(store, name)
    if len(jobs) != 1:
        names = ", ".join(job.name for job in jobs)
        raise BadInput(f"Name one of the jobs: {names}." if jobs else "There is no job. Begin with `crawler start`.")
    return jobs[0]


def is_running(store: Store, job: Job) -> bool:
    supervisor = holder(store.path)
    return supervisor is not None and job.id in supervisor.jobs


def _state(job: Job, supervisor: Holder | None) -> State:
    if job.finished and not job.settings.schedule:
        return "finished"
    if job.paused:
        return "paused"
    if not job.pending:
        return "waiting"
    return "running" if supervisor and job.id in supervisor.jobs else "interrupted"


def status_of(store: Store, job: Job) -> dict[str, Any]:
    boxes, supervisor = outbox.boxes(store, job).values(), holder(store.path)
    return {
        "job": job.name,
        "state": _state(job, supervisor),
        **{name: getattr(job, name) for name in _COUNTS},
        "last_cycle_at": job.last_cycle_at and timestamp(job.last_cycle_at),
        "next_cycle_at": (due := next_cycle_at(job)) and timestamp(due),
        "every": job.settings.schedule and job.settings.schedule.every,
        "undelivered": sum(box.undelivered for box in boxes),
        "given_up": sum(box.given_up for box in boxes),
        "delivery_error": next((box.error for box in boxes if box.error), None),
        "capped": job.cut is not None,
        "trapped": job.trapped,
        "workers": msgspec.to_builtins(supervisor.workers) if supervisor else None,
        "profile": job.settings.profile_name,
        "out": job.settings.out,
    }


class Trouble(Struct, frozen=True):
    """The pages of this cycle that failed, or were skipped, for one cause."""

    count: int
    example: Entry


def troubles(store: Store, job: Job) -> list[Trouble]:
    """Failures first, and the commonest first among them."""
    counts: Counter[str] = Counter()
    examples: dict[str, Entry] = {}
    for entry in entries(store, job) if job.failed or job.skipped else ():
        if entry.cause and entry.cycle == job.cycle:
            counts[entry.cause] += 1
            examples.setdefault(entry.cause, entry)
    found = [Trouble(count, examples[cause]) for cause, count in counts.most_common()]
    return sorted(found, key=lambda trouble: trouble.example.outcome)
