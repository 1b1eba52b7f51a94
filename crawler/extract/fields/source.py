"""One response, as fields are read from it. Each view of it is made when a field first needs it."""

from functools import cached_property
from typing import Any

import orjson
from turbohtml import Document, Element, Node

from crawler.extract.addresses import Addresses
from crawler.extract.assembly import Assembly, body_of
from crawler.extract.decoding import parse_html, text_of
from crawler.extract.fields.customs import Customs
from crawler.extract.fields.missing import Missing
from crawler.extract.fields.paths import Graph
from crawler.extract.fields.shown import is_hidden
from crawler.extract.metadata import describe
from crawler.extract.stand_ins import place_streamed_parts
from crawler.model.page import HTML_TYPES, Content, Snapshot
from crawler.model.url import hostname_of

_CURRENCY_MARKUP = "[itemprop=priceCurrency], meta[property$='price:currency']"


class Source:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.is_html = snapshot.media_type in HTML_TYPES
        self._currencies: dict[Node, str | None] = {}

    @cached_property
    def _assembly(self) -> Assembly:
        if not self.is_html:
            raise Missing(f"the response is {self.snapshot.media_type}, not HTML")
        assembly = Assembly(self.snapshot)
        place_streamed_parts(body_of(assembly.document))
        return assembly

    @property
    def document(self) -> Document:
        return self._assembly.document

    def count(self, selector: str, *, shown: bool = False) -> int:
        return sum(not (shown and is_hidden(element)) for element in self.document.select(selector))

    def currency_in(self, scope: Node) -> str | None:
        """The first that its markup states. One scope can be a whole page of prices."""
        if scope not in self._currencies:
            marked = scope.select_one(_CURRENCY_MARKUP)
            self._currencies[scope] = _stated(marked) if marked else None
        return self._currencies[scope]

    @cached_property
    def addresses(self) -> Addresses:
        return self._assembly.addresses if self.is_html else Addresses(parse_html("", None), self.snapshot.url)

    @cached_property
    def metadata(self) -> Content:
        return describe(self.document, self.addresses, self.snapshot.headers) if self.is_html else Content()

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.metadata.json_ld)

    @cached_property
    def json(self) -> Any:
        try:
            return orjson.loads(text_of(self.snapshot.body, self.snapshot.charset))
        except (orjson.JSONDecodeError, UnicodeDecodeError):
            raise Missing("the response is not JSON") from None

    @cached_property
    def customs(self) -> Customs:
        stated = list(map(_stated, self.document.select(_CURRENCY_MARKUP))) if self.is_html else []
        stated += [str(thing.get("priceCurrency", "")) for things in self.graph.levels for thing in things]
        currencies = tuple({code.strip().upper() for code in stated if code})
        return Customs.of(self.metadata.language, hostname_of(self.snapshot.url), currencies)


def _stated(element: Element) -> str:
    return element.attr("content") or element.text
