"""Tells tables of data from tables for layout, and writes the former as rectangular GFM tables."""

import re
from collections.abc import Callable

from turbohtml import Element, Text

from crawler.extract.looks import HEADINGS, VERBATIM, holders_of

TABLE_PARTS = ("table", "caption", "thead", "tbody", "tfoot", "tr", "td", "th")
MAX_COLUMNS = 200
# Spans and ragged rows can make a grid vastly larger than its markup.
MAX_GROWTH = 30
MAX_REPEATED = 200
LONG_CELL = 1200
# No block can begin inside a cell, so what would begin one needs no escape there.
BLOCK_ESCAPE = re.compile(r"^(\d+(?=\\[.)])|(?=\\[-+#>=]))\\", re.MULTILINE)
LINE_BREAKS = re.compile(r" *\n\s*")


def unwrap_layout_tables(body: Element) -> None:
    """Turn each table that only places things into plain blocks. Those that are left hold data."""
    tables = body.select("table")
    holders = holders_of(tables)
    for table in tables:
        rows = _rows(table)
        if _is_layout(table, rows, table in holders):
            _unwrap(table, rows)


def _rows(table: Element) -> list[list[Element]]:
    """The cells of this table, and not of those inside it, with the head first and the foot last."""
    groups: dict[str, list[list[Element]]] = {"thead": [], "tbody": [], "tfoot": []}
    waiting = [(child, "tbody") for child in reversed(table.children)]
    while waiting:
        node, group = waiting.pop()
        if not isinstance(node, Element) or node.tag in ("table", "caption"):
            continue
        if node.tag == "tr":
            groups[group].append([cell for cell in node.children if isinstance(cell, Element)])
        else:
            waiting += [(child, node.tag if node.tag in groups else group) for child in reversed(node.children)]
    return [row for rows in groups.values() for row in rows]


def _is_layout(table: Element, rows: list[list[Element]], holds_tables: bool) -> bool:
    widest = max(map(len, rows), default=0)
    if table.attr("role") in ("presentation", "none") or not 0 < widest <= MAX_COLUMNS:
        return True
    if widest * len(rows) > MAX_GROWTH * sum(map(len, rows)):
        return True
    headed = len(rows) > 1 and any(cell.tag == "th" for row in rows[:3] for cell in row)
    if headed:
        return table.select_one("td :is(h1, h2)") is not None
    if widest == 1 or holds_tables or table.select_one("pre, h1, h2, h3, h4, blockquote, form"):
        return True
    if len(rows) == 1 and table.select_one("p, div, ul, img, br"):
        return True
    return any(len(cell.text) > LONG_CELL for row in rows for cell in row)


def _unwrap(table: Element, rows: list[list[Element]]) -> None:
    table.tag = "div"
    for cell in (cell for row in rows for cell in row):
        if cell.tag in ("td", "th"):
            cell.tag = "div"
    waiting = [table]
    while waiting:
        for child in waiting.pop().children:
            if isinstance(child, Element) and child.tag in TABLE_PARTS[1:]:
                child.tag = "div"
                waiting.append(child)


def write_tables(body: Element, convert: Callable[[Element], str]) -> None:
    """Replace each table with its Markdown. A table inside a cell becomes a line for each of its rows."""
    for table in body.select("table table"):
        for part in table.iter_elements(TABLE_PARTS, include_self=True):
            if part.tag in ("td", "th"):
                part.append(Text(" "))
        for part in list(table.iter_elements(TABLE_PARTS, include_self=True)):
            part.tag = "span" if part.tag in ("td", "th") else "div"
    for table in body.select("table"):
        rows = _rows(table)
        grid = _grid(rows, lambda cell: _cell(cell, convert))
        captions = table.select("caption")
        for caption in captions:
            caption.tag = "p"
        written = [Element("div", None, [Element(VERBATIM, None, [Text(_written(grid))])])] if grid else []
        table.replace_with(Element("div", None, [*captions, *written]))


def _cell(cell: Element, convert: Callable[[Element], str]) -> str:
    # A cell is one line, so a listing becomes a code span for each of its lines.
    for listing in list(cell.iter_elements("pre")):
        lines = [line for line in listing.text.split("\n") if line.strip()]
        listing.tag = "div"
        listing.clear()
        listing.append(Element(VERBATIM, None, [Text("<br>".join(map(_code_span, lines)))]))
    for heading in list(cell.iter_elements((*HEADINGS, "hr"))):
        heading.tag = "div"
    cell.tag = "div"
    return LINE_BREAKS.sub("<br>", BLOCK_ESCAPE.sub(r"\1", convert(cell))).replace("|", "\\|")


def _code_span(line: str) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", line)), default=0) + 1)
    padded = "`" in (line[0], line[-1]) or line[0] == line[-1] == " "
    return f"{ticks} {line} {ticks}" if padded else f"{ticks}{line}{ticks}"


def _span(cell: Element, name: str, most: int) -> int:
    value = (cell.attr(name) or "").strip()
    if not value.isdecimal() or len(value) > 9:
        return 1
    # rowspan=0 means "to the end".
    return min(int(value), most) or (most if name == "rowspan" else 1)


def _grid(rows: list[list[Element]], write: Callable[[Element], str]) -> list[list[str]]:
    """A merged cell repeats in each row that it covers, so that every row stands alone, and in a head each column."""
    head_rows = next((n for n, row in enumerate(rows) if not row or any(cell.tag != "th" for cell in row)), 1)
    placed: list[dict[int, str]] = [{} for _ in rows]
    starts: set[int] = set()
    room = MAX_GROWTH * sum(map(len, rows)) + 1000
    # A cell reaches no further down than its head, body or foot does.
    groups = [row[0].closest("thead, tbody, tfoot") if row else None for row in rows]
    ends = {group: y + 1 for y, group in enumerate(groups)}
    for y, row in enumerate(rows):
        x = 0
        for cell in row:
            while x in placed[y]:
                x += 1
            down, across = _span(cell, "rowspan", ends[groups[y]] - y), _span(cell, "colspan", MAX_COLUMNS)
            if down * across > room:
                down = across = 1
            room -= down * across
            text = write(cell)
            again = text if len(text) <= MAX_REPEATED else ""
            for covered in placed[y : y + down]:
                covered.update(dict.fromkeys(range(x, x + across), again if y < head_rows else ""))
                covered[x] = again
            placed[y][x] = text
            starts.add(x)
            x += across
    columns = [x for x in sorted(starts) if any(row.get(x) for row in placed)]
    grid = [[row.get(x, "") for x in columns] for row in placed]
    if head_rows > 1:  # GFM has one row of heads
        heads = zip(*grid[:head_rows], strict=True)
        grid[:head_rows] = [[" / ".join(dict.fromkeys(filter(None, column))) for column in heads]]
    return [row for row in grid if any(row)]


def _written(grid: list[list[str]]) -> str:
    head, *rest = grid
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rest))
