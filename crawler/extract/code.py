"""Rewrites each listing as a plain `pre` that holds its exact text and names its language."""

import re
from itertools import islice

from turbohtml import Element, Node, Text

from crawler.extract.looks import BLOCK_TAGS, LOOK, looking, outermost

GUTTERS = (
    ".linenos, .lineno, .linenodiv, .line-numbers-rows, .gutter, .rouge-gutter, .hljs-ln-numbers, .blob-num, .lnt, "
    ".ln, .cm-gutters, .CodeMirror-gutters, .CodeMirror-linenumber, .react-syntax-highlighter-line-number, "
    ".line-number, .linenumber"
)
# Listings that their highlighter builds without a `pre`.
LISTINGS = (
    f"pre, xmp, listing, {looking('code')}, div.fragment:has(> div.line), .cm-content, .CodeMirror-code, "
    "table:has(> tbody > tr > td.blob-code), .syntaxhighlighter td.code"
)
NAMED_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|brush: ?|sourceCode )([\w+#.-]+)")
NO_LANGUAGE = frozenset({"none", "default", "plain", "plaintext", "text", "undefined", "auto", "wrapper", "container"})
LANGUAGE = re.compile(r"[\w+#.-]{1,24}")


def write_listings(body: Element) -> None:
    _remove_gutter_cells(body)
    for listing in list(outermost(body.select(LISTINGS))):
        # A whole page may be set in a typewriter font. Its headings and paragraphs are no listing.
        if listing.tag != "pre" and listing.select_one("h1, h2, h3, p, ul"):
            continue
        language = _language(listing)
        for gutter in listing.select(GUTTERS):
            if not gutter.text.strip(" \n\t\xa0.:0123456789"):
                gutter.extract()
        text = _text(listing).replace("\xa0", " ").replace("\u200b", "")
        if listing.tag in ("code", "span", "kbd", "samp", "tt") and "\n" not in text.strip():
            continue
        if listing.tag in ("td", "li", "dd"):
            listing.clear()
            listing.append(listing := Element("pre"))
        listing.tag = "pre"
        listing.attrs.pop(LOOK, None)
        listing.attrs["class"] = f"language-{language}" if language else ""
        listing.text = text


def _remove_gutter_cells(body: Element) -> None:
    """Remove a column of line numbers beside a listing, which leaves a table of one cell."""
    for listing in body.select("td + td pre, td.gutter + td.code"):
        cell = listing.closest("td")
        for before in islice(cell.previous_siblings if cell else (), 2):
            numbers = before.text.split()
            counts = numbers and all(number.isdecimal() for number in numbers)
            if isinstance(before, Element) and counts and (before.matches(GUTTERS) or before.select_one("pre")):
                before.extract()
                break


def _language(listing: Element) -> str:
    for element in (listing.select_one("code") or listing, listing, *islice(listing.ancestors, 7)):
        if not isinstance(element, Element) or element.tag in ("body", "main", "article", "section"):
            break
        named = NAMED_LANGUAGE.search(element.attr("class") or "")
        language = element.attr("data-language") or element.attr("data-lang") or (named[1] if named else "")
        if LANGUAGE.fullmatch(language):
            return "" if language.lower() in NO_LANGUAGE else language.lower()
    return ""


def _text(listing: Element) -> str:
    """The text as laid out: a `br` breaks the line, and a block has lines of its own."""
    if not listing.select_one(f"br, div, p, li, tr, {looking('block')}"):
        return listing.text
    parts: list[str] = []
    waiting: list[Node | int] = list(reversed(listing.children))
    in_pre = listing.tag == "pre" or LOOK in listing.attrs
    after_line = False
    while waiting:
        node = waiting.pop()
        if isinstance(node, int):  # the end of a line's element, which began after this many parts
            if len(parts) == node or not parts[-1].endswith("\n"):
                parts.append("\n")
            after_line = True
        elif isinstance(node, Text):
            # Highlighters put a line break between line elements, for the clipboard. It is not a second one.
            between = after_line or (not in_pre and node.parent == listing)
            if node.data and not (between and not node.data.strip(" \n" if not in_pre else "\n")):
                parts.append(node.data)
            after_line = False
        elif isinstance(node, Element):
            after_line = False
            if node.tag == "br":
                parts.append("\n")
            elif (node.tag in BLOCK_TAGS and node.tag != "td") or "block" in (node.attr(LOOK) or ""):
                if parts and not parts[-1].endswith("\n"):
                    parts.append("\n")
                waiting.append(len(parts))
            children = reversed(node.children)
            waiting += (child for child in children if isinstance(child, Element)) if node.tag == "tr" else children
    return "".join(parts)
