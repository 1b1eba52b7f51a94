"""What a job's cycles have seen: versions, changes and the badge."""

from collections.abc import Iterator
from typing import Literal

from crawler.model.job import Item, Job
from crawler.model.record import Record
from crawler.store.tables import Transaction


def second_look(txn: Transaction, job: Job, item: Item, record: Record, now: float) -> float | None:
    """When to look again before this record is believed, or None to take it."""
    return None


def observe(txn: Transaction, job: Job, record: Record, now: float) -> None:
    """Called before the record replaces the last good one. The caller saves the job."""


def note_membership(txn: Transaction, job: Job, url: str, kind: Literal["added", "removed"], now: float) -> None:
    """A site has gained or lost a page. A removal is noted before the page is forgotten."""


def forget(txn: Transaction, job: Job, url: str) -> None:
    """The URL has left the job."""


def end_cycle(txn: Transaction, job: Job, now: float) -> None:
    """The cycle has settled its last item. After a retry, that happens a second time."""


def faults(txn: Transaction, job: Job) -> Iterator[str]:
    """For the audit."""
    yield from ()
