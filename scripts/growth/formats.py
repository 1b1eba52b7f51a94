"""A list of URLs, written in each format."""

import io
import zipfile
from collections.abc import Callable

import orjson

_SHEETS = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
_KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def _lines(head: str, line: str, foot: str = "") -> Callable[[list[str]], bytes]:
    return lambda urls: (head + "".join(line.format(n=n, url=url) for n, url in enumerate(urls)) + foot).encode()


def _json(urls: list[str]) -> bytes:
    return orjson.dumps([{"name": f"Page {n}", "url": url} for n, url in enumerate(urls)])


def _workbook(urls: list[str]) -> bytes:
    def relationship(kind: str, target: str) -> str:
        return f'<Relationships><Relationship Id="only" Type="{_KINDS}/{kind}" Target="{target}"/></Relationships>'

    rows = "".join(
        f'<row r="{n}"><c r="A{n}" t="str"><v>Page {n}</v></c><c r="B{n}" t="str"><v>{url}</v></c></row>'
        for n, url in enumerate(urls, 1)
    )
    sheets = '<sheets><sheet name="Pages" r:id="only"/></sheets>'
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", relationship("officeDocument", "xl/workbook.xml"))
        archive.writestr("xl/workbook.xml", f'<workbook xmlns="{_SHEETS}" xmlns:r="{_KINDS}">{sheets}</workbook>')
        archive.writestr("xl/_rels/workbook.xml.rels", relationship("worksheet", "sheet.xml"))
        archive.writestr("xl/sheet.xml", f'<worksheet xmlns="{_SHEETS}"><sheetData>{rows}</sheetData></worksheet>')
    return data.getvalue()


_bookmarks = _lines("<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n", '<DT><A HREF="{url}">Page {n}</A>\n', "</DL>")
_sitemap = _lines(
    '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n', "<url><loc>{url}</loc></url>\n", "</urlset>"
)

FORMATS: dict[str, tuple[str, Callable[[list[str]], bytes]]] = {
    "text": ("urls.txt", _lines("", "{url}\n")),
    "CSV": ("urls.csv", _lines("name,url\r\n", "Page {n},{url}\r\n")),
    "xlsx": ("urls.xlsx", _workbook),
    "JSON": ("urls.json", _json),
    "bookmarks": ("urls.html", _bookmarks),
    "sitemap": ("urls.xml", _sitemap),
}
