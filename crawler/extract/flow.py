"""Changes tags to those that say how their text is laid out, so that words neither run together nor fall apart."""

from turbohtml import Element, Text

from crawler.extract.looks import BLOCK_TAGS, VERBATIM, looking, outermost

MEANINGFUL = frozenset({"a", "b", "strong", "i", "em", "code", "sup", "sub", "del", "s", "button", "label", "kbd"})
ROLES = {"table": "table", "grid": "table", "rowgroup": "tbody", "row": "tr", "columnheader": "th"} | dict.fromkeys(
    ("cell", "gridcell", "rowheader"), "td"
)


def follow_layout(body: Element) -> None:
    for element in body.select(looking("inline")):
        if next(element.iter_elements(BLOCK_TAGS), None) is None:
            element.tag = "span"
    for element in body.select(looking("block")):
        if element.tag in MEANINGFUL:
            element.wrap(Element("div"))
        elif element.tag not in BLOCK_TAGS:
            element.tag = "div"
    for element in body.select(f"{looking('apart')}, button, label"):
        # A drop capital, and each letter of an animated headline, is a box but not a word.
        if len(element.text.strip()) > 1 and element.tag not in ("sup", "sub", "code", "kbd"):
            _set_apart(element)
    for element in outermost(body.select(f":not(pre):is({looking('pre')})")):
        _break_lines(element)
    for element in body.select("[role=heading]:not(h1, h2, h3, h4, h5, h6)"):
        level = element.attr("aria-level")
        element.tag = f"h{level}" if level in tuple("123456") else "h2"
    for grid in outermost(body.select("div:is([role=table], [role=grid]):has([role=row])")):
        for element in (grid, *grid.select("[role]")):
            element.tag = ROLES.get(element.attr("role") or "", element.tag)


def _set_apart(element: Element) -> None:
    before, after = element.previous_sibling, element.next_sibling
    if before is not None and (isinstance(before, Element) or before.text[-1:].isalnum()):
        element.insert_before(Text(" "))
    if after is not None and (isinstance(after, Element) or after.text[:1].isalnum()):
        element.insert_after(Text(" "))


def _break_lines(element: Element) -> None:
    for node in [node for node in element.descendants if isinstance(node, Text) and "\n" in node.data.strip()]:
        if isinstance(parent := node.parent, Element) and not parent.closest(f"pre, {VERBATIM}"):
            first, *rest = node.data.split("\n")
            node.replace_with(Text(first), *(part for line in rest for part in (Element("br"), Text(line))))
