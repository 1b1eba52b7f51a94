"""Reads microdata, RDFa and Open Graph into the shape of JSON-LD, so that one set of rules serves them all."""

import re
from typing import Any

from turbohtml import Document, Element

from crawler.extract.fields.shown import is_struck
from crawler.extract.product.layout import Layout

Thing = dict[str, Any]  # a value is JSON, or the element that holds it

_SCOPES = "[itemscope], [typeof]"
_OPEN_GRAPH = re.compile(r"(?:og:|product:)+(.+)")
_FORMER_KEYS = ("original_price:amount", "price:standard_amount")


def marked_things(document: Document, layout: Layout) -> list[Thing]:
    """The items that are no property of another, less those on the cards of other products."""
    things: dict[Element, Thing] = {}
    outermost: list[Thing] = []
    for element in document.select(f"{_SCOPES}, [itemprop], [property]"):
        value: Thing | Element = element
        if element.matches(_SCOPES):
            kinds = element.attr("itemtype") or element.attr("typeof") or ""
            value = things[element] = {"@type": kinds.split()}
        keys = (element.attr("itemprop") or element.attr("property") or "").split()
        scope = element.parent.closest(_SCOPES) if keys and isinstance(element.parent, Element) else None
        if scope is None:
            if isinstance(value, dict) and not layout.is_of_another(element):
                outermost.append(value)
            continue
        for key in (re.split("[/:#]", key)[-1] for key in keys):
            if key not in ("price", "offers") or not (is_struck(element) or layout.is_of_another(element)):
                things[scope].setdefault(key, []).append(value)
    return outermost


def open_graph(document: Document) -> dict[str, list[str]]:
    """Each key's values, without the prefix that says `og` or `product`."""
    tags: dict[str, list[str]] = {}
    for meta in document.iter_elements("meta"):
        key = _OPEN_GRAPH.fullmatch((meta.attr("property") or meta.attr("name") or "").lower())
        if key and (content := (meta.attr("content") or "").strip()):
            tags.setdefault(key[1], []).append(content)
    return tags


def shared_product(tags: dict[str, list[str]], heading: str) -> Thing | None:
    """The product that Open Graph describes, if it describes one."""
    if "price:amount" not in tags and not re.fullmatch(r"(og:)?product(\.item)?", tags.get("type", [""])[0].lower()):
        return None
    title = tags.get("title", [""])[0]
    prices, formers = tags.get("price:amount", []), [value for key in _FORMER_KEYS for value in tags.get(key, [])]
    if sale := tags.get("sale_price:amount"):
        if any(key.startswith("sale_price_dates") for key in tags):  # it may not be on, so the page must show which
            prices = prices + sale
        elif any(re.search("[1-9]", amount) for amount in sale):
            prices, formers = sale, formers or prices
    offer = {
        "price": prices,
        "priceCurrency": tags.get("price:currency") or tags.get("sale_price:currency"),
        "priceSpecification": [{"price": former, "priceType": "ListPrice"} for former in formers],
        "availability": tags.get("availability"),
    }
    # The title tends to add the shop's name to the heading.
    return {"name": heading if heading and heading.casefold() in title.casefold() else title, "offers": offer}
