"""Notifications, from the transaction that gives rise to them until they are delivered."""

from crawler.model.job import Item, Job, Wait
from crawler.model.notice import Notice
from crawler.store.tables import Transaction


def post(txn: Transaction, job: Job, notice: Notice, now: float) -> None:
    """The caller saves the job."""


def post_approval(txn: Transaction, job: Job, wait: Wait, now: float) -> None:
    """An approval has been asked for."""


def post_step(txn: Transaction, job: Job, item: Item, text: str, now: float) -> None:
    """A workflow has taken a `notify` step."""


def end_cycle(txn: Transaction, job: Job, now: float) -> None:
    """The cycle has settled its last item."""
