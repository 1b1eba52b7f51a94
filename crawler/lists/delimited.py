"""CSV and TSV: telling them from plain lines, finding the separator and splitting the rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from crawler.lists import limits
from crawler.lists.address import looks_like_url, trimmed
from crawler.lists.columns import Fit, fit_of, is_url_heading
from crawler.lists.table import Row, hyperlink_target
from crawler.lists.values import Unreadable

if TYPE_CHECKING:
    from _csv import Reader

_SEPARATORS = "\t;,|"  # a tie goes to the one that is rarer inside cells
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_SLACK_LINK = re.compile(r"<(https?://[^\s<>|]++)\|[^<>\n]*+>")  # its bar and its label part no cells
_ONE_COLUMN = "\x1f"
_SAMPLE_CHARACTERS = 1 << 18
_SAMPLE_ROWS = 200


def find_separator(text: str, *, named_as_table: bool) -> str | None:
    """What parts the cells of `text`, or None if it is lines of text.

    csv.Sniffer goes by how regular a character is, and so splits a list of map URLs at their commas.
    This goes by whether splitting leaves whole URLs under a header, or in rows of one width.
    """
    if declared := _DECLARED.match(text):
        return declared[1]
    sample = _SLACK_LINK.sub(r"\1", text[:_SAMPLE_CHARACTERS])
    scores = {mark: _score(sample, mark, named_as_table) for mark in _SEPARATORS if mark in sample}
    best = max(scores, key=scores.__getitem__, default=None)
    if best is not None and any(scores[best]):
        return best
    return _ONE_COLUMN if named_as_table else None


def split_rows(text: str, separator: str) -> Iterator[Row]:
    source = io.StringIO(text)
    reader = _reader(source, separator)
    line, start = 1, 0
    try:
        for cells in reader:
            if reader.line_num > line and _hides_rows(text[start : source.tell()], separator):
                raise Unreadable(f"a quotation mark on line {line} is not closed and hides the rows below. Remove it.")
            if line > 1 or not _DECLARED.match(text):
                yield line, cells
            line, start = reader.line_num + 1, source.tell()
    except csv.Error as error:
        raise Unreadable(f"the row at line {line} cannot be read ({error}). Check its quotation marks.") from None


def _reader(source: io.StringIO, separator: str, *, strict: bool = False) -> "Reader":
    csv.field_size_limit(limits.LIST_BYTES)  # other columns may hold whole articles
    return csv.reader(source, delimiter=separator, skipinitialspace=separator != " ", strict=strict)


def _hides_rows(row: str, separator: str) -> bool:
    """Whether a row of several lines is the work of a stray quotation mark, which would shrink the list unseen."""
    try:
        cells = next(_reader(io.StringIO(row), separator, strict=True))
    except csv.Error:
        return True
    # Two stray marks can make a well-formed cell between them.
    inside = cells[-1].split("\n")[1:]
    rows = sum(1 for text in inside if separator in text and any(map(_is_url, text.split(separator))))
    return rows > 0 and 2 * rows >= len(inside)


def _score(sample: str, separator: str, named_as_table: bool) -> tuple[bool, bool, int]:
    """The evidence for `separator`: a header that names the URL column, any header, and rows of one width."""
    nothing = (False, False, 0)
    rows = [row for row in islice(_reader(io.StringIO(sample), separator), _SAMPLE_ROWS) if any(row)]
    with_urls = [row for row in rows if any(map(_is_url, row))]
    first = rows.index(with_urls[0]) if with_urls else len(rows)
    header = [row for row in rows[: first + 5] if len(row) > 1 and not any(map(_is_url, row))]
    if not with_urls:
        return named_as_table and any(is_url_heading(cell.strip()) for row in header for cell in row), False, 0
    width, regular = Counter(map(len, with_urls)).most_common(1)[0]
    # Some writers leave out the empty cells at the end of a row.
    ragged = len(with_urls) > regular or any(sum(fit_of(cell) > Fit.SILENT for cell in row) > 1 for row in header)
    if width < 2 and not (named_as_table and header and ragged):
        return nothing
    if any(is_url_heading(cell.strip()) for row in header for cell in row):
        return True, True, regular
    if first and len(rows[first - 1]) == 1 and is_url_heading(rows[first - 1][0].strip()):
        return nothing  # a header of one cell: the marks are part of the URLs
    headed = any(len(row) == width for row in rows[:first])
    if named_as_table:
        inside_urls = all(_could_be_one_url(row, separator) for row in with_urls) and regular < len(with_urls)
        return nothing if inside_urls and not headed else (False, headed, regular)
    if regular < sum(1 for row in rows[first:] if "://" in "".join(row) or any(map(_is_url, row))):
        return nothing
    if headed and any(fit_of(cell) > Fit.SILENT for row in rows[:first] for cell in row):
        return False, True, regular
    if all(_could_be_one_url(row, separator) for row in with_urls):
        return nothing
    is_table = regular > 1 and all(map(_says_more_than_urls, with_urls))
    return (False, headed, regular) if is_table else nothing


def _says_more_than_urls(row: list[str]) -> bool:
    """Beside a full URL, a cell such as `Booking.com` is a name."""
    cells = [cell for cell in row if cell]
    return not all(map(_is_url, cells)) or len({"/" in cell for cell in cells}) > 1


def _is_url(cell: str) -> bool:
    cell = trimmed(cell)
    return (looks_like_url(cell) and len(cell.split()) == 1) or hyperlink_target(cell) is not None


def _could_be_one_url(row: list[str], separator: str) -> bool:
    """Whether the line is just as well one URL, such as `https://maps.example.com/@48.8,2.3,12z`."""
    has_path = "/" in row[0].split("//", 1)[-1]
    return _is_url(row[0]) and (len(row) == 1 or (has_path and len(separator.join(row).split()) == 1))
