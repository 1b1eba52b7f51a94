"""Reads what a product is offered at, from schema.org's many ways to say it."""

import contextlib
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from babel.numbers import get_currency_precision
from turbohtml import Element

from crawler.extract.fields.currencies import code_in
from crawler.extract.fields.missing import Missing
from crawler.extract.fields.paths import Datum, kinds, listed, resolved
from crawler.extract.fields.source import Source
from crawler.extract.fields.values import value_of
from crawler.extract.product.markup import Thing
from crawler.model.fields import Field, Price

MAX_OFFERS = 5000

_MAX_FORMERS = 20
_STOCK = dict.fromkeys(("instock", "limitedavailability", "onlineonly", "instoreonly", "madetoorder"), True)
_STOCK |= dict.fromkeys(("available", "availablefororder"), True)
_STOCK |= dict.fromkeys(("outofstock", "oos", "soldout", "discontinued", "reserved"), False)
_STOCK |= dict.fromkeys(("preorder", "presale", "backorder", "pending"), False)
_FORMER_TYPES = frozenset({"listprice", "strikethroughprice", "regularprice", "msrp", "srp"})
_PRICE_KINDS = frozenset({"pricespecification", "unitpricespecification", "compoundpricespecification", "none"})
# Keys that make a price an instalment, or one that not everybody pays.
_CONDITIONS = ("priceComponentType", "billingDuration", "billingIncrement", "validForMemberTier")


class Offer(NamedTuple):
    price: Price | None
    former: Price | None
    in_stock: bool | None
    url: str
    sku: str
    used: bool


class Things:
    """Reads the values of a page's things."""

    def __init__(self, source: Source) -> None:
        self._source = source

    def under(self, thing: Thing, *keys: str) -> list[Thing]:
        values = (item for key in keys for value in listed(thing.get(key)) for item in listed(value))
        return [resolved(value, self._source.graph.named) for value in values if isinstance(value, dict)]

    def text(self, thing: Thing, key: str, *, attr: str | None = None) -> str:
        for value in listed(thing.get(key)):
            if isinstance(value, Element):
                value = (attr and value.attr(attr)) or value.attr("content") or value
            elif isinstance(value, dict) and "@id" in value:
                value = value["@id"]
            with contextlib.suppress(Missing):
                if value is not None:
                    match = value if isinstance(value, Element) else Datum(value)
                    return " ".join(value_of(match, Field(), self._source).split())
        return ""

    def url(self, thing: Thing) -> str:
        return self.text(thing, "url", attr="href")

    def term(self, thing: Thing, key: str) -> str:
        """`https://schema.org/InStock` and `in stock` are both `instock`."""
        return re.sub(r".*[/:#]|[\W_]", "", self.text(thing, key, attr="href")[:200].lower())

    def offers(self, descriptions: list[Thing]) -> list[Offer]:
        """Those of a product. Its variants' if they have prices, since a group's own only sums them up."""
        found: list[Offer] = []
        for product in descriptions:
            start = len(found)
            for holders in (self.under(product, "hasVariant", "workExample"), [product]):
                if not any(offer.price for offer in found[start:]):
                    found += islice(self._offers(holders), MAX_OFFERS + 1)
            if len(found) > MAX_OFFERS:
                raise Missing(f"the product has over {MAX_OFFERS:,} offers")
        return found

    def _offers(self, products: list[Thing]) -> Iterator[Offer]:
        for product in products:
            for outer in self.under(product, "offers", "Offers") or [product]:
                for offer in self.under(outer, "offers") or [outer]:
                    yield from self._priced({"priceCurrency": outer.get("priceCurrency")} | offer, product)

    def _priced(self, offer: Thing, product: Thing) -> Iterator[Offer]:
        currency = self.text(offer, "priceCurrency")
        specified: list[Price] = []
        formers: list[Price] = []
        for part in self.under(offer, "priceSpecification"):
            if self._is_whole_price(part):
                is_former = self.term(part, "priceType") in _FORMER_TYPES
                (formers if is_former else specified).extend(self._prices(part, currency, "price"))
        del formers[_MAX_FORMERS:]  # each is held against each price
        prices = self._prices(offer, currency, "price") or specified
        prices = prices or self._prices(offer, currency, "lowPrice", "highPrice")
        each: list[Price | None] = [*prices] or [None]
        for price in each:
            yield Offer(
                price=price,
                former=min((former for former in formers if is_dearer(former, price)), default=None, key=float),
                in_stock=_STOCK.get(self.term(offer, "availability")),
                url=self.url(offer) or self.url(product),
                sku=self.text(offer, "sku") or self.text(product, "sku"),
                used=self.term(offer, "itemCondition").startswith(("used", "refurbished", "damaged")),
            )

    def _is_whole_price(self, part: Thing) -> bool:
        """And not that of shipping, an instalment or a kilo."""
        measures = (self.text(amount, "unitCode") for amount in self.under(part, "referenceQuantity"))
        return (
            _PRICE_KINDS.issuperset(kinds(part))
            and not any(map(part.get, _CONDITIONS))
            and all(unit in ("", "C62", "EA", "H87") for unit in measures)  # the codes for one piece
        )

    def _prices(self, thing: Thing, currency: str, *keys: str) -> list[Price]:
        """Without 0, which shops write where they have no price."""
        currency = self.text(thing, "priceCurrency") or currency
        found: list[Any] = []
        for value in (value for key in keys for value in listed(thing.get(key))):
            with contextlib.suppress(Missing):
                match = value if isinstance(value, Element) else Datum(value, currency)
                found.append(Price.from_json(value_of(match, Field(type="price"), self._source)))
        return [_charged(price, price.currency or code_in(currency)) for price in found if price and price > 0]


def _charged(price: Price, currency: str | None) -> Price:
    """Shops add tax in floating point, and write 198.99996 for 199. Fuel and small parts do cost parts of a cent."""
    if price >= 1 and price != round(price, 3):
        price = round(price, get_currency_precision(currency) if currency else 2)
    return Price(price.amount, currency)


def is_dearer(former: Price, price: Price | None) -> bool:
    return price is not None and former.currency in (None, price.currency or former.currency) and former > price
