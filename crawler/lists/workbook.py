"""URLs in the visible sheets of an xlsx workbook, links behind labels included."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import reduce
from xml.parsers import expat

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from crawler.lists import limits
from crawler.lists.address import WEB_SCHEME
from crawler.lists.safe_xml import parse_xml
from crawler.lists.table import Row, hyperlink_target, read_table
from crawler.lists.values import Entry, Unreadable, shown

Links = dict[tuple[int, int], str]  # by row and column, counted from 0

_CELL_NAME = re.compile(r"([A-Z]{1,3})(\d{1,7})")
# Any cell but those of A1:Z1099999, written as spreadsheets write them. That range is within limits.SHEET_CELLS.
_ODD_CELL = re.compile(rb'<c(?=[\s/>])(?! r="[A-Z](?:[1-9]\d{0,5}|10\d{5})"(?: [st]="\w++")*+/?>)')
_PREFIXED_CELL = re.compile(rb":c[\s/>]")
_DAMAGE = (
    CalamineError,
    zipfile.BadZipFile,
    zlib.error,
    expat.ExpatError,
    EOFError,
    LookupError,
    RuntimeError,
    ValueError,
)


def read_workbook(data: bytes) -> Iterator[Entry]:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > limits.LIST_BYTES:
                raise Unreadable(f"unpacks to more than {limits.LIST_BYTES // limits.MIB} MiB. Split it.")
            parts = _sheet_parts(archive)
            with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
                for about in book.sheets_metadata:
                    if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
                        formulas = _formula_links(archive.read(parts[about.name]))
                        sheet = book.get_sheet_by_name(about.name, load_merged_cells=False, load_hyperlinks=True)
                        yield from _read_sheet(sheet, formulas)
    except _DAMAGE:
        raise Unreadable("is not an xlsx workbook, or is damaged. Save it again as xlsx or CSV.") from None


def _read_sheet(sheet: CalamineSheet, formulas: Links) -> Iterator[Entry]:
    part = f"[{shown(sheet.name)}]"
    try:
        for entry in read_table(_rows(sheet, _hyperlinks(sheet) | formulas)):
            entry.part = part
            yield entry
    except Unreadable as cause:
        raise Unreadable(f"in the sheet {part}, {cause}") from None


def _rows(sheet: CalamineSheet, links: Links) -> Iterator[Row]:
    rows = [list(map(str, row)) for row in sheet.to_python(skip_empty_area=False)]
    for (row, column), target in links.items():
        rows += [[] for _ in range(row + 1 - len(rows))]  # a formula that was never calculated has no value
        cells = rows[row]
        cells += [""] * (column + 1 - len(cells))
        # Typing over a link leaves the old target behind, so a URL that can be seen in full wins.
        if not WEB_SCHEME.match(cells[column]) or cells[column].endswith(("…", "...")):
            cells[column] = target
    return enumerate(rows, 1)


def _hyperlinks(sheet: CalamineSheet) -> Links:
    links: Links = {}
    last_row, last_column = sheet.end or (-1, -1)
    covered = 0
    for link in sheet.hyperlinks:
        if link.target and not link.target.startswith("mailto:"):
            (top, left), (bottom, right) = link.range
            rows, columns = range(top, min(bottom, last_row) + 1), range(left, min(right, last_column) + 1)
            _check_size(covered := covered + len(rows) * max(len(columns), 1))
            target = f"{link.target}#{link.location}" if link.location else link.target
            links.update(((row, column), target) for row in rows for column in columns)
    return links


def _check_size(cells: int) -> None:
    if cells > limits.SHEET_CELLS:
        raise Unreadable(f"has a sheet that spans more than {limits.SHEET_CELLS:,} cells. Save it as CSV.")


def _sheet_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """Where each sheet lies in the archive, by its name."""

    def elements(part: str, wanted: str) -> list[dict[str, str]]:
        found: list[tuple[str, dict[str, str]]] = []
        parse_xml(expat.ParserCreate(), archive.read(part), start=lambda *element: found.append(element))
        return [{_local(key): value for key, value in keys.items()} for tag, keys in found if _local(tag) == wanted]

    targets = {link["Id"]: link["Target"] for link in elements("xl/_rels/workbook.xml.rels", "Relationship")}
    named = {sheet["name"]: targets[sheet["id"]] for sheet in elements("xl/workbook.xml", "sheet")}
    return {name: target[1:] if target.startswith("/") else f"xl/{target}" for name, target in named.items()}


def _local(name: str) -> str:
    return name.rpartition(":")[2]


def _formula_links(xml: bytes) -> Links:
    """Scanning takes longer than all the rest, so a sheet that plainly has nothing to find is spared it."""
    is_plain = not (b"\0" in xml or _ODD_CELL.search(xml) or _PREFIXED_CELL.search(xml) or b"hyperlink(" in xml.lower())
    return {} if is_plain else _SheetScan(xml).links


class _SheetScan:
    """What calamine leaves undone: it shows no formulas, and aborts the process on a sheet too wide to allocate."""

    def __init__(self, xml: bytes) -> None:
        self.links: Links = {}
        self._row = self._column = -1
        self._height = self._width = 0
        self._formula: list[str] | None = None
        parse_xml(expat.ParserCreate(), xml, start=self._start, end=self._end, text=self._text)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = _local(tag)
        if tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
        elif tag == "c":
            self._column += 1
            if "r" in attributes:
                self._row, self._column = _position(attributes["r"])
        elif tag in ("v", "is", "f"):
            self._height, self._width = max(self._height, self._row + 1), max(self._width, self._column + 1)
            _check_size(self._height * self._width)
            self._formula = [] if tag == "f" else None

    def _text(self, text: str) -> None:
        if self._formula is not None:
            self._formula.append(text)

    def _end(self, _tag: str) -> None:
        if self._formula and (target := hyperlink_target("".join(self._formula))):
            self.links[self._row, self._column] = target
        self._formula = None


def _position(cell_name: str) -> tuple[int, int]:
    if not (match := _CELL_NAME.fullmatch(cell_name.upper())):
        raise ValueError(cell_name)
    return int(match[2]) - 1, reduce(lambda column, letter: 26 * column + ord(letter) - 64, match[1], 0) - 1
