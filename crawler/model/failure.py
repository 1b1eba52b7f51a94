"""Why a page did not come out `ok`. A failed page is a value, not an exception."""

from enum import StrEnum

from msgspec import Struct

from crawler.model.errors import BadInput


class Cause(StrEnum):
    HTTP = "http-error"
    SERVER = "server-error"
    RATE_LIMITED = "rate-limited"
    UNREACHABLE = "unreachable"
    CONNECTION = "connection-lost"
    NO_ANSWER = "no-answer"
    TIMEOUT = "timeout"
    CERTIFICATE = "certificate"
    REDIRECT = "bad-redirect"
    ELSEWHERE = "redirect-target-down"
    LOAD = "load-error"
    NO_CONTENT = "no-content"
    BOT_WALL = "bot-wall"
    PRIVATE = "private-address"
    TOO_LARGE = "too-large"
    UNREADABLE = "unreadable"
    CRASH = "crash"
    ACTION = "action-failed"
    LOGIN = "login-lapsed"
    STEP = "step-failed"
    ROBOTS = "robots"
    FILE_TYPE = "file-type"
    OUT_OF_SCOPE = "out-of-scope"
    DOUBLE = "duplicate"

    @property
    def passes(self) -> bool:
        """Whether it tells of trouble with the host, which can pass, and not with one page."""
        return self in (Cause.UNREACHABLE, Cause.NO_ANSWER, Cause.CONNECTION, Cause.SERVER, Cause.RATE_LIMITED)

    @property
    def skips(self) -> bool:
        """Whether the page was left out on purpose, and so is `skipped` and not `failed`."""
        return self in (Cause.ROBOTS, Cause.FILE_TYPE, Cause.OUT_OF_SCOPE, Cause.DOUBLE)


def cause_to_retry(name: str | None) -> Cause | None:
    """The cause that a user has named, if they have named one."""
    causes = sorted(cause for cause in Cause if not cause.skips)
    if name is not None and name not in causes:
        raise BadInput(f"No page fails with the cause {name[:40]!r}. Give one of: {', '.join(causes)}.")
    return None if name is None else Cause(name)


class Failure(Struct, frozen=True):
    cause: Cause
    message: str
    retry_after: str | None = None  # the header, as the server wrote it


DISALLOWED = Failure(Cause.ROBOTS, "robots.txt disallows this page")  # so it was never asked for
DOUBLE = Failure(Cause.DOUBLE, "the page redirects to one that the job has already")
