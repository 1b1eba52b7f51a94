"""Finding the record of a URL that a person has typed."""

from collections.abc import Iterator, Sequence

from ada_url import URL

from crawler.lists import parse_url
from crawler.model.errors import BadInput
from crawler.model.job import Job
from crawler.model.record import Record
from crawler.model.url import without_password
from crawler.operations.refusals import Missing
from crawler.store.records import find_record, listed
from crawler.store.tables import Store


def latest_record(store: Store, jobs: Sequence[Job], text: str) -> Record:
    found = [record for job, url in listings(store, jobs, text) if (record := find_record(store, job, url))]
    if not found:
        raise BadInput(f"{without_password(parse_url(text))} is listed, but has not been fetched yet.")
    return max(found, key=lambda record: record.entry.fetched_at)


def listings(store: Store, jobs: Sequence[Job], text: str) -> list[tuple[Job, str]]:
    """The jobs that list this URL, each with its own spelling of it."""
    url = parse_url(text)
    found = [(job, url) for job in jobs if find_record(store, job, url)] or list(_respelled(store, jobs, url))
    if not found:
        raise BadInput(
            f"{without_password(url)} is not in the list of {', '.join(job.name for job in jobs) or 'any job'}."
        )
    return found


def _respelled(store: Store, jobs: Sequence[Job], url: str) -> Iterator[tuple[Job, str]]:
    """Exports show a URL without its password, and browsers show it in their own spelling."""
    wanted = URL(without_password(url)).href
    for job in jobs:
        yield from ((job, other) for other in listed(store, job) if URL(without_password(other)).href == wanted)


def record_in(store: Store, job: Job, text: str, *, whole: bool = False) -> Record:
    """The job's latest record of a URL. With `whole`, its last good one, and the attachments of that."""
    parse_url(text)
    try:
        url = listings(store, [job], text)[0][1]
    except BadInput as error:
        raise Missing(str(error)) from None
    if record := find_record(store, job, url, "cache" if whole else "results", whole=whole):
        return record
    raise Missing(f"{without_password(url)} is listed, but has not been fetched yet.")
