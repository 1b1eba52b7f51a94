"""The pages of an XML sitemap, or the sitemaps of an index."""

import re
from xml.parsers import expat

from crawler.lists import limits
from crawler.lists.safe_xml import parse_xml
from crawler.lists.values import Entry, Unreadable

_ROOT = re.compile(r"(?:\s++|<\?.*?\?>|<!--.*?-->|<![^<>]*+>?|\]>)*+<(?:[\w.-]++:)?(?:urlset|sitemapindex)[\s/>]", re.S)
# Many generators write `&` in a query string as it is.
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[0-9a-fA-F]+);)", re.S)


def is_sitemap(text: str) -> bool:
    return bool(_ROOT.match(text, 0, 1 << 14))


def read_sitemap(text: str) -> list[Entry]:
    xml = text.lstrip()  # templates often leave blank lines before the declaration
    lines_above = text.count("\n", 0, len(text) - len(xml))
    if "&" in xml:
        xml = _BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", xml)
    try:
        return _Locations(xml, lines_above).entries
    except expat.ExpatError as error:
        cause = f"line {error.lineno + lines_above}: {expat.ErrorString(error.code)}"
        raise Unreadable(f"is a damaged or incomplete sitemap ({cause}). Mend it, or get it again.") from None


class _Locations:
    """Only a `loc` right inside `url` or `sitemap` counts. Those of images and videos lie deeper or have a prefix."""

    def __init__(self, xml: str, lines_above: int) -> None:
        self.entries: list[Entry] = []
        self._lines_above = lines_above
        self._open: list[str] = []
        self._wanted: list[list[str]] = []
        self._pieces: list[str] | None = None
        self._parser = expat.ParserCreate("utf-8")  # the text is already decoded, whatever it declares
        parse_xml(self._parser, xml.encode(), start=self._start, end=self._end, text=self._text)

    def _start(self, tag: str, _attributes: dict[str, str]) -> None:
        if not self._open:
            prefix = tag[: tag.find(":") + 1]
            self._wanted = [[tag, prefix + parent, prefix + "loc"] for parent in ("url", "sitemap")]
        self._open.append(tag)
        if len(self._open) > limits.NESTING:
            raise Unreadable(f"nests more than {limits.NESTING} elements, as no sitemap does. Check the file.")
        if self._open in self._wanted:
            line = self._parser.CurrentLineNumber + self._lines_above
            self.entries.append(Entry(line, "", is_sitemap=self._open[0].endswith("sitemapindex"), in_sitemap=True))
            self._pieces = []

    def _text(self, text: str) -> None:
        if self._pieces is not None:
            self._pieces.append(text)

    def _end(self, _tag: str) -> None:
        if self._pieces is not None:
            self.entries[-1].text = "".join(self._pieces).strip()
            self._pieces = None
        self._open.pop()
