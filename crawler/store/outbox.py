"""Notifications, from the transaction that gives rise to them until they are delivered.

Each of a job's targets has a box in `outbox`, and under the same key a queue in `notices`. The row at the head of the
queue, with the number 0, is the message that is being tried.
"""

import itertools
import math
import secrets
import struct
from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from crawler.model.job import Item, Job, Wait
from crawler.model.notice import PRESSING, Kind, Message, Notice, Target
from crawler.model.url import without_password
from crawler.store import codec
from crawler.store.codec import job_prefix
from crawler.store.tables import Store, Transaction

MOST_QUEUED = 100_000  # for one target
MOST_IN_DIGEST = 50
LONGEST_SUMMARY = 500
LONGEST_DETAIL = 20_000
# How long a notice for people waits for others to join it, while its cycle goes on.
PRESSING_HOLD = 300.0
OTHER_HOLD = 1800.0

_NUMBER = struct.Struct(">Q")
_HEAD = _NUMBER.pack(0)


class Box(Struct, kw_only=True):
    posted: int = 0  # ever
    queued: int = 0  # behind the head
    at_head: int = 0  # notices in the message that is being tried
    given_up: int = 0
    posted_at: float = 0.0
    held_until: float = 0.0
    sent_at: float = 0.0
    failures: int = 0  # in a row
    retry_at: float = 0.0
    asked_until: float = 0.0  # Retry-After
    error: str | None = None

    @property
    def undelivered(self) -> int:
        return self.queued + self.at_head


def box_key(job: Job, target: Target) -> bytes:
    """By address, so that no edit of the profile can send one target what was meant for another."""
    return job_prefix(job) + codec.digest(target.address)


def post(txn: Transaction, job: Job, notice: Notice, now: float) -> None:
    if not (targets := [target for target in job.settings.profile.notify if notice.kind in target.kinds]):
        return
    summary, detail = _cut(" ".join(notice.summary.split()), LONGEST_SUMMARY), _cut(notice.detail, LONGEST_DETAIL)
    notices = [replace(notice, summary=summary, detail=detail)]
    message = Message(
        id=f"msg_{secrets.token_hex(16)}", at=now, cycle=job.cycle, notices=notices, counts={notice.kind: 1}
    )
    for target in targets:
        key = box_key(job, target)
        box = _box(txn, key)
        hold = 0 if target.webhook else PRESSING_HOLD if notice.kind in PRESSING else OTHER_HOLD
        box.held_until = min(box.held_until if box.queued else math.inf, now + hold)
        box.posted_at = now
        _push(txn, key, box, codec.encode(message))
        if box.queued > MOST_QUEUED:
            _pop(txn, key, box)
            box.given_up += 1
        txn.put("outbox", key, codec.encode(box))


def post_approval(txn: Transaction, job: Job, wait: Wait, now: float) -> None:
    """An approval has been asked for."""
    notice = Notice(
        kind="approval",
        url=without_password(wait.item.listed),
        summary=wait.ask or "",
        detail=f"Answer with `crawler approve {wait.key}` or `crawler reject {wait.key}`.",
        data={"key": wait.key},
    )
    post(txn, job, notice, now)


def post_step(txn: Transaction, job: Job, item: Item, text: str, now: float) -> None:
    """A workflow has taken a `notify` step."""
    first, _, rest = text.strip().partition("\n")
    detail = text if len(first) > LONGEST_SUMMARY else rest
    post(txn, job, Notice(kind="step", url=without_password(item.listed), summary=first, detail=detail), now)


def end_cycle(txn: Transaction, job: Job, now: float) -> None:
    """The cycle has settled its last item, so its digests are whole."""
    for key, box in _boxes(txn, job).items():
        if box.queued:
            txn.put("outbox", key, codec.encode(replace(box, held_until=now)))


def boxes(store: Store, job: Job) -> dict[bytes, Box]:
    with store.read() as txn:
        return _boxes(txn, job)


