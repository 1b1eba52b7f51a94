"""Follows a path of keys through JSON, and through a page's JSON-LD."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from crawler.extract.fields.missing import Missing

_CURRENCY_KEYS = ("priceCurrency", "currency", "currencyCode", "currency_code")


class Datum(NamedTuple):
    value: Any
    currency: Any = None  # as the nearest object around it states it


def keys_of(path: str) -> list[str]:
    """`items[0].name`, `items.0.name` and `$.items[0].name` are one path."""
    return [key for key in re.split(r"[.\[\]]", path.strip().removeprefix("$")) if key not in ("", "*")]


def follow(starts: Iterable[Datum], keys: list[str], named: dict[str, Any]) -> list[Datum]:
    """A key applies to every item of a list. `named` holds the objects that an `@id` can stand for."""
    level = list(starts)
    for key in keys:
        if key.isdecimal() and len(key) < 10 and not any(_has(datum.value, key) for datum in level):
            level = [item for datum in level for item in _items([datum])[int(key) : int(key) + 1]]
        else:
            objects = [(resolved(value, named), currency) for value, currency in _items(level)]
            level = [
                Datum(value[key], next(filter(None, map(value.get, _CURRENCY_KEYS)), currency))
                for value, currency in objects
                if _has(value, key)
            ]
            # Objects that name each other would otherwise multiply at each key.
            level = list({id(datum.value): datum for datum in level}.values()) if _all_nested(level) else level
        if not level:
            raise Missing(f'there is no "{key}" on the path')
    return [datum for datum in _items(level) if datum.value is not None]


def _all_nested(level: list[Datum]) -> bool:
    return all(isinstance(datum.value, dict | list) for datum in level)


def _has(value: Any, key: str) -> bool:
    return isinstance(value, dict) and key in value


def resolved(value: Any, named: dict[str, Any]) -> Any:
    return named.get(str(value["@id"]), value) if _has(value, "@id") and value.keys() <= {"@id", "@type"} else value


def _items(level: list[Datum]) -> list[Datum]:
    return [Datum(item, currency) for value, currency in level for item in listed(value)]


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class Graph:
    """The objects of a page's JSON-LD."""

    def __init__(self, json_ld: list[Any]) -> None:
        self.levels: list[list[dict[str, Any]]] = []
        level = json_ld
        while things := [thing for value in level for thing in listed(value) if isinstance(thing, dict)]:
            things += [inner for thing in things for inner in listed(thing.get("@graph")) if isinstance(inner, dict)]
            self.levels.append(things)
            level = [value for thing in things for key, value in thing.items() if key != "@graph"]
        described = (thing for things in reversed(self.levels) for thing in things if thing.keys() - {"@id", "@type"})
        self.named = {str(thing["@id"]): thing for thing in described if "@id" in thing}

    def find(self, path: str) -> list[Datum]:
        """From the outermost objects of the path's type, so that a product's related products are left out."""
        kind, *keys = keys_of(path)
        for things in self.levels:
            if found := [thing for thing in things if kind.lower() in kinds(thing)]:
                return follow([Datum(found)], keys, self.named)
        raise Missing(f"the page has no JSON-LD of type {kind}")


def kinds(thing: dict[str, Any]) -> list[str]:
    return [re.split("[/:#]", str(kind))[-1].lower() for kind in listed(thing.get("@type"))]
