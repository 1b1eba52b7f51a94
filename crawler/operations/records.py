"""Finding the record of a URL that a person has typed."""

from collections.abc import Sequence

from crawler.lists import parse_url
from crawler.model.job import Job
from crawler.model.record import Record
from crawler.model.url import without_password
from crawler.operations.refusals import Missing
from crawler.store.records import find_record, spellings
from crawler.store.tables import Store


def latest_record(store: Store, jobs: Sequence[Job], text: str) -> Record:
    found = [record for job, url in listings(store, jobs, text) if (record := find_record(store, job, url))]
    if not found:
        raise _no_record(jobs, text)
    return max(found, key=lambda record: record.entry.fetched_at)


def listings(store: Store, jobs: Sequence[Job], text: str) -> list[tuple[Job, str]]:
    """The jobs that have a record of this URL, each with its own spelling of it. Empty if it may be yet to come."""
    url = parse_url(text)
    found = [(job, spelling) for job in jobs for spelling in spellings(store, job, url)]
    if not found and all(job.finished for job in jobs):
        raise _no_record(jobs, text)
    return found


def record_in(store: Store, job: Job, text: str, *, whole: bool = False) -> Record:
    """The job's latest record of a URL. With `whole`, its last good one, and the attachments of that."""
    if not (found := listings(store, [job], text)):
        raise _no_record([job], text)
    url = found[0][1]
    if record := find_record(store, job, url, "cache" if whole else "results", whole=whole):
        return record
    raise Missing(f"{without_password(url)} has no good record yet.")


def _no_record(jobs: Sequence[Job], text: str) -> Missing:
    """Lists have no index by URL, so it would take reading one through to tell a pending URL from an unlisted one."""
    doubt = "" if all(job.finished for job in jobs) else "has not been fetched yet, or "
    names = ", ".join(job.name for job in jobs) or "any job"
    return Missing(f"{without_password(parse_url(text))} {doubt}is not in the list of {names}.")
