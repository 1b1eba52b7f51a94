"""Reads what a page says about itself: its title, author, date and the like."""

import html
import re
from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

import orjson
from turbohtml import Document

from crawler.extract.addresses import Addresses
from crawler.extract.fields.paths import listed
from crawler.extract.looks import line_of
from crawler.model.page import Content

DESCRIPTIONS = ("description", "og:description", "twitter:description", "dc.description")
AUTHORS = ("author", "article:author", "citation_author", "dc.creator", "dcterms.creator", "parsely-author")
DATES = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date", "dc.date.issued"),
    *("dcterms.issued", "dc.date", "dcterms.date", "date", "pubdate", "publishdate", "publish_date"),
)
DATED = "[itemprop=datePublished], time[pubdate], time.published, article time[datetime]"
SIGNED = "[itemprop=author] [itemprop=name], a[rel~=author], .author > .fn, .byline .author"
YEAR_FIRST = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
MAX_NAME = 120
MAX_JSON_DEPTH = 64


def describe(document: Document, addresses: Addresses, headers: dict[str, str]) -> Content:
    """A page's content, as far as its metadata goes."""
    meta: dict[str, str] = {}
    for element in document.iter_elements("meta"):
        name = element.attr("name") or element.attr("property") or element.attr("itemprop") or ""
        if value := " ".join((element.attr("content") or "").split()):
            meta.setdefault((name or element.attr("http-equiv") or "").lower(), value)
    json_ld = _json_ld(document)
    things = list(_things(json_ld))
    canonical = document.select_one("link[rel~=canonical i][href]")
    language = (document.root and document.root.attr("lang")) or meta.get("content-language")
    return Content(
        title=_title(document, meta),
        description=next(filter(None, map(meta.get, DESCRIPTIONS)), None),
        author=next(filter(_is_name, _authors(document, meta, things)), None),
        date=next(filter(None, map(_iso_date, _dates(document, meta, things))), None),
        language=(language or headers.get("content-language", "")).partition(",")[0].strip() or None,
        canonical=addresses.absolute(canonical.attr("href") or "") if canonical else None,
        json_ld=json_ld,
    )


def _title(document: Document, meta: dict[str, str]) -> str:
    title = next((title for title in document.iter_elements("title") if not title.closest("svg")), None)
    if written := (line_of(title) if title else "") or meta.get("og:title"):
        return written
    heading = next(document.iter_elements("h1"), None)
    return line_of(heading) if heading else ""


def _json_ld(document: Document) -> list[Any]:
    found: list[Any] = []
    for script in document.select("script[type='application/ld+json' i]"):
        # Sites wrap it for XHTML, and leave raw line breaks in its strings.
        text = " ".join(script.text.split()).removeprefix("//").lstrip().removeprefix("<![CDATA[")
        try:
            value = orjson.loads(text.removesuffix("]]>").rstrip("/; "))
        except orjson.JSONDecodeError:
            continue
        if isinstance(value, dict | list) and _is_shallow(value):
            found += value if isinstance(value, list) else [value]
    return found


def _is_shallow(value: object) -> bool:
    """Whether every encoder that a record meets later will take this value."""
    level = [value]
    for _ in range(MAX_JSON_DEPTH):
        inner = (part.values() if isinstance(part, dict) else part for part in level if isinstance(part, dict | list))
        if not (level := [item for items in inner for item in items]):
            return True
    return False


def kinds_of(json_ld: list[Any]) -> list[str]:
    """The schema.org types of what a page says that it is about."""
    return [str(thing.get("@type")) for thing in _things(json_ld)]


def _things(json_ld: list[Any]) -> Iterator[dict[str, Any]]:
    for thing in json_ld:
        if isinstance(thing, dict):
            yield thing
            for key in ("@graph", "mainEntity"):
                yield from (inner for inner in listed(thing.get(key)) if isinstance(inner, dict))


def _authors(document: Document, meta: dict[str, str], things: list[dict[str, Any]]) -> Iterator[str]:
    named = {str(thing["@id"]): thing.get("name") for thing in things if "@id" in thing}
    for thing in things:
        names = [
            author.get("name") or named.get(str(author.get("@id"))) if isinstance(author, dict) else author
            for author in listed(thing.get("author"))
        ]
        yield ", ".join(html.unescape(name).strip() for name in names if isinstance(name, str) and _is_name(name))
    yield from (meta.get(name, "") for name in AUTHORS)
    if signature := document.select_one(SIGNED):
        yield signature.attr("content") or line_of(signature)


def _is_name(text: str) -> bool:
    return bool(text.strip()) and "://" not in text and all(len(name) <= MAX_NAME for name in text.split(","))


def _dates(document: Document, meta: dict[str, str], things: list[dict[str, Any]]) -> Iterator[str]:
    yield from (str(thing["datePublished"]) for thing in things if "datePublished" in thing)
    yield from (meta[name] for name in DATES if name in meta)
    if stamp := document.select_one(DATED):
        yield stamp.attr("datetime") or stamp.attr("content") or line_of(stamp)


def _iso_date(written: str) -> str | None:
    """The day, and the time too if that was given in ISO 8601. Dates such as 03/04/2020 are not guessed at."""
    written = written.strip()[:80]
    try:
        moment = datetime.fromisoformat(written)
        if moment.year == 1:  # how .NET and Go write "no date"
            return None
        return moment.isoformat() if len(written) > len("2000-01-01") else moment.date().isoformat()
    except ValueError:
        pass
    from email.utils import parsedate_tz  # slow to import, and most dates are ISO 8601

    found = YEAR_FIRST.match(written)
    parts = found.groups() if found else parsedate_tz(written) or parsedate_tz(f"{written} 00:00")
    try:
        return date(int(parts[0]), int(parts[1]), int(parts[2])).isoformat() if parts else None
    except (ValueError, OverflowError):
        return None
