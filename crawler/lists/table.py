"""URLs in rows of cells, below any title and header."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile

from crawler.lists.address import looks_like_url, trimmed
from crawler.lists.columns import Fit, choose_column, fit_of
from crawler.lists.text import urls_in
from crawler.lists.values import Entry, shown

Row = tuple[int, list[str]]  # its line and its cells

_HEAD_ROWS = 1000  # the rows, from the first URL on, in which the header and the column are looked for
_PLAIN = re.compile(r"https?://[^\s,;|]++")
_HYPERLINK = re.compile(r'=?HYPERLINK\(\s*"((?:[^"]|"")*+)"\s*[,;)]', re.IGNORECASE)


def read_table(rows: Iterable[Row]) -> Iterator[Entry]:
    """The entries of the column that holds the pages. A table with no URL at all has none."""
    filled = ((line, cells) for line, cells in rows if any(map(str.strip, cells)))
    head: list[Row] = []
    for row in filled:
        head.append(row)
        if any(map(_first_url, row[1])):
            break
    else:
        return
    first = len(head) - 1
    head += islice(filled, _HEAD_ROWS)
    found = [[_first_url(cell) for cell in cells] for _, cells in head]
    header = _find_header(head, found, first)
    start = first if header is None else header + 1
    headings = [] if header is None else [trimmed(cell) for cell in head[header][1]]
    body = chain(head[start:], filled)

    if header is None and _is_grid(head[start:]):
        yield from (entry for line, cells in body for cell in cells for entry in _entries(line, cell))
        return
    values: list[list[str]] = [[] for _ in range(max(map(len, [headings, *found[start:]])))]
    for urls in found[start:]:
        for place, url in enumerate(urls):
            values[place].append(url)
    names = [(_cell(headings, place) or str(place + 1)) for place in range(len(values))]
    if late := _late_columns(names, values):
        rest = list(filled)
        body = chain(head[start:], rest)
        for _, cells in rest:
            for place in late.intersection(range(len(cells))):
                values[place].append(_first_url(cells[place]))
    column = choose_column(list(zip(names, values, strict=True)), "column") or 0
    if_blank = f'has nothing in the column "{shown(names[column])}"'

    for (line, _), urls in zip(head[:start], found, strict=False):
        yield from (Entry(line, url, "is above the header row") for url in urls if url)
    for line, cells in body:
        if column < len(cells) and _PLAIN.fullmatch(cells[column]) and cells[0][:1] != "#":
            yield Entry(line, cells[column])  # the usual row
            continue
        cell = trimmed(_cell(cells, column))
        if cells[0].startswith("#") and not (column and cell):
            continue
        if not cell:
            yield Entry(line, " ".join(filter(None, cells)), if_blank)
        elif cell != _cell(headings, column):  # files that were joined repeat their header
            yield from _entries(line, cell)


def hyperlink_target(formula: str) -> str | None:
    """The URL in `=HYPERLINK("url", "label")`, if it is written out and not computed."""
    match = _HYPERLINK.match(formula)
    return match[1].replace('""', '"') if match else None


def _late_columns(names: list[str], values: list[list[str]]) -> set[int]:
    """Columns with no URL so far, whose headings would win if they had one further down."""
    best = max((fit_of(name) for name, urls in zip(names, values, strict=True) if any(urls)), default=Fit.ASIDE)
    return {place for place, name in enumerate(names) if not any(values[place]) and fit_of(name) > best}


def _entries(line: int, cell: str) -> list[Entry]:
    return [Entry(line, url) for url in _urls(cell) or filter(None, [trimmed(cell)])]


def _urls(cell: str) -> list[str]:
    if _PLAIN.fullmatch(cell):
        return [cell]
    if "." not in cell and ":" not in cell:
        return []
    if target := hyperlink_target(trimmed(cell)):
        return [target]
    return [url for line in cell.split("\n") for url in urls_in(trimmed(line), is_cell=True)]


def _first_url(cell: str) -> str:
    return "" if cell.startswith("#") else next(filter(looks_like_url, _urls(cell)), "")


def _cell(cells: list[str], place: int) -> str:
    return cells[place] if place < len(cells) else ""


def _find_header(head: list[Row], found: list[list[str]], first: int) -> int | None:
    """The row that names the columns. `first` is the first row with a URL, which may be a title."""
    width = max(_filled(cells) for _, cells in head[first : first + 20])
    last_url = {place: index for index, urls in enumerate(found) for place, url in enumerate(urls) if url}
    for index in range(min(first + 20, len(head) - 1)):
        cells = head[index][1]
        if any(found[index]) or 2 * _filled(cells) <= width:
            continue
        named = [at for at, cell in enumerate(cells) if last_url.get(at, 0) > index and fit_of(cell) >= Fit.LINK]
        # Rows of the same column's URLs above it make it a repeated header, or a row that merely says "link".
        for place in named:
            above = any(looks_like_url(_cell(row, place)) for _, row in head[first:index])
            if not above and not _is_title([_cell(row, place) for _, row in head[index + 1 : index + 3]]):
                return index
        if (
            len(head) > first + _HEAD_ROWS
            and _filled(cells) > 1
            and any(fit_of(cell) is Fit.URL and last_url.get(at, -1) < index for at, cell in enumerate(cells))
        ):
            return index  # its URLs may all lie further down
    wide = [index for index in range(first) if _filled(head[index][1]) > 1]
    return max(wide, key=lambda index: _filled(head[index][1]), default=None)


def _is_title(below: list[str]) -> bool:
    """Whether a cell only happens to read `Links`, and one of those `below` it is the heading."""
    return any(fit_of(cell) >= Fit.LINK for cell in takewhile(lambda cell: not _first_url(cell), below))


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _is_grid(rows: list[Row]) -> bool:
    """Whether this is just URLs laid out side by side, as in one long row."""
    cells = [cell for _, row in rows for cell in map(trimmed, row) if cell]
    return len(rows) == 1 and all(map(looks_like_url, cells))
