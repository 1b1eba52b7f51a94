"""What jobs are waiting for, and answering approvals."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from crawler.model.checkpoint import Answer
from crawler.model.errors import BadInput
from crawler.model.job import Job, Wait
from crawler.model.record import timestamp
from crawler.model.url import without_password
from crawler.store import waits
from crawler.store.tables import Store

LONGEST_NOTE = 10_000

REPLIES: dict[waits.Reply, str] = {
    "approved": "it has already been approved, so nothing has changed",
    "rejected": "it has already been rejected, so nothing has changed",
    "expired": "its deadline has passed, so its default answer stands",
    "timer": "this is a timer, which takes no answer",
    "unknown": "nothing waits under this key. It is mistyped, or from an earlier cycle. See `crawler waits`",
}


def public_wait(job: Job, wait: Wait) -> dict[str, Any]:
    return {
        "key": wait.key,
        "job": job.name,
        "url": without_password(wait.item.listed),
        "kind": wait.kind,
        "due": None if wait.due is None else timestamp(wait.due),
        "ask": wait.ask,
        "step": wait.step,
    }


def waits_of(store: Store, jobs: Sequence[Job]) -> Iterator[dict[str, Any]]:
    """Job by job, in the order of their keys."""
    for job in jobs:
        yield from (public_wait(job, wait) for wait in waits.waits(store, job))


def approval_keys(store: Store, job: Job) -> list[str]:
    return [wait.key for wait in waits.waits(store, job) if wait.kind == "approval"]


def answer(store: Store, keys: Sequence[str], *, approved: bool, note: str | None) -> dict[str, waits.Reply]:
    if note and len(note) > LONGEST_NOTE:
        raise BadInput(f"The note is longer than {LONGEST_NOTE:,} characters. Shorten it.")
    text = note and note.encode(errors="replace").decode()  # an argument need not be UTF-8
    return waits.answer(store, [key.strip().lower() for key in keys], Answer(approved, text), time.time())
