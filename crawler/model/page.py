"""One page on its way through: the snapshot that was loaded, and the content read from it."""

from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from crawler.model.failure import Cause, Failure

MAX_BODY_BYTES = 64 * 2**20
TOO_LARGE = Failure(Cause.TOO_LARGE, f"the page is larger than the limit of {MAX_BODY_BYTES >> 20} MiB")
HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})
FRAME_ATTRIBUTE = "data-crawler-frame"

# MessagePack keeps text and bytes apart, but msgspec will not decode to a union of the two.
if TYPE_CHECKING:
    Body = str | bytes
else:
    Body = Any


class Frame(Struct, frozen=True):
    """The document of one iframe, whose element carries this frame's key in FRAME_ATTRIBUTE."""

    url: str
    html: str


class Snapshot(Struct, frozen=True, kw_only=True):
    """A loaded page. `body` is text if a browser decoded it, and bytes if it is as the server sent it."""

    url: str  # after redirects
    status: int = 200
    headers: dict[str, str] = {}  # names in lower case
    media_type: str = "text/html"
    charset: str | None = None  # from the Content-Type header
    body: Body = ""  # shadow roots appear as <template shadowrootmode>
    frames: dict[str, Frame] = {}  # those of nested frames too

    def with_body(self, body: bytes) -> "Snapshot":
        return replace(self, body=body)


class Masked(Struct, frozen=True, kw_only=True):
    """A page less what its profile's watch ignores. It holds only the parts that differ from the content."""

    markdown: str | None = None
    fields: dict[str, tuple[Any, Any]] = {}  # as read, and as masked: a workflow may read that name again elsewhere


class Content(Struct, frozen=True, kw_only=True):
    title: str = ""
    markdown: str = ""
    description: str | None = None
    author: str | None = None
    date: str | None = None  # of publication, in ISO 8601
    language: str | None = None
    canonical: str | None = None
    json_ld: list[Any] = []
    links: list[str] = []  # absolute http and https links of the whole page, each once, in order
    cut: bool = False  # the page went on past one of our limits
    fields: dict[str, Any] = {}  # JSON values
    missing: dict[str, str] = {}  # why each null among the fields is null
    steps: dict[str, Any] = {}  # the outputs of a workflow, by step id
    variables: dict[str, Any] = {}
    masked: Masked | None = None  # for comparing, and never shown


def is_readable(media_type: str) -> bool:
    """Whether a response of this type has text that we can turn into Markdown."""
    return (
        media_type.startswith("text/")
        or media_type.endswith(("/json", "+json", "/xml", "/x-ndjson", "/rss+xml", "/atom+xml"))
        or media_type in (*HTML_TYPES, "application/pdf")
    )
