"""Tells the product that a page is about from the others that it describes."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote

from crawler.extract.fields.missing import Missing
from crawler.extract.fields.paths import kinds, listed
from crawler.extract.product.markup import Thing
from crawler.extract.product.offers import Offer, Things

_PRODUCTS = re.compile(r"(individual)?product(group|model)?|book|audiobook|vehicle|car|(aggregate)?offer")
_SELLERS = re.compile(r".*(page|pageelement|website|list|catalog|organization|business|store|article)")
_OF_OTHERS = (
    *("isRelatedTo", "isSimilarTo", "isAccessoryOrSparePartFor", "isConsumableFor", "addOn"),
    *("itemListElement", "item", "hasVariant", "workExample", "offers"),
)


class Identity:
    """What a page calls itself."""

    def __init__(self, things: Things, *, urls: list[str], titles: list[str]) -> None:
        """The first of `urls` is the one that was loaded, and the first of `titles` is the heading."""
        self._things = things
        self._paths = {_path(url) for url in urls if url}
        self._query = _query(urls[0])
        self._titles = [_words(title) for title in titles]

    def main(self, outermost: list[Thing], *, parts: frozenset[str] = frozenset()) -> list[Thing]:
        """Each description of the page's own product. `parts` are the ids of things that belong to others."""
        found = [thing for thing in self._products(outermost) if not self._is_elsewhere(thing)]
        own = [thing for thing in found if str(thing.get("@id")) not in parts]
        # Breadcrumbs are a list that ends with the page's own product.
        found = own or [thing for thing in found if self._is_here(thing) or self._is_the_heading(thing)]
        # Review widgets describe the product again, without its offers.
        for test in (self._is_here, self._is_the_heading, self._is_in_a_title, self._is_offered):
            if len({self._name(thing) for thing in found} - {()}) > 1:
                kept = [thing for thing in found if test(thing)]
                names = set(map(self._name, kept))
                found = [thing for thing in found if self._name(thing) in names] or found
        groups = {str(thing.get("inProductGroupWithID") or thing.get("isVariantOf") or id(thing)) for thing in found}
        if len(names := {self._name(thing) for thing in found} - {()}) > 1 and len(groups) > 1:
            raise Missing(f"the page describes {len(names)} products, and none is plainly its own")
        return found

    def chosen(self, offers: list[Offer]) -> list[Offer]:
        """Those of the variant that the page's address names, and new ones before used ones."""
        values = {value for _, value in self._query}
        here = [offer for offer in offers if _path(offer.url) in self._paths] or offers
        named = [offer for offer in here if (query := _query(offer.url)) and query <= self._query]
        offers = named or [offer for offer in offers if len(offer.sku) > 3 and offer.sku in values] or here
        return [offer for offer in offers if not offer.used] or offers

    def _products(self, outermost: list[Thing]) -> Iterator[Thing]:
        for outer in outermost:
            for thing in (outer, *self._things.under(outer, "mainEntity", "object")):
                if "offer" in kinds(thing) and (offered := self._things.under(thing, "itemOffered")):
                    yield from (product | {"offers": thing} for product in offered)
                elif any(map(_PRODUCTS.fullmatch, kinds(thing))) or (
                    "offers" in thing and not any(map(_SELLERS.fullmatch, kinds(thing)))
                ):
                    yield thing

    def _name(self, thing: Thing) -> tuple[str, ...]:
        return _words(self._things.text(thing, "name"))

    def _urls(self, thing: Thing) -> list[str]:
        return [url for part in (thing, *self._things.under(thing, "offers")) if (url := self._things.url(part))]

    def _is_here(self, thing: Thing) -> bool:
        return any(_path(url) in self._paths for url in self._urls(thing))

    def _is_the_heading(self, thing: Thing) -> bool:
        return self._name(thing) == self._titles[0]

    def _is_in_a_title(self, thing: Thing) -> bool:
        name = " ".join(self._name(thing))
        return any(f"{' '.join(title)} ".startswith(f"{name} ") for title in self._titles)

    def _is_offered(self, thing: Thing) -> bool:
        return "offers" in thing or "hasVariant" in thing

    def _is_elsewhere(self, thing: Thing) -> bool:
        """A shop can have several addresses for one product, so its name must be strange to the page too."""
        name, known = set(self._name(thing)), {word for title in self._titles for word in title}
        return bool(self._urls(thing)) and not self._is_here(thing) and 2 * len(name & known) < len(name)


def parts_of(things: list[Thing]) -> frozenset[str]:
    """The ids that are named as a variant, an offer, a related product or an item of a list."""
    values = (value for thing in things for key in _OF_OTHERS for value in listed(thing.get(key)))
    return frozenset(str(value["@id"]) for value in values if isinstance(value, dict) and "@id" in value)


def _words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", text.casefold()))


def _path(url: str) -> str | None:
    return unquote(re.sub(r"^(\w+:)?//[^/?#]*|[?#].*", "", url)).strip("/").lower() if url else None


def _query(url: str) -> set[tuple[str, str]]:
    return set(parse_qsl(url.partition("#")[0].partition("?")[2]))
