"""Reads a set of fields from one response."""

from collections.abc import Mapping
from typing import Any

from turbohtml import Element

from crawler.extract.fields.matches import MAX_MATCHES, matches_of
from crawler.extract.fields.missing import Missing
from crawler.extract.fields.paths import Datum
from crawler.extract.fields.source import Source
from crawler.extract.fields.values import Match, value_of
from crawler.model.fields import Field, Price

MAX_CHARACTERS = 16 * 2**20  # of the text that one field's matches hold. Matches can lie inside one another
MAX_REASONS = 100  # for the nulls inside one field's list


class _TooMuch(Exception):
    """It ends the whole field, however deep in its rows it is met."""


def read_fields(fields: Mapping[str, Field], source: Source) -> tuple[dict[str, Any], dict[str, str]]:
    """The JSON value of each field, and the reason for each null, by a path such as `offers[2].price`."""
    values: dict[str, Any] = {}
    missing: dict[str, str] = {}
    product = None
    for name, field in fields.items():
        if field.product is not None:
            from crawler.extract.product.facts import MainProduct  # it loads Babel

            try:
                product = product or MainProduct(source)
                values[name] = product.fact(field.product)
            except Missing as reason:
                values[name], missing[name] = None, str(reason)
            continue
        reading = _Reading(source)
        try:
            values[name] = reading.field(name, field, None)
            missing |= reading.missing
        except _TooMuch as error:
            values[name], missing[name] = None, f"it holds over {error}. Narrow its selector"
    return values, missing


class _Reading:
    def __init__(self, source: Source) -> None:
        self.missing: dict[str, str] = {}
        self._source = source
        self._characters = self._matches = 0

    def field(self, path: str, field: Field, row: Match | None) -> Any:
        try:
            matches = matches_of(field, self._source, row)
        except Missing as reason:
            return False if field.type == "exists" else self._null(path, str(reason))
        if field.type == "exists":
            return True
        if field.all or field.type == "rows":
            return [self._value(f"{path}[{place}]", field, match) for place, match in enumerate(matches)]
        value = self._value(path, field, matches[0])
        # The first on a page is the main one, but the order of offers in JSON says nothing.
        if value and field.type == "price" and field.css is None and field.xpath is None:
            others = (Price.from_json(self._value(path, field, match)) for match in matches[1:])
            if any(other != Price.from_json(value) for other in others):
                return self._null(path, "the path leads to several prices. Pick one, as in offers.0.price, or set all")
        return value

    def _value(self, path: str, field: Field, match: Match) -> Any:
        self._spend(match)
        if field.type == "rows":
            return {name: self.field(f"{path}.{name}", inner, match) for name, inner in field.fields.items()}
        try:
            return value_of(match, field, self._source)
        except Missing as reason:
            return self._null(path, str(reason))

    def _spend(self, match: Match) -> None:
        text = match.text if isinstance(match, Element) else match.value if isinstance(match, Datum) else match
        self._characters += len(text) if isinstance(text, str) else 0
        self._matches += 1
        if self._characters > MAX_CHARACTERS:
            raise _TooMuch(f"{MAX_CHARACTERS:,} characters")
        if self._matches > 10 * MAX_MATCHES:
            raise _TooMuch(f"{10 * MAX_MATCHES:,} values")

    def _null(self, path: str, reason: str) -> Any:
        if len(self.missing) < MAX_REASONS:
            self.missing[path] = reason
        return None
