"""Pages of records and waits, as JSON values. `next` is the `after` of the page that follows, or null at the end."""

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal

from crawler.model.errors import BadInput
from crawler.model.job import Job
from crawler.model.record import Entry, Record
from crawler.model.url import without_password
from crawler.operations.waits import public_wait
from crawler.store.paging import items_from, waits_from
from crawler.store.records import find_record
from crawler.store.tables import Store

Standing = Literal["ok", "failed", "skipped", "pending"]

_MOST_LOOKED_AT = 50_000  # entries for one page, which comes short if a filter has let too few through
_MOST_CHARACTERS = 32 * 2**20  # of Markdown in one page
_BRIEF = ("url", "final_url", "outcome", "status", "cause", "error", "title", "fetched_at", "fields", "attachments")
_BAD_PLACE = "after: this is no place in the list. Pass the `next` of the page before."


def whole_record(record: Record) -> dict[str, Any]:
    return record.public() | {"attachments": record.entry.attachments}


def page_of_records(
    store: Store,
    job: Job,
    *,
    after: str | None = None,
    limit: int = 100,
    outcome: Standing | None = None,
    cause: str | None = None,
    holding: str = "",
    full: bool = False,
) -> dict[str, Any]:
    """In list order. An item that this cycle has yet to settle is pending, and shows its last record if it has one."""
    if after and not re.fullmatch("[0-9]{1,9}", after):
        raise BadInput(_BAD_PLACE)
    items: list[dict[str, Any]] = []
    if outcome in ("ok", "failed", "skipped") and not getattr(job, outcome):
        return {"items": items, "next": None}
    characters = 0
    for looked_at, (position, url, entry) in enumerate(items_from(store, job, int(after or 0), _holds(holding))):
        standing = entry.outcome if entry and entry.cycle == job.cycle else "pending"
        matches = outcome in (None, standing) and (not cause or (standing != "pending" and _cause(entry) == cause))
        if looked_at >= _MOST_LOOKED_AT or (matches and (len(items) >= limit or characters > _MOST_CHARACTERS)):
            return {"items": items, "next": str(position)}
        if matches:
            item = _item(url, find_record(store, job, url) if entry else None) | {"outcome": standing}
            items.append(item if full else {key: item[key] for key in _BRIEF})
            characters += len(items[-1].get("markdown", ""))
    return {"items": items, "next": None}


def page_of_waits(
    store: Store, jobs: Sequence[Job], *, after: str | None = None, limit: int = 100, kind: str | None = None
) -> dict[str, Any]:
    if after and not re.fullmatch("[0-9a-f]{40}", after):
        raise BadInput(_BAD_PLACE)
    items: list[dict[str, Any]] = []
    for job in jobs:
        for key, wait in waits_from(store, job, bytes.fromhex(after or "")):
            if kind in (None, wait.kind):
                if len(items) >= limit:
                    return {"items": items, "next": key.hex()}
                items.append(public_wait(job, wait))
    return {"items": items, "next": None}


def _cause(entry: Entry | None) -> str | None:
    return entry.cause if entry else None


def _holds(text: str) -> Callable[[str], bool]:
    """A search that matched passwords would give them away letter by letter."""
    text = text.strip().casefold()
    return lambda url: not text or text in without_password(url).casefold()


def _item(url: str, record: Record | None) -> dict[str, Any]:
    if record:
        return whole_record(record)
    blank = Record(Entry(url=url, cycle=0, outcome="ok", fetched_at=0))
    return whole_record(blank) | {"fetched_at": None}