def seal(store: Store, key: bytes, digest: bool) -> Message | None:
    """The message to try. It is stored before it is first sent, so that a repeat has the same id and content."""
    with store.write() as txn:
        if stored := txn.get("notices", key + _HEAD):
            return codec.decode(stored, Message)
        if not (box := _box(txn, key)).queued:  # the job has been removed
            return None
        first = _pop(txn, key, box)
        counts: Counter[Kind] = Counter()
        pressing: list[Notice] = []
        others: list[Notice] = []
        for one in itertools.chain([first], (_pop(txn, key, box) for _ in range(box.queued if digest else 0))):
            (notice,) = one.notices
            counts[notice.kind] += 1
            if len(shown := pressing if notice.kind in PRESSING else others) < MOST_IN_DIGEST:
                shown.append(notice)
        message = replace(first, notices=(pressing + others)[:MOST_IN_DIGEST], counts=dict(counts))
        txn.put("notices", key + _HEAD, codec.encode(message))
        txn.put("outbox", key, codec.encode(replace(box, at_head=message.count)))
        return message


class Attempt(Struct, frozen=True, kw_only=True):
    """What came of trying the message at the head."""

    at: float
    error: str | None = None
    retry_at: float | None = None  # None if the message is done with
    asked_until: float = 0.0
    expired_before: float = 0.0  # notices that are older are given up
    # Set if this message was refused: it goes to the back of the queue, or is given up if it is older.
    refused_before: float | None = None


def record(store: Store, key: bytes, attempt: Attempt) -> int:
    """Returns how many notices were given up."""
    with store.write() as txn:
        if not (stored := txn.get("notices", key + _HEAD)):
            return 0
        box, lost = _box(txn, key), 0
        too_old = codec.decode(stored, Message).at < max(attempt.expired_before, attempt.refused_before or 0)
        if attempt.retry_at is None or too_old:
            txn.delete("notices", key + _HEAD)
            lost, box.at_head, box.sent_at = box.at_head if attempt.error else 0, 0, attempt.at
        elif attempt.refused_before is not None:
            txn.delete("notices", key + _HEAD)
            box.at_head = 0
            _push(txn, key, box, stored)
        while box.queued and _peek(txn, key, box).at < attempt.expired_before:
            _pop(txn, key, box)
            lost += 1
        box.failures = 0 if attempt.retry_at is None else box.failures + 1
        box.retry_at, box.asked_until, box.error = attempt.retry_at or 0.0, attempt.asked_until, attempt.error
        box.given_up += lost
        txn.put("outbox", key, codec.encode(box))
        return lost


def discard(store: Store, key: bytes) -> None:
    with store.write() as txn:
        txn.delete("outbox", key)
        txn.clear("notices", key)


def _boxes(txn: Transaction, job: Job) -> dict[bytes, Box]:
    return {key: codec.decode(value, Box) for key, value in txn.scan("outbox", job_prefix(job))}


def _box(txn: Transaction, key: bytes) -> Box:
    stored = txn.get("outbox", key)
    return codec.decode(stored, Box) if stored else Box()


def _push(txn: Transaction, key: bytes, box: Box, message: bytes) -> None:
    box.posted, box.queued = box.posted + 1, box.queued + 1
    txn.put("notices", key + _NUMBER.pack(box.posted), message)


def _oldest(key: bytes, box: Box) -> bytes:
    return key + _NUMBER.pack(box.posted - box.queued + 1)


def _peek(txn: Transaction, key: bytes, box: Box) -> Message:
    return codec.decode(txn.need("notices", _oldest(key, box)), Message)


def _pop(txn: Transaction, key: bytes, box: Box) -> Message:
    message = _peek(txn, key, box)
    txn.delete("notices", _oldest(key, box))
    box.queued -= 1
    return message


def _cut(text: str, length: int) -> str:
    return (text if len(text) <= length else text[: length - 1] + "…").encode(errors="replace").decode()
