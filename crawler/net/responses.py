"""What the status and headers of a response mean, however it was fetched."""

import re
from collections.abc import Iterable
from http import HTTPStatus

from crawler.model.failure import Cause, Failure
from crawler.model.page import HTML_TYPES, Snapshot, is_readable

REDIRECTS = frozenset({301, 302, 303, 307, 308})
NOT_HTTP = Failure(Cause.REDIRECT, "the page redirects to an address that is not http or https")
_PHRASES = {status.value: status.phrase for status in HTTPStatus}
# Not email.message, which raises on parameters that look like those of mail, such as `a*=1; a*0=2`.
_CHARSET = re.compile(r""";\s*+charset\s*+=\s*+["']?([a-z0-9_.:-]+)""")


def head_of(url: str, status: int, headers: Iterable[tuple[str, str]]) -> Snapshot:
    named = {name.lower(): value for name, value in headers if name.lower() != "set-cookie"}
    content_type = named.get("content-type", "").partition(",")[0].lower() or "text/html"
    media_type, charset = content_type.partition(";")[0].strip(), _CHARSET.search(content_type)
    return Snapshot(
        url=url, status=status, headers=named,
        media_type=media_type if media_type.count("/") == 1 else "text/plain", charset=charset[1] if charset else None,
    )  # fmt: skip


def is_page(head: Snapshot) -> bool:
    """Whether a browser would show it as a document."""
    attached = head.headers.get("content-disposition", "").lstrip().lower().startswith("attachment")
    return head.media_type in HTML_TYPES and not attached and head.status not in (204, 205)


def status_failure(head: Snapshot) -> Failure | None:
    status = head.status
    if status < 300:
        return None
    message = f"HTTP {status} {_PHRASES.get(status, '')}".rstrip()
    if status < 400:
        return Failure(Cause.REDIRECT, f"{message}, with no redirect to follow")
    passing = status == 408 or (status >= 500 and status not in (501, 505))
    cause = Cause.RATE_LIMITED if status == 429 else Cause.SERVER if passing else Cause.HTTP
    return Failure(cause, message, head.headers.get("retry-after"))


def refusal_of(head: Snapshot) -> Failure | None:
    """Why the body cannot make an `ok` record, if the head already shows that."""
    if head.status in (204, 205):
        return Failure(Cause.NO_CONTENT, f"HTTP {head.status} {_PHRASES[head.status]}")
    if failure := status_failure(head):
        return failure
    if not is_readable(head.media_type):
        return Failure(Cause.FILE_TYPE, f"this is a file of type {head.media_type}, which has no text to read")
    return None
