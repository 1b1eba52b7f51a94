"""When stored notifications are sent. Each target is served in order, and none waits for another."""

import math
from collections.abc import Awaitable, Callable, Mapping

import structlog
import trio

from crawler.engine.retries import retry_after
from crawler.model.job import Job
from crawler.model.notice import Message, Target, Undelivered
from crawler.model.record import timestamp
from crawler.store import outbox
from crawler.store.outbox import Attempt, Box
from crawler.store.tables import Store

log = structlog.get_logger()

Send = Callable[[Job, Target, Message], Awaitable[Undelivered | None]]

WAITS = (1, 4, 15, 60, 300, 900, 3600)  # after each failure in a row. The last repeats
LONGEST_AFTER_REFUSAL = 60  # of one message, which says little about the next
# A notice is given up only when it is old and has had its tries, so time with the crawler down loses none.
KEPT_SECONDS = 3 * 86_400
LEAST_FAILURES = 30
# While all of a cycle's items wait, a digest goes once nothing has joined it for a while.
QUIET_SECONDS = 10
DIGEST_GAP = 60
# At the end of a run, a retry that is this near is waited for, while anything has been delivered this lately.
LINGER_SECONDS = 5
PATIENCE_SECONDS = 15


async def send_nothing(job: Job, target: Target, message: Message) -> Undelivered:
    return Undelivered("this run has no way to send")


def due_at(box: Box, job: Job, *, tried: bool) -> float:
    """A run's first try does not wait out the back-off, since whoever started it may have mended the target."""
    allowed = box.retry_at if tried else box.asked_until
    if box.at_head or job.finished or job.paused:
        return allowed
    quiet = math.inf if job.pending else max(box.posted_at + QUIET_SECONDS, box.sent_at + DIGEST_GAP)
    return max(allowed, min(box.held_until, quiet))


def judge(failure: Undelivered | None, failures: int, now: float) -> Attempt:
    """`failures` came before this attempt."""
    if failure is None:
        return Attempt(at=now)
    if failure.blame == "rules":
        return Attempt(at=now, error=failure.error)
    refused, wait = failure.blame == "message", WAITS[min(failures, len(WAITS) - 1)]
    asked = retry_after(failure.retry_after, now) or 0
    return Attempt(
        at=now,
        error=failure.error,
        retry_at=now + max(min(wait, LONGEST_AFTER_REFUSAL) if refused else wait, asked),
        refused_before=now - KEPT_SECONDS if refused else None,
        asked_until=now + asked if asked else 0.0,
        expired_before=now - KEPT_SECONDS if failures >= LEAST_FAILURES else 0.0,
    )


class Courier:
    def __init__(
        self,
        store: Store,
        jobs: Mapping[int, Job],
        *,
        send: Send,
        changed: Callable[[], None],
        now: Callable[[], float],
    ) -> None:
        self.wake_at = math.inf
        self._store = store
        self._jobs = jobs
        self._send = send
        self._changed = changed
        self._now = now
        self._sending: set[bytes] = set()
        self._tried: set[bytes] = set()
        self._patient_until: float | None = None

    def look(self) -> None:
        """The store may have more to send."""
        self.wake_at = -math.inf

    def tend(self, nursery: trio.Nursery) -> None:
        if self.wake_at > (now := self._now()):
            return
        self.wake_at = math.inf
        for job in self._jobs.values():
            targets = {outbox.box_key(job, target): target for target in job.settings.profile.notify}
            for key, box in outbox.boxes(self._store, job).items():
                if key in self._sending or (key in targets and not box.undelivered):
                    continue
                if key in targets and (due := due_at(box, job, tried=key in self._tried)) > now:
                    self.wake_at = min(self.wake_at, due)
                else:
                    self._sending.add(key)
                    nursery.start_soon(self._serve, job, targets.get(key), key, box)

    def lingers(self) -> bool:
        """Whether a run that has nothing else to do should stay up."""
        if self._patient_until is None:
            self._patient_until = trio.current_time() + PATIENCE_SECONDS
        has_work = bool(self._sending) or self.wake_at <= self._now() + LINGER_SECONDS
        return has_work and trio.current_time() < self._patient_until

    async def _serve(self, job: Job, target: Target | None, key: bytes, box: Box) -> None:
        if target is None:
            await trio.to_thread.run_sync(outbox.discard, self._store, key)
            if box.undelivered:
                log.warning(
                    "dropped notifications for a target that left the profile", job=job.name, count=box.undelivered
                )
        elif message := await trio.to_thread.run_sync(outbox.seal, self._store, key, target.webhook is None):
            self._tried.add(key)
            attempt = judge(await self._send(job, target, message), box.failures, self._now())
            with trio.CancelScope(shield=True):
                lost = await trio.to_thread.run_sync(outbox.record, self._store, key, attempt)
            _report(job, target, attempt, lost)
            if not attempt.error or lost:
                self._patient_until = None
        self._sending.remove(key)
        self.look()
        self._changed()


def _report(job: Job, target: Target, attempt: Attempt, lost: int) -> None:
    facts = {"job": job.name, "target": f"notify[{job.settings.profile.notify.index(target)}]"}
    if lost:
        log.warning("notifications were given up", **facts, count=lost, error=attempt.error)
    elif attempt.retry_at:
        log.warning(
            "a notification was not delivered", **facts, error=attempt.error, retry_at=timestamp(attempt.retry_at)
        )
    else:
        log.debug("notified", **facts)
