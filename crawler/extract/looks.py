"""The vocabulary shared by the passes over a page: the browser's marks, our own, and kinds of tag."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from turbohtml import Element, Node

LOOK = "data-crawler-look"  # written by browser/marks.js, which lists its values
FRAMED = "data-crawler-framed"  # on the element that stands for an inlined frame
VERBATIM = "crawler-verbatim"  # a tag whose text is finished Markdown

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCK_TAGS = frozenset(
    {
        *HEADINGS,
        *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog", "div"),
        *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "li"),
        *("main", "menu", "nav", "ol", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th"),
        *("thead", "tr", "ul"),
    }
)


def looking(*looks: str) -> str:
    """A selector for the elements that the browser marked with any of these looks."""
    return ", ".join(f"[{LOOK}~={look}]" for look in looks)


def name_of(element: Element) -> str:
    """What the page's author called this element."""
    return f"{element.attr('class') or ''} {element.attr('id') or ''}"


def line_of(node: Node) -> str:
    """The text of `node` with its white space collapsed."""
    return " ".join(node.text.split())


def holders_of(elements: Iterable[Element]) -> set[Node]:
    """Every ancestor of these elements, each visited once."""
    holders: set[Node] = set()
    for element in elements:
        parent = element.parent
        while parent is not None and parent not in holders:
            holders.add(parent)
            parent = parent.parent
    return holders


def outermost(elements: Iterable[Element]) -> Iterator[Element]:
    """Those of `elements`, which come in document order, that are not inside another of them."""
    inside: set[Element] = set()
    for element, following in pairwise([*elements, None]):
        if element is not None and element not in inside:
            inside = set(element.iter_elements() if following else ())  # the last is often most of the page
            yield element


def first_element(nodes: Iterable[Node]) -> Element | None:
    return next((node for node in nodes if isinstance(node, Element)), None)
