"""Brings out content that the server sent for a script to put in place, where no script did."""

from turbohtml import Comment, Element, Node

from crawler.extract.looks import LOOK, line_of

MIN_FALLBACK = 400
FALLBACK_LEAD = 3


def place_streamed_parts(body: Element) -> None:
    """React streams late parts in hidden boxes at the end of the page, each numbered like the gap that it fills."""
    parts = body.select("div[hidden][id^='S:']")
    gaps = (
        {(gap.attr("id") or "")[2:]: gap for gap in body.select("template:is([id^='B:'], [id^='P:'])")} if parts else {}
    )
    for part in parts:
        gap = gaps.pop((part.attr("id") or "")[2:], None)
        if gap is None or part in gap.ancestors:
            continue
        if (gap.attr("id") or "").startswith("B:"):
            _remove_spinner(gap)
        del part.attrs["hidden"]
        part.attrs.pop(LOOK, None)
        gap.replace_with(part)


def _remove_spinner(gap: Element) -> None:
    """Remove what React shows while it waits, which runs from the gap to a closing comment."""
    shown: list[Node] = []
    for node in gap.next_siblings:
        if isinstance(node, Comment) and node.data.startswith(("$", "/$")):
            for waiting in shown if node.data == "/$" else ():
                waiting.extract()
            return
        shown.append(node)


def scriptless_version(body: Element) -> str:
    """Remove each `noscript` of a page whose scripts ran, and return the markup of the longest."""
    return max((element.extract().text for element in list(body.iter_elements("noscript"))), key=len, default="")


def says_much_more(fallback: Element, body: Element) -> bool:
    """Whether a page's version for readers without scripts is a page of its own, and its scripts drew next to none."""
    size = len(line_of(fallback))
    return (
        size > MIN_FALLBACK and size > FALLBACK_LEAD * len(line_of(body)) and not body.select_one("main p, article p")
    )
