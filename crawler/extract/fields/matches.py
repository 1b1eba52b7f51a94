"""Finds what a field's selector or path matches, less what a reader would pass over."""

import math
import re

from turbohtml import Document, Element, XPathString

from crawler.extract.fields.missing import Missing, quoted
from crawler.extract.fields.paths import Datum, follow, keys_of
from crawler.extract.fields.shown import figures_of, is_hidden, is_struck
from crawler.extract.fields.source import Source
from crawler.extract.fields.values import Match
from crawler.model.fields import Field

MAX_MATCHES = 50_000


def matches_of(field: Field, source: Source, row: Match | None) -> list[Match]:
    """At least one, in the page's order."""
    if field.json_ld is not None or field.json is not None:
        found: list[Match] = list(_data(field, source, row))
    elif field.css is not None or field.xpath is not None:
        scope = source.document if row is None else row
        if not isinstance(scope, Document | Element):
            raise Missing("the row is not an element, so no selector can match in it")
        found = _seen(_nodes(field, scope), field, scope)
    else:
        found = [] if row is None else [row]
    if not found:
        raise Missing(f"nothing matches {quoted(field.css or field.xpath or field.json_ld or field.json or '')}")
    return found


def _data(field: Field, source: Source, row: Match | None) -> list[Datum]:
    if isinstance(row, Datum):
        return follow([row], keys_of(field.json or field.json_ld or ""), source.graph.named)
    if field.json_ld is not None:
        return source.graph.find(field.json_ld)
    return follow([Datum(source.json)], keys_of(field.json or ""), {})


def _nodes(field: Field, scope: Document | Element) -> list[tuple[Match, Element | None]]:
    """Each match, with the element that shows it."""
    if field.css is not None:
        return [(element, element) for element in scope.select(field.css)]
    path = field.xpath or ""
    if isinstance(scope, Element):  # from the root, every row would get the first row's value
        path = re.sub(r"^(\s*(?:[\w-]*\(\s*)*)//", r"\1.//", path)
    try:
        result: object = scope.xpath(path, smart_strings=True)
    except (ValueError, TypeError) as error:
        raise Missing(f"the XPath cannot be evaluated: {error}") from None
    if isinstance(result, float) and not math.isfinite(result):
        raise Missing("the XPath gives no number")
    if isinstance(result, float | bool):
        whole = isinstance(result, float) and result.is_integer() and abs(result) < 2**53
        return [(Datum(int(result) if whole else result), None)]
    found: list[tuple[Match, Element | None]] = []
    for node in result if isinstance(result, list) else [result]:
        if isinstance(node, Element):
            found.append((node, node))
        elif isinstance(node, XPathString):
            if node.strip():
                found.append((Datum(str(node)) if node.is_attribute else str(node), node.getparent()))
        elif isinstance(node, str) and node:
            found.append((node, None))
    return found


def _seen(found: list[tuple[Match, Element | None]], field: Field, scope: Document | Element) -> list[Match]:
    """Hidden matches count only where none is shown, and a hidden price never does."""
    if len(found) > MAX_MATCHES:
        raise Missing(f"it has over {MAX_MATCHES:,} matches")
    if not found:
        return []
    kept = [(match, shower) for match, shower in found if shower is None or not is_hidden(shower, scope)]
    if not kept and field.type == "exists":
        return [match for match, shower in found if shower and _is_data(shower)]
    if not kept and field.type == "price" and not field.attr:
        kept = [(match, shower) for match, shower in found if isinstance(match, Datum) or (shower and _is_data(shower))]
        if not kept:
            raise Missing("the price is hidden")
    kept = kept or found
    if field.type == "price" and not (kept := [pair for pair in kept if _is_wanted_price(*pair, field)]):
        raise Missing("no price is struck through" if field.struck else "it is struck through. To read it, set struck")
    return [match for match, _ in kept]


def _is_data(element: Element) -> bool:
    """Whether it is of a kind that is never shown."""
    return element.tag in ("meta", "input", "script", "link")


def _is_wanted_price(match: Match, shower: Element | None, field: Field) -> bool:
    if shower is None:
        return True
    if is_struck(shower):
        return field.struck
    if not isinstance(match, Element) or field.attr or not shower.select_one("*"):
        return not field.struck
    try:
        former, present = (bool(re.search(r"\d", figures_of(shower, struck=struck))) for struck in (True, False))
    except Missing:
        return True  # reading it will say why
    return former if field.struck else present or not former
