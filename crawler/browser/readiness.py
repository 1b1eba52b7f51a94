"""Deciding, from what a page shows and what it is waiting for, whether to take it."""

from enum import Enum, IntEnum, auto

from msgspec import Struct
from msgspec.structs import replace


class Level(IntEnum):
    """How much there is to read. content.js measures it."""

    BLANK = 0  # nothing, or only a placeholder
    SCANT = 1  # a few words that make no sentence
    THIN = 2
    FULL = 3


class Sight(Struct, frozen=True):
    """What look.js saw."""

    url: str
    media_type: str
    level: Level
    brief: bool  # thin, and no more than a notice to wait could be
    reserve: bool  # it has stayed without content for a moment, but its markup holds some out of sight
    changed: bool  # since it was first looked at
    parsed: bool
    timers: bool  # one is due soon enough to wait for
    quiet: bool  # it waits for nothing, requests aside
    taken: bool  # it is marked, and ready to be copied
    placeholder: bool  # it shows that more is to come
    leaving: bool  # a refresh is due
    awaited: bool  # the profile's `wait_for` has not appeared
    scripted: bool
    connected: bool  # to a socket, a stream or a worker
    broken: bool  # a script has thrown
    idle: float  # seconds since the text last grew
    wants_frames: bool
    unseen: bool  # scrolling may bring more
    cut: bool
    nested: bool
    lingers: bool  # it has timers, storage or handlers that could reach the next page
    restless: bool  # and some that retiring it does not stop
    stored: bool
    blind: frozenset[str]  # URLs that it has fetched with no way to read the answer


class Outstanding(Struct, frozen=True):
    """The requests that could still change a document."""

    fresh: float | None = None  # the age of the youngest one that is neither a repeat nor a stream
    repeat: float | None = None  # the age of the youngest repeat
    lasting: bool = False  # a stream is open, or the page polls
    document: bool = False  # its own HTML is still arriving, or another is to replace it
    failed: str | None = None  # why one for data or code came to nothing
    passing: bool = False  # and whether that was the server's fault


class Verdict(Enum):
    TAKE = auto()
    TAKE_UNSETTLED = auto()
    WAIT = auto()
    EMPTY = auto()


# For each level: how long a request is waited for, and for how long after the text last grew a stream or polling is.
_REQUEST_SECONDS = {Level.THIN: 10.0, Level.FULL: 4.0}
_LASTING_SECONDS = {Level.THIN: 3.0, Level.FULL: 0.4}
_PROMISED_SECONDS = 15.0
_SAME_MOMENT = 0.1
_BROKEN_SECONDS = 3.0  # for a shell that has met an error and waits for nothing that we know of
LONGEST_SETTLING = 15.0  # for a page with content that never stops growing


def waits_for_requests(sight: Sight, requests: Outstanding) -> bool:
    if requests.document:
        return True
    if sight.level < Level.THIN or (sight.brief and requests.fresh is not None):
        return requests.fresh is not None or requests.lasting or sight.connected
    lasting = requests.lasting or (sight.connected and (sight.placeholder or sight.level < Level.FULL))
    limit = _PROMISED_SECONDS if sight.placeholder else _REQUEST_SECONDS[sight.level]
    if requests.fresh is not None and requests.fresh < limit and sight.idle < 1.5 * limit:
        return True
    if requests.repeat is not None and sight.idle < min(requests.repeat + _SAME_MOMENT, limit):
        return True  # the last round brought text, so this one may too
    return lasting and sight.idle < (_PROMISED_SECONDS if sight.placeholder else _LASTING_SECONDS[sight.level])


def judge(sight: Sight, requests: Outstanding, *, settling: float, out_of_time: bool) -> Verdict:
    """`settling` is how long the page has had content, or has had since we last did something to it."""
    waiting = waits_for_requests(sight, requests)
    at_rest = sight.parsed and not (waiting or sight.timers or sight.leaving)
    if sight.reserve and not sight.awaited and (at_rest or out_of_time):
        return Verdict.TAKE_UNSETTLED
    if sight.awaited or sight.level is Level.BLANK:
        given_up = at_rest and (sight.broken or requests.failed) and sight.idle > _BROKEN_SECONDS and not sight.awaited
        can_change = (sight.scripted or waiting or not sight.quiet) and not given_up
        return Verdict.WAIT if can_change and not out_of_time else Verdict.EMPTY
    # A script that stalls the parser of a full page is waited for as any other request is.
    stalled = not sight.parsed and not waiting and sight.level is Level.FULL and requests.fresh is not None
    if waiting or not (sight.quiet or stalled):
        if sight.level is Level.SCANT or (sight.brief and requests.fresh is not None and not sight.changed):
            return Verdict.WAIT if not out_of_time else Verdict.EMPTY if waiting else Verdict.TAKE_UNSETTLED
        had_long_enough = settling > LONGEST_SETTLING and not (requests.document or sight.leaving)
        return Verdict.TAKE_UNSETTLED if out_of_time or had_long_enough else Verdict.WAIT
    if sight.level is Level.SCANT and (requests.failed or sight.broken):
        return Verdict.EMPTY
    if sight.level is Level.THIN and requests.passing and (sight.brief or sight.changed):
        return Verdict.EMPTY  # what there is to read is most likely an apology
    missed = requests.fresh is not None or (sight.placeholder and requests.failed is not None)
    return Verdict.TAKE_UNSETTLED if missed else Verdict.TAKE


def as_aside(sight: Sight) -> Sight:
    """A frame beside a full page is most often an advert, so having little to read earns it no extra patience."""
    return sight if sight.placeholder or sight.reserve else replace(sight, level=Level.FULL, brief=False)


def why_empty(sight: Sight, requests: Outstanding, wait_for: str | None) -> str:
    if sight.awaited:
        return f"nothing matched wait_for = {wait_for!r}"
    if requests.failed:
        return f"the page showed no content: {requests.failed}"
    if sight.broken:
        return "the page showed no content: one of its scripts threw an error"
    if requests.fresh is not None or requests.lasting or requests.document:
        return "the page showed no content: it was still waiting for the network"
    return "the page never got past its loading screen" if sight.placeholder else "the page showed no content"
