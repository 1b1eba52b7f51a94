"""What has happened since a follower last asked, as events."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from crawler.model.errors import BadInput
from crawler.model.job import Job
from crawler.operations.board import Board
from crawler.operations.changes import page_of_changes
from crawler.store.tables import Store

_CHANGES_AT_ONCE = 200
_PLACE = re.compile(r"v1(?:_[0-9]{1,10}-[0-9]{1,18})*")


class Event(NamedTuple):
    kind: str
    data: dict[str, Any]
    place: str | None = None  # None where it is that of the event before


class Feed:
    """A place names the last change told of each job, so it means the same to the next process on this store."""

    def __init__(self, board: Board, *, job: str | None, place: str | None) -> None:
        if place and not _PLACE.fullmatch(place):
            raise BadInput("Last-Event-ID: this is not the id of an event. Send the last one received, or none.")
        pairs = (part.partition("-") for part in (place or "").split("_")[1:])
        self.is_behind = False
        self._board = board
        self._only = job and job.casefold()
        self._told = {int(job_id): int(change) for job_id, _, change in pairs}
        self._begins_now = not place
        self._statuses: dict[int, dict[str, Any]] = {}

    def news(self, store: Store) -> list[Event]:
        """Blocks."""
        jobs = self._board.service.jobs()
        self._told = {job.id: self._told[job.id] for job in jobs if job.id in self._told}
        followed = {job.id: job for job in jobs if self._only in (None, job.name.casefold())}
        for job in jobs:
            if self._begins_now or job.id not in followed:
                self._told[job.id] = page_of_changes(store, job, after=2**62, limit=1)["latest"]
        self._begins_now = self.is_behind = False
        before, self._statuses = self._statuses, {job.id: self._board.status(job) for job in followed.values()}
        events = [Event("removed", {"job": before[job_id]["job"]}) for job_id in before.keys() - followed.keys()]
        events += [Event("job", status) for job_id, status in self._statuses.items() if status != before.get(job_id)]
        if events:
            events[0] = events[0]._replace(place=self.place)
        return events + [event for job in followed.values() for event in self._changes(store, job)]

    @property
    def place(self) -> str:
        return "v1" + "".join(f"_{job_id}-{change}" for job_id, change in self._told.items() if change)

    def _changes(self, store: Store, job: Job) -> Iterator[Event]:
        page = page_of_changes(store, job, after=self._told.get(job.id, 0), limit=_CHANGES_AT_ONCE, everything=True)
        self.is_behind |= page["next"] is not None
        for change in page["changes"]:
            self._told[job.id] = change["id"]
            yield Event("change", change, self.place)
