"""Settles the main product's name, prices and stock from all that a page says of them."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from crawler.extract.fields.missing import Missing
from crawler.extract.fields.source import Source
from crawler.extract.product.identity import Identity, parts_of
from crawler.extract.product.layout import Layout
from crawler.extract.product.markup import Thing, marked_things, open_graph, shared_product
from crawler.extract.product.offers import Offer, Things, is_dearer
from crawler.model.fields import Price, ProductFact


class Account(NamedTuple):
    """What one kind of markup says."""

    name: str
    offers: list[Offer]

    @property
    def prices(self) -> list[Price]:
        return list(dict.fromkeys(offer.price for offer in self.offers if offer.price))


class MainProduct:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._layout = Layout(source)
        self._things = Things(source)
        self._accounts, self._doubt = self._gather()

    def fact(self, fact: ProductFact) -> Any:
        """As a JSON value."""
        if not self._accounts:
            raise Missing(self._doubt)
        match fact:
            case "name":
                return self._name()
            case "price":
                return self._price.to_json()
            case "in_stock":
                return self._in_stock()
            case "on_sale":
                return self._former is not None
        if self._former is None:
            raise Missing("the product has no former price")
        return self._former.to_json()

    def _gather(self) -> tuple[list[Account], str]:
        """JSON-LD's, then that of microdata and RDFa, then Open Graph's. And the reason, should there be none."""
        source, tags = self._source, open_graph(self._source.document)
        identity = Identity(
            self._things,
            urls=[source.snapshot.url, source.metadata.canonical or "", *tags.get("url", [])],
            titles=[self._layout.heading, source.metadata.title, *tags.get("title", [])],
        )
        accounts, reason = [], "the page describes no product in JSON-LD, microdata, RDFa or Open Graph"
        for outermost, parts in self._described(tags):
            try:
                products = identity.main(outermost, parts=parts)
            except Missing as doubt:
                reason = str(doubt)
                continue
            if products:
                offers = [offer for offer in self._things.offers(products) if offer.price or offer.in_stock is not None]
                name = next(filter(None, (self._things.text(product, "name") for product in products)), "")
                accounts.append(Account(name, identity.chosen(offers)))
        return accounts, reason

    def _described(self, tags: dict[str, list[str]]) -> Iterator[tuple[list[Thing], frozenset[str]]]:
        if levels := self._source.graph.levels:
            yield levels[0], parts_of([thing for level in levels for thing in level])
        yield marked_things(self._source.document, self._layout), frozenset()
        if shared := shared_product(tags, self._layout.heading):
            yield [shared], frozenset()

    def _name(self) -> str:
        if name := next((account.name for account in self._accounts if account.name), None):
            return name
        raise Missing("the product's markup gives no name")

    @cached_property
    def _price(self) -> Price:
        stated = [prices for account in self._accounts if (prices := account.prices)]
        if not stated:
            raise Missing("the product's markup gives no price above 0")
        # Some shops leave the usual price in their markup during a sale, or give it there without tax.
        objections = [
            {price: self._layout.objection(price, alone=len(prices) == 1) for price in prices} for prices in stated
        ]
        held = [[price for price, objection in account.items() if not objection] for account in objections]
        if not (held := [prices for prices in held if prices]):
            raise Missing(f"the markup gives {stated[0][0]}, which the page {objections[0][stated[0][0]]}")
        prices, *others = held
        if len(prices) > 1:
            named = (other for other in others if len(other) == 1 and other[0] in prices)
            prices = self._layout.nearest(prices) or next(named, prices)
        if len(prices) > 1:
            low, high = min(prices, key=float), max(prices, key=float)
            raise Missing(f"the product has offers from {low} to {high}. List the address of one variant")
        alike = (price for other in held for price in other if price == prices[0] and price.currency)
        return next(alike, prices[0])

    @cached_property
    def _former(self) -> Price | None:
        price = self._price
        formers = [self._layout.former_beside(price)]
        for account in self._accounts:
            if len(stated := {offer.former for offer in account.offers if offer.price == price}) == 1:
                formers += stated
        former = next((former for former in formers if former and is_dearer(former, price)), None)
        return former and Price(former.amount, price.currency or former.currency)

    def _in_stock(self) -> bool:
        """Whether any offer at the product's price can be had."""
        try:
            price = self._price
        except Missing:
            price = None
        for account in self._accounts:
            offers = [offer for offer in account.offers if price and offer.price == price] or account.offers
            states = {offer.in_stock for offer in offers} - {None}
            if len(states) > 1 and price is None:
                raise Missing("some of the product's offers are in stock and some are not")
            if states:
                return True in states
        raise Missing("the product's markup does not say whether it is in stock")
