"""What has changed: a job's changes, an item's versions and the history of cycles, as JSON values."""

from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import asdict

from crawler.model.errors import BadInput
from crawler.model.job import Job
from crawler.model.record import timestamp
from crawler.model.url import without_password
from crawler.model.watch import Change
from crawler.operations.records import listings
from crawler.store import changes, versions
from crawler.store.history import version_of
from crawler.store.records import find_record
from crawler.store.tables import Store
from crawler.watch.views import View

LARGEST_PAGE = 1000


def page_of_changes(
    store: Store, job: Job, *, after: int = 0, limit: int = 100, everything: bool = False
) -> dict[str, Any]:
    """The unacknowledged changes with ids above `after`, oldest first. `everything` brings the others that are kept.

    `next` is the `after` of the next page, or null at the end.
    """
    if not 1 <= limit <= LARGEST_PAGE:
        raise BadInput(f"A limit of {limit} is out of range. Give one from 1 to {LARGEST_PAGE:,}.")
    found, ledger = changes.read_changes(store, job, after=after, limit=limit, unacknowledged=not everything)
    return {
        "changes": [_public(job, change, acknowledged=change.id <= ledger.acknowledged) for change in found],
        "next": found[-1].id if found and found[-1].id < ledger.last else None,
        "latest": ledger.last,
        "badge": ledger.last - ledger.acknowledged,
    }


def changes_of(store: Store, jobs: Sequence[Job], *, everything: bool = False) -> Iterator[dict[str, Any]]:
    """Job by job, a page in memory at a time."""
    for job in jobs:
        after: int | None = 0
        while after is not None:
            page = page_of_changes(store, job, after=after, everything=everything)
            yield from page["changes"]
            after = page["next"]


def acknowledge(store: Store, job: Job, *, up_to: int | None = None) -> dict[str, Any]:
    """With the id of the last change that was shown, one that has come since stays on the badge."""
    count, job = changes.acknowledge(store, job, up_to)
    return {"job": job.name, "acknowledged": count, "badge": job.badge}


def history_of(store: Store, jobs: Sequence[Job], text: str) -> list[dict[str, Any]]:
    """The versions of the URL that a person has typed: job by job, oldest first."""
    found = []
    for job, url in listings(store, jobs, text):
        kept = versions.read_versions(store, job, url)
        if not kept and (record := find_record(store, job, url, "cache")):
            kept = [version_of(View.of(record))]
        found += [
            {"job": job.name, "url": without_password(url), **asdict(one), "at": timestamp(one.at)} for one in kept
        ]
    return found


def cycles_of(store: Store, job: Job) -> list[dict[str, Any]]:
    """Those that have ended, oldest first."""
    return [
        asdict(cycle) | {"began_at": timestamp(cycle.began_at), "ended_at": timestamp(cycle.ended_at)}
        for cycle in versions.read_cycles(store, job)
    ]


def _public(job: Job, change: Change, *, acknowledged: bool) -> dict[str, Any]:
    diff = [{"where": hunk.where, "pieces": [list(piece) for piece in hunk.pieces]} for hunk in change.diff]
    first = {"id": change.id, "job": job.name, "url": change.url}
    return first | asdict(change) | {"at": timestamp(change.at), "diff": diff, "acknowledged": acknowledged}
