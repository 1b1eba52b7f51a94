"""The links that a job has found."""

from crawler.model.job import Item, Job
from crawler.model.record import Record
from crawler.store.tables import Transaction


def note_links(txn: Transaction, job: Job, item: Item, record: Record) -> None:
    """Called before the record replaces the last good one."""
