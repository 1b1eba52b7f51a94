"""Checks a field before any page is loaded."""

import re

import turbohtml

from crawler.extract.fields.paths import keys_of
from crawler.model.fields import Field

MAX_DEPTH = 5

_PLACES = ("css", "xpath", "json_ld", "json")


def field_problem(field: Field) -> str | None:
    """Why this field cannot be read, with the way out, or None if it can."""
    return _problem(field, None, 1)


def _problem(field: Field, row_place: str | None, depth: int) -> str | None:
    if field.product is not None:
        if row_place is not None:
            return "product reads the page's main product, which is not in a row. Move it out of the rows."
        alone = field == Field(product=field.product)
        return None if alone else "product finds its own value and type. Take the other keys out."
    places = [place for place in _PLACES if getattr(field, place) is not None]
    if len(places) > 1:
        return f"it has both {places[0]} and {places[1]}. Keep one."
    if not places and row_place is None:
        return 'it does not say where it is. Give one of css, xpath, json_ld, json and product, like css = ".price".'
    place = places[0] if places else row_place or ""
    in_json = place.startswith("json")
    if row_place and in_json != row_place.startswith("json"):
        return f"its rows are found by {row_place}, so {place} cannot be used in them. Use {row_place}."
    if field.attr is not None and (in_json or not re.fullmatch(r"[^\s\"'<>/=@\[\]]+", field.attr)):
        return 'attr names an attribute of an element that css or xpath finds, like attr = "href".'
    if (
        problem := _place_problem(field, in_row=row_place is not None)
        or _pattern_problem(field)
        or _type_problem(field)
    ):
        return problem
    if field.fields and depth == MAX_DEPTH:
        return f"rows are nested more than {MAX_DEPTH} deep. Flatten them."
    problems = ((name, _problem(inner, place, depth + 1)) for name, inner in field.fields.items())
    return next((f"fields.{name}: {problem}" for name, problem in problems if problem), None)


def _place_problem(field: Field, *, in_row: bool) -> str | None:
    page = turbohtml.parse("<p>")
    selector = field.css if field.xpath is None else field.xpath
    if selector is not None and re.search(r"[=(,]\s*[“”‘’„]", selector):
        return "its selector has curly quotes, which would be matched as letters. Use straight ones."
    if field.css is not None and field.css.lstrip().startswith(("/", "./", "(/")):
        return "its css is XPath. Give it as xpath."
    if field.css is not None and re.search(r"::(text|attr)", field.css):
        return 'css has no ::text or ::attr. Text is read by default, and an attribute with attr = "href".'
    try:
        if selector is not None:
            page.select(selector) if field.xpath is None else page.xpath(selector)
    except (ValueError, TypeError, RecursionError) as error:
        example = 'a CSS selector, like ".price"' if field.xpath is None else 'XPath 1.0, like "//h1"'
        return f"its selector cannot be read ({str(error)[-200:]}). Write {example}."
    if field.json_ld is not None and len(keys_of(field.json_ld)) < (
        1 if in_row or field.type in ("rows", "exists") else 2
    ):
        return 'json_ld is a type and then keys, like "Product.offers.price".'
    if re.search(r"\.\.|\[[^\d*]", field.json or field.json_ld or ""):
        return 'a path has only keys and numbers, like "items.0.name", with no filters.'
    return None


def _pattern_problem(field: Field) -> str | None:
    try:
        re.compile(field.pattern or "")
    except (re.error, RecursionError, OverflowError, ValueError) as error:
        return f"its pattern is not a regular expression ({error}). Write it in single quotes, like '(\\d+) left'."
    return None


def _type_problem(field: Field) -> str | None:
    if field.type == "rows" and not field.fields:
        return 'rows need fields of their own, like fields = { name = { css = "h3" } }.'
    if field.fields and field.type != "rows":
        return 'only rows have fields of their own. Add type = "rows".'
    if field.type in ("rows", "exists") and (field.attr is not None or field.pattern is not None):
        return f'type = "{field.type}" reads no text, so it takes no attr or pattern. Take it out.'
    if field.type == "exists" and field.all:
        return 'type = "exists" is one answer for the whole page. Take out all.'
    if field.struck and (field.type != "price" or field.json is not None or field.json_ld is not None):
        return 'struck is for a field of type = "price" that css or xpath finds. Take it out.'
    return None
