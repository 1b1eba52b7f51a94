"""Streaming XML from a stranger through expat, in bounded time and memory."""

from collections.abc import Callable
from xml.parsers.expat import XMLParserType

from crawler.lists import limits
from crawler.lists.values import Unreadable


def parse_xml(
    parser: XMLParserType,
    xml: bytes,
    *,
    start: Callable[[str, dict[str, str]], object],
    end: Callable[[str], object] | None = None,
    text: Callable[[str], object] | None = None,
) -> None:
    """Call the handlers for all of `xml`. Raises ExpatError where it is not well formed."""
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, text
    parser.EntityDeclHandler = parser.AttlistDeclHandler = _refuse_declaration
    for offset in range(0, len(xml), limits.MIB):
        parser.Parse(xml[offset : offset + limits.MIB], False)
        # Before version 2.6, expat scans an unfinished tag again with every piece, which takes quadratic time.
        if 0 <= parser.CurrentByteIndex < offset - 4 * limits.MIB:
            raise Unreadable("holds an XML tag or comment of more than 4 MiB. Remove it.")
    parser.Parse(b"", True)


def _refuse_declaration(*_: object) -> None:
    raise Unreadable("declares XML entities or attributes, which can expand without bound. Remove its DOCTYPE.")
