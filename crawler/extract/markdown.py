"""Converts a pruned tree to Markdown, after putting it into the shapes that Markdown can say."""

import re

from turbohtml import Comment, Element, Markdown, Node, Text

from crawler.extract.emphasis import SIGNS, shape_emphasis, write_emphasis
from crawler.extract.looks import BLOCK_TAGS, HEADINGS, VERBATIM, holders_of, line_of, outermost
from crawler.extract.tables import write_tables

OPTIONS = Markdown(
    converters={
        **dict.fromkeys(SIGNS, write_emphasis),
        VERBATIM: lambda element, _: element.text,
        "sup": lambda _, inner: f"<sup>{inner}</sup>" if inner else "",
        "sub": lambda _, inner: f"<sub>{inner}</sub>" if inner else "",
    }
)
NESTING = "ul, ol, blockquote"
OWN_LAYOUT = frozenset({"ul", "ol", "li", "blockquote", "pre", "td", "th", "caption"})
# Deeper than this the converter falls back on HTML, and no reader could follow the indents anyway.
MAX_NESTING = 9
# At the edge of a line or of emphasis these would be written as entities, or would undo the emphasis.
WIDE_SPACES = "\xa0\u2002\u2003\u2009\u200a\u202f\u3000"
USELESS_IF_EMPTY = (*HEADINGS, "a", "p", "li", "blockquote", "pre", "dt", "code", *SIGNS)
# The converter escapes the start of "4.9", "-3" and "#1", though with no space after it that is no list or heading.
# Listings and formulas are matched so as to pass over them. Their fences have lines of their own, unlike a price of $$.
LINE_START = r"^(?:[ >*\[]|- |\d+\. |#+ )*+"
NEEDLESS_ESCAPE = re.compile(
    rf"{LINE_START}(?:(?P<fence>`{{3,}})[^`\n]*\n[\s\S]*?^[ >]*(?P=fence)$|\$\$\n(?!.*```).*)|"
    rf"(?P<lead>{LINE_START}(?:\d+(?=\\[.)])|(?=\\[-+#])))\\(?=.[^\W_])",
    re.MULTILINE,
)
ESCAPED_START = re.compile(r"\\[-+#.)]\w")


def to_markdown(body: Element) -> str:
    _rename(body)
    _write_code_spans(body)
    _plain_spaces(body)
    holders = holders_of(body.iter_elements(BLOCK_TAGS))
    _move_links_into_blocks(body, holders)
    # The converter lays out nothing as a block inside an inline element, custom ones included.
    for holder in holders:
        if isinstance(holder, Element) and holder.tag not in BLOCK_TAGS and holder.tag != "html":
            holder.tag = "div"
    _remove_empty(body)
    _move_strays_into_items(body)
    _shape_lists(body)
    shape_emphasis(body)
    _shape_breaks(body)
    write_tables(body, _convert)
    return _convert(body)


def _convert(element: Element) -> str:
    markdown = element.to_markdown(OPTIONS)
    if not ESCAPED_START.search(markdown):
        return markdown
    return NEEDLESS_ESCAPE.sub(lambda found: found[0] if found["lead"] is None else found["lead"], markdown)


def _rename(body: Element) -> None:
    for element in body.select(":is(sup, sub) :is(sup, sub) :is(sup, sub)"):
        element.tag = "span"
    for element in body.select("[title]"):
        del element.attrs["title"]
    for element in body.select("tt, center, legend, menu, dir, var, rt"):
        if element.tag == "rt":
            element.text = f"({line_of(element)})"
        element.tag = {"tt": "code", "menu": "ul", "dir": "ul", "var": "em", "rt": "span"}.get(element.tag, "div")
    for box in body.select("input"):
        leads_item = isinstance(box.parent, Element) and box.parent.tag == "li" and "disabled" in box.attrs
        if leads_item:
            box.replace_with(Element(VERBATIM, None, [Text("[x]" if "checked" in box.attrs else "[ ]")]), Text(" "))
        else:
            box.extract()


def _write_code_spans(body: Element) -> None:
    """A code span holds only text, so a link inside one goes around it."""
    for code in outermost(body.select(":is(code, kbd, samp):has(> :not(span))")):
        if code.select_one("pre, p, div, table, ul"):
            code.tag = "div"
            continue
        links = code.select("a[href]")
        if len(links) == 1 and line_of(links[0]) == line_of(code) and not code.closest("a"):
            code.wrap(Element("a", {"href": links[0].attr("href")}))
        for line_break in code.select("br"):
            line_break.replace_with(Text(" "))
        code.text = code.text
    # Two spans that touch would read as one with backticks in it.
    for code in body.select("code + code"):
        if isinstance(before := code.previous_sibling, Element) and before.tag == "code":
            before.append(Text(code.extract().text))


