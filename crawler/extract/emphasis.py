"""Writes emphasis with asterisks and tildes, and drops it where they could not express it.

Left to itself, the converter writes all of a page's emphasis as HTML once it meets one such place.
"""

from turbohtml import Element, Node, Text

from crawler.extract.looks import BLOCK_TAGS, HEADINGS, VERBATIM

SIGNS = {"b": "**", "strong": "**", "i": "*", "em": "*", "s": "~~", "del": "~~", "strike": "~~"}
# Any other tag but a link writes nothing of its own.
MARKED = frozenset({*SIGNS, *BLOCK_TAGS, VERBATIM, "br", "img", "code", "kbd", "samp", "q", "sup", "sub"})


def write_emphasis(element: Element, inner: str) -> str:
    return f"{SIGNS[element.tag]}{inner}{SIGNS[element.tag]}" if inner else ""


def shape_emphasis(body: Element) -> None:
    """Leave only the emphasis that a Markdown reader will see as such."""
    for element in list(body.iter_elements(SIGNS)):
        if element.tag not in SIGNS:
            continue
        for inner in list(element.iter_elements(SIGNS)):
            if SIGNS[inner.tag] == SIGNS[element.tag]:
                inner.tag = "span"
        _move_breaks_out(element)
        before = element.previous_sibling
        if isinstance(before, Element) and SIGNS.get(before.tag) == SIGNS[element.tag]:
            before.extend(list(element.extract().children))
    for heading in body.iter_elements(HEADINGS):
        for bold in list(heading.iter_elements(("b", "strong"))):
            bold.tag = "span"
    for element in list(body.iter_elements(SIGNS)):
        text = element.text
        opens = _flanks(_beside(element, -1), text[:1], element, 0)
        if not (opens and _flanks(_beside(element, 0), text[-1:], element, -1)) or _touches_its_like(element):
            element.tag = "span"


def _move_breaks_out(element: Element) -> None:
    """A line break at either end of emphasis belongs beside it."""
    if not (breaks := list(element.iter_elements("br"))):
        return
    shown = [node for node in element.descendants if _is_shown(node)]
    lead = next((n for n, node in enumerate(shown) if node not in breaks[n : n + 1]), len(shown))
    for node in shown[:lead]:
        element.insert_before(node)
    while len(shown) > lead and breaks and shown[-1] == breaks.pop():
        element.insert_after(shown.pop())


def _is_shown(node: Node) -> bool:
    return (
        node.tag in ("br", "img") if isinstance(node, Element) else isinstance(node, Text) and bool(node.data.strip())
    )


def _beside(element: Element, end: int) -> str:
    """The character just before (-1) or after (0) an element in its line."""
    node: Node | None = element
    while isinstance(node, Element) and node.tag not in BLOCK_TAGS:
        if (neighbour := node.previous_sibling if end else node.next_sibling) is not None:
            if isinstance(neighbour, Element) and (neighbour.tag in BLOCK_TAGS or neighbour.tag in ("br", "img")):
                return ""
            # What lies past an empty neighbour is not looked for, and is taken for the worst: a letter.
            return (neighbour.text or "a")[end]
        node = node.parent
    return ""


def _flanks(outside: str, inside: str, element: Element, end: int) -> bool:
    """CommonMark sees no emphasis between a letter outside and punctuation, or other markup, inside."""
    if not outside.isalnum():
        return True
    if inside.isspace():  # which the converter moves out of the emphasis, if no picture is in the way
        return element.select_one("img") is None
    return inside.isalnum() and isinstance(_edge(element[end], end), Text)


def _touches_its_like(element: Element) -> bool:
    """Whether only plain tags part it from the same emphasis before it, so that their signs would merge."""
    node: Node = element
    while node.previous_sibling is None and isinstance(node.parent, Element) and _is_plain(node.parent):
        node = node.parent
    before = node.previous_sibling and _edge(node.previous_sibling, -1)
    if not isinstance(before, Element) or SIGNS.get(before.tag) != SIGNS[element.tag]:
        return False
    return not (before.text[-1:].isspace() or element.text[:1].isspace())


def _edge(node: Node, end: int) -> Node:
    """The first (0) or last (-1) thing in `node` that writes something."""
    while isinstance(node, Element) and _is_plain(node) and node.children:
        node = node[end]
    return node


def _is_plain(element: Element) -> bool:
    return "href" not in element.attrs if element.tag == "a" else element.tag not in MARKED
