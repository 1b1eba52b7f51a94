"""What a reader sees of an element: whether it is hidden or struck through, and its text."""

import re
from collections.abc import Callable, Iterator

from turbohtml import Element, Node, Text

from crawler.extract.fields.missing import Missing, quoted
from crawler.extract.fields.numerals import POINT, has_currency
from crawler.extract.looks import BLOCK_TAGS, LOOK, name_of
from crawler.extract.reach import FOR_SCREEN_READERS, HIDDEN

_NO_TEXT = frozenset({"script", "style", "template", "noscript", "svg", "rt", "rp"})
_STRUCK_NAME = re.compile(
    r"(?<!\S)(?!\S*(?:no|not|has|with|without)[-_])(?:[\w-]*[-_])?"
    r"(?:strike-?(?:through|out)?|line-through|crossed(?:-out)?|(?:old|was)[-_]*price|"
    r"price(?:--\w+-)?[-_]*(?:old|was))"
    r"(?:(?:__|--|-(?=[a-z]*\d))[\w-]*)?(?!\S)"  # a part, a modifier, or the hash that a build tool adds
)
_CENTS_NAME = re.compile(r"cents?(?![a-z])|fraction|decimal|penn|pence|minor|(?<![a-z])sup(er)?(?![a-z])")
_CENTS = re.compile(r"\s*\d\d\s*")
_EXPONENT = re.compile(r"\s*[-−–+]?\d+(?:[.,]\d+)?\s*")
_AS_RAISED = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
_AFTER_EUROS = re.compile(r"\d(?<![.,]\d\d)\s*€\s*\Z")
_LAST_NUMBER = re.compile(r"\d([.,]\d\d?)?([.,])?\s*\Z")


def _looks(element: Element) -> list[str]:
    return (element.attr(LOOK) or "").split()


def _hides(element: Element) -> bool:
    return element.matches(HIDDEN) and element.tag not in ("html", "body")


def _strikes(element: Element) -> bool:
    return (
        element.tag in ("s", "del", "strike")
        or "struck" in _looks(element)
        or "line-through" in (element.attr("style") or "")
        # A line drawn by a pseudo-element leaves no mark, and neither does a page that was not rendered.
        or bool(_STRUCK_NAME.search(name_of(element)[:300].lower()))
    )


def up_from(element: Element, scope: Node | None = None) -> Iterator[Element]:
    node: Node | None = element
    while isinstance(node, Element) and node != scope:
        yield node
        node = node.parent


def is_hidden(element: Element, scope: Node | None = None) -> bool:
    """Within `scope`: the cells of a row that was taken though hidden are not hidden for that."""
    restored = False
    for holder in up_from(element, scope):
        looks = _looks(holder)
        restored = restored or "visible" in looks
        if _hides(holder) and not (restored and "invisible" in looks):
            return True
    return False


def is_struck(element: Element) -> bool:
    return any(map(_strikes, up_from(element)))


def _pieces(top: Element, leaves_out: Callable[[Element], bool]) -> Iterator[tuple[str, Element]]:
    """Each run of text, with the element that holds it."""
    waiting: list[tuple[Node | str, Element]] = [(child, top) for child in reversed(top.children)]
    while waiting:
        node, holder = waiting.pop()
        if isinstance(node, str):
            yield node, holder
        elif isinstance(node, Text):
            yield re.sub(r"\s+", " ", node.text), holder
        elif isinstance(node, Element) and node.tag not in _NO_TEXT and not _hides(node) and not leaves_out(node):
            looks = _looks(node)
            breaks = (
                (node.tag in BLOCK_TAGS and "inline" not in looks) or node.tag in ("br", "option") or "block" in looks
            )
            if breaks:
                waiting.append(("\n", node))
                yield "\n", node
            waiting += [(child, node) for child in reversed(node.children)]


def text_of(element: Element) -> str:
    """With a line for each block."""
    lines = "".join(text for text, _ in _pieces(element, lambda _: False)).split("\n")
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines)))


def length_of(element: Element, *, most: int) -> int:
    """Roughly that of its text, counted no further than just past `most`."""
    length = 0
    for text, _ in _pieces(element, lambda _: False):
        if (length := length + len(text.strip())) > most:
            break
    return length


def figures_of(element: Element, *, struck: bool = False, is_price: bool = True) -> str:
    """The text of a price or a number: what is struck through or else the rest, with raised cents as decimals."""
    text = ""
    # Words for screen readers repeat the former price unstruck, so they count only where there is nothing else.
    for leaves_out in (lambda inner: inner.matches(FOR_SCREEN_READERS), lambda _: False):
        pieces = list(_pieces(element, leaves_out))
        if not is_price and element.select_one("sup") and not has_currency("".join(piece for piece, _ in pieces)):
            pieces = list(_with_powers(pieces))
        strikes = {holder: is_struck(holder) for holder in {holder for _, holder in pieces}}
        text = _joined([(piece if strikes[holder] == struck else "\n", holder) for piece, holder in pieces])
        if any(re.search(r"\d", piece) for piece, _ in pieces):
            break
    return text.strip()


def _with_powers(pieces: list[tuple[str, Element]]) -> Iterator[tuple[str, Element]]:
    """Outside a price, raised digits after a number stay raised. Those of a link are a footnote."""
    before = ""
    for piece, holder in pieces:
        is_power = before.isdecimal() and _EXPONENT.fullmatch(piece) and holder.closest("sup")
        if not (is_power and holder.closest("sup a, a[href^='#']")):
            yield piece.translate(_AS_RAISED) if is_power else piece, holder
        before = piece.strip()[-1:] or before


def _is_raised(holder: Element) -> bool:
    return holder.closest("sup, small") is not None or bool(_CENTS_NAME.search(name_of(holder).lower()))


def _joined(pieces: list[tuple[str, Element]]) -> str:
    """Digits that meet across the edge of an element are not run together: 19 and 99 are seldom 1999."""
    settled: list[str] = []
    tail, last = "", None  # the end of the text so far, which the next piece may change
    for piece, holder in pieces:
        if _CENTS.fullmatch(piece) and _AFTER_EUROS.search(tail) and _is_raised(holder):
            tail, piece = tail.rstrip().removesuffix("€").rstrip(), f"{POINT}{piece.strip()} €"
        if holder != last and (number := _LAST_NUMBER.search(tail)) and (digits := re.match(r"\s*([.,]?)(\d+)", piece)):
            marked, touching = number[2] or digits[1], not tail[-1].isspace() and not piece[0].isspace()
            if marked and touching:
                pass
            elif not number[1] and len(digits[2]) == 2 and (marked or _is_raised(holder)):
                tail, piece = tail.rstrip().rstrip(".,"), POINT + piece.lstrip().lstrip(".,")
            elif holder.closest("sup") and len(digits[2]) == 1:
                continue  # a footnote
            elif number[1] or not (touching or digits.end() == len(piece.rstrip())):
                piece = f"\n{piece}"
            else:
                raise Missing(f"{quoted(tail + ' ' + piece)} is ambiguous: its digits are in separate elements")
        settled.append((tail + piece)[:-40])
        tail = (tail + piece)[-40:]
        last = holder if piece.strip() else last
    return "".join(settled) + tail
