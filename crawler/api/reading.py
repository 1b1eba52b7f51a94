"""Reading a job. These fetch nothing, and work while it runs, whoever runs it."""

from collections.abc import Iterator

from crawler.api.stores import PathLike, shared_store, store_path
from crawler.api.values import Change, Record, Status
from crawler.api.wording import rewording
from crawler.operations.changes import changes_of
from crawler.operations.status import one_job, status_of
from crawler.store.records import records as stored_records


def status(job: str | None = None, *, store: PathLike | None = None) -> Status:
    """How the job stands. Its name can be left out if the store has only one."""
    with rewording(), shared_store(store_path(store)) as opened:
        return Status.from_dict(status_of(opened, one_job(opened, job)))


def records(job: str | None = None, *, store: PathLike | None = None) -> Iterator[Record]:
    """The latest record of each page that has one, in list order, one in memory at a time."""
    with rewording(), shared_store(store_path(store)) as opened:
        for record in stored_records(opened, one_job(opened, job)):
            yield Record.from_dict(record.public())


def changes(job: str | None = None, *, everything: bool = False, store: PathLike | None = None) -> Iterator[Change]:
    """The changes that nobody has acknowledged, oldest first. `everything` brings the others that are kept."""
    with rewording(), shared_store(store_path(store)) as opened:
        for change in changes_of(opened, [one_job(opened, job)], everything=everything):
            yield Change.from_dict(change)
