"""From bytes to entries: unpacking, decoding and telling the formats apart."""

import gzip
import io
import re
import zlib
from collections.abc import Iterable
from pathlib import PurePath

from crawler.lists import limits
from crawler.lists.address import WEB_SCHEME, trimmed
from crawler.lists.delimited import find_separator, split_rows
from crawler.lists.shortcuts import is_shortcut, read_shortcuts
from crawler.lists.sitemap import is_sitemap, read_sitemap
from crawler.lists.table import read_table
from crawler.lists.text import read_text
from crawler.lists.values import Entry, Unreadable
from crawler.model.saved_text import decoded

_HTML = re.compile(r"\s*+(?:<!--.*?-->\s*+)*+<(?:!doctype|html|head|body|meta|title|dl)[\s>]", re.I | re.S)
# An object, an empty array, or an array of strings that is not the Markdown link `["Title"](url)`.
_JSON = re.compile(r'[\s\[]*+\{\s*+["}]|\s*+\[\s*+\]\s*+\Z|\s*+\[[\s\[]*+"(?![^\n\]]*+\]\()')
_NOT_TEXT = ("%PDF-", "{\\rtf")


def read_document(data: bytes, file_name: str) -> Iterable[Entry]:
    """The entries of a list in any format. The content decides, and the name only settles doubts."""
    suffix = PurePath(file_name.lower().removesuffix(".gz")).suffix
    data = _unpacked(data, limits.LIST_BYTES)
    if data.startswith(b"PK\x03\x04"):
        from crawler.lists.workbook import read_workbook

        return read_workbook(data)
    text = decoded(data)
    if "\0" in text or text.startswith(_NOT_TEXT):
        raise Unreadable("is not in a format that lists come in. Save it as UTF-8 text, CSV or xlsx with no password.")
    if is_sitemap(text):
        return read_sitemap(text)
    if is_shortcut(text):
        return read_shortcuts(text)
    if suffix in (".md", ".markdown"):
        return read_text(text)
    if suffix in (".html", ".htm") or _HTML.match(text):
        from crawler.lists.bookmarks import read_bookmarks

        return read_bookmarks(text)
    if text[:1000].lstrip().startswith("<?xml") or (suffix == ".xml" and "<" in text[:1000]):
        raise Unreadable("is XML but not a sitemap. Its root must be <urlset> or <sitemapindex>, with no text above.")
    if suffix in (".json", ".jsonl", ".ndjson") or _JSON.match(text):
        from crawler.lists.json_list import read_json

        return read_json(text, as_lines=suffix in (".jsonl", ".ndjson"))
    if separator := find_separator(text, named_as_table=suffix in (".csv", ".tsv", ".tab")):
        return _table_or_lines(text, separator)
    return read_text(text)


def read_remote_sitemap(data: bytes) -> Iterable[Entry] | None:
    """The entries of an XML or text sitemap. None if `data` is something else."""
    text = decoded(_unpacked(data, limits.SITEMAP_BYTES))
    if is_sitemap(text):
        return read_sitemap(text)
    lines = (Entry(number, line) for number, line in enumerate(map(trimmed, text.split("\n")), 1))
    entries = [entry for entry in lines if entry.text and entry.text[0] != "#"]
    return entries if entries and WEB_SCHEME.match(entries[0].text) else None


def _table_or_lines(text: str, separator: str) -> Iterable[Entry]:
    empty = True
    for entry in read_table(split_rows(text, separator)):
        empty = False
        yield entry
    if empty:  # no column holds a URL, so show the user the lines
        yield from read_text(text)


def _unpacked(data: bytes, most: int) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        try:
            with gzip.GzipFile(fileobj=io.BytesIO(data)) as file:
                data = file.read(most + 1)
        except (OSError, EOFError, zlib.error):
            raise Unreadable("is a damaged or incomplete gzip file. Get it again.") from None
    if len(data) > most:
        raise Unreadable(f"holds more than {most // limits.MIB} MiB. Split it.")
    return data
