"""Whether, and when, an item that failed is tried again."""

from datetime import UTC
from email.utils import parsedate_to_datetime

from msgspec.structs import replace

from crawler.model.failure import Cause, Failure
from crawler.model.job import Item
from crawler.store.chunk import Deferred

# Causes that can pass, and how many attempts each is worth. Those that cost a whole time-out get fewer.
ATTEMPTS = {
    Cause.RATE_LIMITED: 8,
    Cause.SERVER: 4,
    Cause.UNREACHABLE: 4,
    Cause.CONNECTION: 4,
    Cause.NO_ANSWER: 3,
    Cause.ELSEWHERE: 4,
    Cause.TIMEOUT: 2,
    Cause.NO_CONTENT: 2,
}
ALONE_AT_STRIKES = 2
SET_ASIDE_AT_STRIKES = 5
EXCUSED_WAIT = 2.0
LONGEST_BACK_OFF = 60.0
LONGEST_HOLD = 24 * 3600.0

SET_ASIDE = Failure(
    Cause.CRASH, "the browser or the crawler crashed each time this page was loaded, so it was set aside"
)


def next_attempt(item: Item, failure: Failure, now: float, *, excused: bool = False) -> Deferred | None:
    """How to try again, or None to give up. An `excused` failure was the network's, and costs no attempt."""
    if failure.cause is Cause.CRASH:
        return struck(item)
    if excused:
        return Deferred(item, item, now + EXCUSED_WAIT)
    attempts = item.attempts + 1
    if attempts >= ATTEMPTS.get(failure.cause, 1):
        return None
    wait = max(min(2.0**attempts, LONGEST_BACK_OFF), retry_after(failure.retry_after, now) or 0)
    return Deferred(item, replace(item, attempts=attempts), now + wait)


def struck(item: Item) -> Deferred:
    """The page may be a bystander, so a crash costs it no attempt. Repeat offenders run alone, and are set aside."""
    return Deferred(item, replace(item, strikes=item.strikes + 1), None)


def retry_after(header: str | None, now: float) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    if not header:
        return None
    try:
        if header.strip().replace(".", "", 1).isdigit():
            seconds = float(header)
        else:
            date = parsedate_to_datetime(header)
            seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now
    except (ValueError, OverflowError):
        return None
    return min(max(seconds, 0), LONGEST_HOLD)
