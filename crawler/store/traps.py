"""Telling the links that lead on for ever, or to no page, from those of a large site.

Size proves nothing, so no bound counts pages of one form. A trap is known by pages that say the same as each other
while they link to more of their kin: calendars, numbers that go on past the last page, paths that grow.
"""

import functools
import re
from collections import Counter
from typing import NamedTuple
from urllib.parse import unquote

from ada_url import URL

from crawler.model.page import Content
from crawler.store import codec
from crawler.store.spelling import parameters

LONGEST_URL = 2000
MOST_SEGMENTS = 30
MOST_REPEATS = 3  # of one word among a path's segments
MOST_FROM_ALIKE = 500  # links to kin, from pages that repeat another
MOST_FROM_CALENDAR = 60
FREE_NARROWINGS = 2
MOST_NARROWED = 500  # on one path

_NO_PAGE = re.compile(
    r"(?i)\.(?:png|jpe?g|gif|webp|avif|svgz?|ico|bmp|tiff?|heic|psd|eps|zip|tar|t?gz|t?bz2?|t?xz|zst|7z|rar|jar|whl"
    r"|deb|rpm|dmg|pkg|iso|exe|msi|apk|mp[34]|m4[av]|mov|avi|mkv|webm|wmv|flv|og[gva]|wav|flac|aac|woff2?|ttf|otf"
    r"|eot|css|wasm|docx?|xlsx?|pptx?|od[tsp]|epub|mobi|ics|torrent)\Z"
)
_SCRIPT = re.compile(r"(?i)[.-]min\.js\Z|/(?:js|scripts?|_?static|assets|dist)/.*\.m?js\Z")  # but not /wiki/Node.js
_MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?"
)
_YEAR = r"(?:1[89]|2[01])\d\d"
_DATE = re.compile(
    rf"(?i)(?<!\d){_YEAR}[-/_.](?:0?[1-9]|1[0-2]|w\d\d?|{_MONTH})(?![\da-z])|\b(?:\d\d?|{_MONTH})[-.]{_YEAR}(?!\d)"
    r"|[?&][\w\[\]-]*(?:year|month|week|date|day)\]?=\d|(?:calendar|kalender|calendrier|agenda|\bcal\b)\D*\d"
)
_OF_THE_CALENDAR = re.compile(rf"(?i)\b(?:{_MONTH}|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?)\b")
_NUMBER = re.compile(r"\b\d+(?:st|nd|rd|th)?\b")
_TARGET = re.compile(r"\]\([^\s)]*+|https?://\S++")
_PAGING = frozenset({"page", "p", "pg", "paged", "start", "offset", "from", "after", "cursor"})
_MOST_IDLE_NUMBERS = 40  # a page with more is a table, and its numbers are what it says


class Form(NamedTuple):
    path: str
    pattern: str  # the path, less its segments that have a digit
    names: frozenset[str]  # of its parameters
    choices: int  # how many values they choose, paging aside
    dated: bool


def leads_nowhere(url: URL) -> bool:
    """Whether the URL alone shows that it is no page, or is one that a faulty relative link has made."""
    path = url.pathname
    segments = path.split("/")
    words = Counter(segment for segment in segments if segment and not segment.isdigit())
    return (
        len(url.href) > LONGEST_URL
        or len(segments) > MOST_SEGMENTS + 1
        or max(words.values(), default=0) > MOST_REPEATS
        or bool(_NO_PAGE.search(path) or _SCRIPT.search(path))
    )


@functools.lru_cache(maxsize=2**14)
def form_of(url: str) -> Form:
    parsed = URL(url)
    path = parsed.host + parsed.pathname.rstrip("/")
    pattern = "/".join("0" if re.search(r"\d", part) else part for part in parsed.pathname.rstrip("/").split("/"))
    given = [unquote(parameter).partition("=") for parameter in parameters(parsed)]
    choices = sum(len(re.split("[,|]", value)) for name, _, value in given if name.lower() not in _PAGING)
    dated = bool(_DATE.search(unquote(parsed.pathname + parsed.search)))
    return Form(path, parsed.host + pattern, frozenset(name for name, _, _ in given), choices, dated)


def is_kin(page: Form, link: Form) -> bool:
    """Whether `link` is `page` with another date, number or parameter, or with a longer path."""
    if page.dated and link.dated:
        return True
    if page.pattern == link.pattern:
        return page.names <= link.names or link.names <= page.names
    folder, _, leaf = page.path.rpartition("/")
    return link.path.startswith(f"{page.path}/") or (link.path.startswith(folder) and link.path.endswith(f"/{leaf}"))


def narrows(page: Form, link: Form) -> bool:
    """Whether `link` lays one more filter over `page`."""
    return link.path == page.path and link.choices > page.choices


def gist(page: Form, content: Content) -> str:
    """The same for pages that differ only in their numbers, their dates and their links to kin."""
    text = _TARGET.sub(" ", content.markdown)
    bare, numbers = _NUMBER.subn(" ", _OF_THE_CALENDAR.sub(" ", text))
    words = re.findall(r"\w+", bare if page.dated or numbers <= _MOST_IDLE_NUMBERS else text)
    own_path = "/" + page.path.partition("/")[2]
    others = (
        link
        for link in dict.fromkeys(link.partition("#")[0] for link in content.links)
        # A link to share the page, or to sign in and come back to it, is new on every page and tells nothing.
        if not is_kin(page, form_of(link)) and not (own_path != "/" and own_path in unquote(link.partition("?")[2]))
    )
    return codec.digest(" ".join([page.path.partition("/")[0], *words, *others])).hex()
