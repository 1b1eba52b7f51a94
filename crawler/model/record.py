"""What is recorded of an item once it has settled."""

from datetime import UTC, datetime
from typing import Any, Literal, Self

import msgspec
from msgspec import Struct

from crawler.model.failure import Cause
from crawler.model.page import Content
from crawler.model.url import without_password
from crawler.model.visit import Result

Outcome = Literal["ok", "failed", "skipped"]


def timestamp(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


class Entry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A record less its body: small enough to scan by the million."""

    url: str
    cycle: int  # that it settles its item for. 0 once that cycle has queued the item again
    outcome: Outcome
    fetched_at: float
    final_url: str | None = None
    status: int | None = None
    cause: Cause | None = None
    error: str | None = None
    unsettled: bool = False
    attachments: tuple[str, ...] = ()


class Record(Struct, frozen=True):
    entry: Entry
    content: Content = Content()
    attachments: dict[str, bytes] = {}

    @classmethod
    def of(cls, url: str, result: Result, *, cycle: int, now: float) -> Self:
        failure = result.failure
        entry = Entry(
            url=url,
            cycle=cycle,
            outcome="ok" if failure is None else "skipped" if failure.cause.skips else "failed",
            fetched_at=now,
            final_url=result.final_url and without_password(result.final_url),
            status=result.status,
            cause=failure.cause if failure else None,
            error=failure.message if failure else None,
            unsettled=result.unsettled,
            attachments=tuple(result.attachments),
        )
        return cls(entry, result.content or Content(), result.attachments)

    def public(self) -> dict[str, Any]:
        """The record as users see it."""
        entry = self.entry
        return {
            "url": without_password(entry.url),
            "final_url": entry.final_url,
            "outcome": entry.outcome,
            "status": entry.status,
            "cause": entry.cause,
            "error": entry.error,
            "fetched_at": timestamp(entry.fetched_at),
            "unsettled": entry.unsettled,
            **{name: value for name, value in msgspec.structs.asdict(self.content).items() if name != "masked"},
        }
