"""Makes real tables of those that are built from other elements, and told only by their ARIA roles."""

from turbohtml import Element

from crawler.extract.looks import outermost
from crawler.extract.tables import MAX_COLUMNS

TABLES = "[role=table], [role=grid], [role=treegrid]"
CELLS = "[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]"


def write_role_tables(body: Element) -> None:
    holders = body.select(f":is({TABLES}):not(table)")
    for holder in holders:
        del holder.attrs["role"]  # or the converter would drop whatever it holds beside its rows
    for holder in list(outermost(holders)):
        parts = list(outermost(holder.select("[role=row]:not(tr)")))
        # A grid with pinned columns has each row in several parts, which share an index.
        rows: dict[object, list[Element]] = {}
        for part in parts:
            rows.setdefault(part.attr("aria-rowindex") or part, []).extend(outermost(part.select(CELLS)))
        if parts:
            parts[0].insert_before(Element("table", None, [_row(cells) for cells in rows.values() if cells]))


def _row(cells: list[Element]) -> Element:
    """Cells go where their index says, since a grid leaves out those that are empty or out of view."""
    made: list[Element] = []
    if all(map(_column, cells)):
        cells = sorted(cells, key=_column)
    width = 0
    for cell in cells:
        made += [Element("td") for _ in range(width + 1, _column(cell))]
        span = _number(cell, "aria-colspan") or 1
        width = max(width, _column(cell) - 1) + span
        tag = "th" if cell.attr("role") == "columnheader" else "td"
        made.append(Element(tag, {"colspan": str(span)}, list(cell.children)))
    return Element("tr", None, made)


def _column(cell: Element) -> int:
    return _number(cell, "aria-colindex")


def _number(cell: Element, name: str) -> int:
    """0 if it is missing or unlikely."""
    text = cell.attr(name) or ""
    return int(text) if text.isdecimal() and len(text) <= 3 and int(text) <= MAX_COLUMNS else 0
