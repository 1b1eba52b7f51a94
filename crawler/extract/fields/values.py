"""Turns one match of a field into a JSON value of the field's type."""

import html
import re
from decimal import Decimal
from typing import Any, NamedTuple

import orjson
from turbohtml import Element

from crawler.extract.fields.dates import read_date
from crawler.extract.fields.missing import Missing, quoted
from crawler.extract.fields.numerals import machine_number, read_number
from crawler.extract.fields.paths import Datum
from crawler.extract.fields.shown import figures_of, text_of
from crawler.extract.fields.source import Source
from crawler.model.fields import Field, Price

Match = Element | Datum | str  # a str is a text node that XPath found

_TRUTHS = dict.fromkeys(("true", "yes", "on", "1", "instock", "available", "limitedavailability", "✓", "✔"), True)
_TRUTHS |= dict.fromkeys(("false", "no", "off", "0", "outofstock", "soldout", "unavailable", "notavailable"), False)
_TRUTHS |= dict.fromkeys(("notinstock", "discontinued", "✗", "✘"), False)
_SWITCHES = frozenset({"checked", "disabled", "hidden", "open", "readonly", "required", "selected"})
_VALUE_ATTRIBUTES = {"meta": "content", "input": "value", "link": "href", "img": "alt"}
_ADDRESS_ATTRIBUTES = ("href", "data-src", "src", "action", "content")


class Written(NamedTuple):
    text: str
    for_machines: bool = False  # so a dot is a decimal point


def value_of(match: Match, field: Field, source: Source) -> Any:
    text, for_machines = _written(match, field, source)
    if field.pattern is not None:
        found = re.search(field.pattern, text)
        if field.type == "bool":
            return found is not None
        if not found:
            raise Missing(f"the pattern does not match {quoted(text)}")
        text = next((group for group in found.groups() if group is not None), found[0])
    if not (text := text.strip()):
        raise Missing("it is empty")
    exact = machine_number(text) if for_machines and field.type in ("number", "price") else None
    match field.type:
        case "number":
            return _json_number(read_number(text, source.customs) if exact is None else exact)
        case "price":
            return _price(text, exact, match, source).to_json()
        case "date":
            return read_date(text, source.customs)
        case "bool":
            return _truth(text)
        case "url":
            return _url(text, source, for_machines=for_machines)
    return text


def _written(match: Match, field: Field, source: Source) -> Written:
    if isinstance(match, str):
        return Written(" ".join(match.split()))
    if isinstance(match, Datum):
        return Written(_json_text(match.value, field, source), for_machines=True)
    if field.attr:
        value = match.attr(field.attr.lower())
        if field.type == "bool" and field.attr.lower() in _SWITCHES:
            return Written(str(value is not None))
        if value is None:
            raise Missing(f"the element has no {field.attr} attribute")
        return Written(value, for_machines=True)
    if field.type == "bool" and match.matches("input:is([type=checkbox], [type=radio])"):
        return Written(str(match.attr("checked") is not None))
    if (value := _own_value(match, field)) is not None:
        return Written(value, for_machines=True)
    if match.tag == "select":
        match = match.select_one("option[selected]") or match.select_one("option") or match
    if field.type in ("price", "number"):
        return Written(figures_of(match, struck=field.struck, is_price=field.type == "price"))
    return Written(match.text if match.tag in ("script", "pre", "textarea") else text_of(match))


def _own_value(element: Element, field: Field) -> str | None:
    """The value that HTML gives an element apart from its text."""
    if field.type == "url":
        holder = element if any(map(element.attr, _ADDRESS_ATTRIBUTES)) else element.select_one("a[href], img[src]")
        return next(filter(None, map(holder.attr, _ADDRESS_ATTRIBUTES)), None) if holder else None
    if name := _VALUE_ATTRIBUTES.get(element.tag):
        return element.attr(name) or ""
    if field.type == "text" or field.pattern is not None:
        return None
    if field.type == "date" and len(times := element.select("time[datetime]")) == 1:
        element = times[0]
    return element.attr({"time": "datetime", "data": "value"}.get(element.tag, "content")) or None


def _json_text(value: Any, field: Field, source: Source) -> str:
    if isinstance(value, dict):
        keys = ("@value", "url", "@id") if field.type == "url" else ("@value",)
        value = next((value[key] for key in keys if key in value), value)
    if isinstance(value, dict | list):
        raise Missing("the path ends at an object or a list. Add the key of one value in it")
    if not isinstance(value, str):
        return orjson.dumps(value).decode()
    # Templates escape JSON-LD as they would HTML. Only whole references count, since a URL can hold "&copy=1".
    return re.sub(r"&#?\w{1,30};", lambda entity: html.unescape(entity[0]), value) if source.is_html else value


def _json_number(number: Decimal) -> int | float:
    return int(number) if number == number.to_integral_value() else float(number)


def _price(text: str, exact: Decimal | None, match: Match, source: Source) -> Price:
    from crawler.extract.fields.currencies import code_in, currency_of, sign_pattern  # these load Babel
    from crawler.extract.fields.prices import read_price

    stated = code_in(match.currency if isinstance(match, Datum) else _stated_currency(match, source))
    if exact is None:
        return read_price(text, source.customs, stated)
    if not stated and isinstance(match, Element):
        shown = {currency_of(sign, source.customs) for sign in sign_pattern().findall(match.text[:200])}
        stated = shown.pop() if len(shown) == 1 else None
    return Price(exact, stated)


def _stated_currency(match: Element | str, source: Source) -> str | None:
    if isinstance(match, str):
        return None
    if holder := match.closest("[data-currency]"):
        return holder.attr("data-currency")
    scope = match.closest("[itemscope], head") or (match.parent if match.tag == "meta" else None)
    return source.currency_in(scope) if scope else None


def _truth(text: str) -> bool:
    word = re.sub(r"^https?://schema\.org/|[\s_.!-]", "", text.lower())
    if word not in _TRUTHS:
        raise Missing(f'{quoted(text)} is neither yes nor no. Give a pattern for yes, or use type = "exists"')
    return _TRUTHS[word]


def _url(text: str, source: Source, *, for_machines: bool) -> str:
    # Nearly any text is a valid relative address, so what a page shows must be a whole one.
    if (for_machines or re.fullmatch(r"(?i:https?://|/)\S*", text)) and (url := source.addresses.absolute(text)):
        return url
    raise Missing(f"{quoted(text)} is not an http or https address")
