"""What goes into and comes out of reading a list, and how a user's text is quoted back."""

import re
from typing import Protocol

from msgspec import Struct

_LONGEST_QUOTE = 200
# A mistyped URL need not parse, so this hides whatever stands between a word's `user:` and its last `@`.
_PASSWORD = re.compile(r"(?<!\S)(?!mailto:)((?>[^\s@]*?://)?+[^\s:]*+:)\S*@")


class Unusable(Struct, frozen=True):
    """A line that gave no URL. `line` is None where the format has no lines."""

    source: str
    line: int | None
    text: str
    reason: str

    def __str__(self) -> str:
        place = self.source if self.line is None else f"{self.source}:{self.line}"
        return f'{place}: "{shown(self.text)}" {self.reason}'


class UrlList(Struct):
    name: str  # the default job name
    source: str  # tells this list from another under the same job name
    urls: list[str]
    unusable: list[Unusable]
    repeats: int
    origins: tuple[str, ...] = ()  # arguments that give the list again from any folder, if it can change
    mapped: bool = False  # it came from sitemaps


class Fetch(Protocol):
    """The network, as far as sitemaps need it."""

    def __call__(self, url: str, *, named_by: str | None) -> bytes:
        """The body at `url`, or BadInput. `named_by` is the remote index that named it, if the user did not."""

    def may_name(self, sitemap_url: str, url: str) -> bool:
        """False when a public sitemap names a private address."""


class Entry(Struct, gc=False):
    """Text that stands where a URL should. Each format finds entries, and the reader judges them."""

    line: int | None
    text: str
    problem: str = ""  # set when the format already knows that the entry is unusable
    part: str = ""  # the sheet or array position within the source
    is_sitemap: bool = False
    in_sitemap: bool = False


class Unreadable(Exception):
    """A whole source cannot be read. The message gives the cause and the way out; the reader adds the name."""


def shown(text: str) -> str:
    """`text` as a message may quote it: short, printable and without passwords."""
    if "@" in text:
        text = _PASSWORD.sub(r"\1***@", text)
    if len(text) > _LONGEST_QUOTE:
        text = text[: _LONGEST_QUOTE - 1] + "…"
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