def _plain_spaces(body: Element) -> None:
    text = body.text
    for space in (space for space in WIDE_SPACES if space in text):
        for node in [node for node in body.descendants if isinstance(node, Text) and space in node.data]:
            if not (isinstance(parent := node.parent, Element) and parent.tag == "pre"):
                node.data = node.data.replace(space, " ")


def _move_links_into_blocks(body: Element, holders: set[Node]) -> None:
    """A link cannot hold blocks. Around a card it moves to the heading, or else to the first line."""
    for link in [link for link in body.iter_elements("a") if link in holders]:
        link.tag = "div"
        lines = (block for block in link.iter_elements(BLOCK_TAGS) if block not in holders and block.text.strip())
        line = next(link.iter_elements(HEADINGS), None) or next(lines, link)
        if link.attr("href") and line.tag != "pre":
            line.wrap_children(Element("a", {"href": link.attr("href")}))


def _remove_empty(body: Element) -> None:
    pictured = holders_of(body.iter_elements("img"))
    for element in list(body.iter_elements(USELESS_IF_EMPTY)):
        if not (text := element.text).strip(" \n\t\r\xa0\u200b\ufeff") and element not in pictured:
            element.replace_with(Text(" ")) if text or element.tag in BLOCK_TAGS else element.extract()


def _move_strays_into_items(body: Element) -> None:
    """What stands between items goes into the one above. Left there, its blocks would share one paragraph."""
    if not (strays := body.select(":is(ul, ol) > :not(li)")):
        return
    wrappers: set[Node] = set()
    for wrapped in body.select(":not(ul, ol) > li"):
        holder = wrapped.parent
        while isinstance(holder, Element) and holder.tag not in OWN_LAYOUT and holder not in wrappers:
            wrappers.add(holder)
            holder = holder.parent
    for listing in dict.fromkeys(stray.parent for stray in strays):
        if isinstance(listing, Element):
            _gather_items(listing, wrappers)


def _gather_items(listing: Element, wrappers: set[Node]) -> None:
    holder, line = listing, None
    waiting: list[Node | None] = list(reversed(listing.children))  # None is the edge of a wrapper
    listing.clear()
    while waiting:
        node = waiting.pop()
        if node is None:
            line = None
        elif node in wrappers:
            waiting += [None, *reversed(node.children), None]
        elif isinstance(node, Element) and node.tag == "li":
            listing.append(node)
            holder, line = node, None
        elif isinstance(node, Element) and node.tag in BLOCK_TAGS:
            holder.append(node)
            line = None
        elif line is not None:
            line.append(node)
        elif isinstance(node, Element) or (isinstance(node, Text) and node.data.strip()):
            holder.append(line := Element("div"))
            line.append(node)


def _shape_lists(body: Element) -> None:
    depths: dict[Node | None, int] = {}
    for element in body.select(NESTING):
        depths[element] = depths.get(element.parent.closest(NESTING) if element.parent else None, 0) + 1
    for nested, depth in depths.items():
        if depth > MAX_NESTING and isinstance(nested, Element):
            for part in (nested, *nested.children):
                if isinstance(part, Element) and (part is nested or part.tag == "li"):
                    part.tag = "div"
    for countdown in body.select("ol[reversed]"):
        items = [child for child in countdown.children if isinstance(child, Element)]
        start = countdown.attr("start") or ""
        first = int(start) if start.isdecimal() and len(start) < 9 else len(items)
        for offset, item in enumerate(items):
            item.attrs.setdefault("value", str(max(first - offset, 0)))
    # GFM has no definition lists. A term in bold, over its definition, reads as one.
    for term in body.select("dt, summary"):
        if next(term.iter_elements(BLOCK_TAGS), None) is None:
            term.strip_tags("b, strong, i, em").wrap_children(Element("strong"))


def _shape_breaks(body: Element) -> None:
    """Markdown has no empty line within a paragraph: two breaks end one, and a break that begins one goes."""
    for line_break in list(body.iter_elements("br")):
        while isinstance(before := line_break.previous_sibling, Comment) or (
            isinstance(before, Text) and not before.data.strip()
        ):
            before.extract()  # or each break of a long run would pass over the spaces of all the others
        parent = line_break.parent
        in_block = isinstance(parent, Element) and parent.tag in BLOCK_TAGS
        if isinstance(before, Element) and before.tag == "br":
            if in_block:
                before.tag = "p"
            line_break.extract()
        elif (before is None and in_block) or (isinstance(before, Element) and before.tag in BLOCK_TAGS):
            line_break.extract()
