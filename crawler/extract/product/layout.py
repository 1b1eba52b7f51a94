"""Where a page shows its own product's price, and the former price beside it."""

import contextlib
import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, partial
from itertools import islice

from turbohtml import Element, Text

from crawler.extract.fields.currencies import sign_pattern
from crawler.extract.fields.missing import Missing
from crawler.extract.fields.prices import read_price
from crawler.extract.fields.shown import figures_of, is_hidden, is_struck, length_of, text_of, up_from
from crawler.extract.fields.source import Source
from crawler.extract.looks import name_of
from crawler.model.fields import Price

_OTHERS_NAME = re.compile(r"related|recommend|up-?sell|cross-?sell|similar|recently|also[-_]?(?:like|bought|viewed)")
_SHIPPING = re.compile(r"(?i)shipping|delivery|postage|versand|livraison|envío|spedizione|verzend|送料")
_FORMER_LABEL = re.compile(
    r"(?i)\b(?:was|rrp|msrp|(?:list|regular|original) price|compare at|comp\. value|statt|uvp|au lieu de|antes):?\s*"
    r"([^\d\s]{0,4} ?\d+(?:[., ]\d{3})*(?:[.,]\d\d)?(?: ?[€£$])?)"
)
_NOT_A_TAG = "script, style, noscript, template, select, head, nav, footer"
_MAX_TAG = 60  # characters of an element that shows one price
_MAX_BOX = 160  # of one that shows a price with its former price, the saving and a note on tax
_MAX_CARD = 300
_MAX_CANDIDATES = 200


class Layout:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._lengths: dict[Element, int] = {}
        self._amounts: dict[tuple[str, str | None, bool], dict[Decimal, list[Element]]] = {}
        self._cards: dict[Element, bool] = {}
        headings = [
            heading
            for heading in source.document.select("h1")[:_MAX_CANDIDATES]
            if not is_hidden(heading) and text_of(heading)
        ]
        # Some shops give their logo an h1 too.
        self._heading = min(headings, key=lambda heading: heading.matches("nav h1, a h1, h1:has(a)"), default=None)
        self.heading = " ".join(text_of(self._heading).split()) if self._heading else ""
        self._steps = {holder: step for step, holder in enumerate(up_from(self._heading))} if self._heading else {}

    def is_of_another(self, element: Element) -> bool:
        """Whether it is on the card of another product, or among the related ones."""
        return any(self._is_card(holder) for holder in up_from(element) if holder not in self._steps)

    def nearest(self, prices: list[Price]) -> list[Price]:
        """Those of `prices` that are shown, not struck through, and nearest to the heading."""
        steps = {price: self._steps_to(tags[0]) for price in prices if (tags := self._tags(price))}
        least = min(steps.values(), default=0)
        return [price for price, step in steps.items() if step == least]

    def is_withdrawn(self, price: Price) -> bool:
        """Whether it is struck through nearer to the heading than it is shown as the price."""
        struck, plain = self._tags(price, struck=True), self._tags(price)
        return bool(struck) and (not plain or self._steps_to(struck[0]) < self._steps_to(plain[0]))

    def former_beside(self, price: Price) -> Price | None:
        """The nearest price to the product's own that is struck through, or is called the former one."""
        for tag in self._tags(price)[:1]:
            inner = None
            for box in islice(up_from(tag), 5):
                if self._length(box) > _MAX_BOX:
                    break
                branches = [child for child in box.children if isinstance(child, Element) and child != inner]
                if not any(map(self._is_apart, branches)):
                    branches = [box]
                for branch in (branch for branch in branches if branch == box or not self._is_apart(branch)):
                    if written := _former_in(branch):
                        return read_price(written, self._source.customs, price.currency)
                if branches != [box]:
                    break
                inner = box
        return None

    def _is_apart(self, branch: Element) -> bool:
        """Whether the figures in it are those of shipping, or of another product."""
        if not re.search(r"\d", text := text_of(branch)):
            return False
        return bool(_SHIPPING.search(text)) or any(map(self._is_card, (branch, *branch.select("*"))))

    @cached_property
    def _figures(self) -> dict[str, list[Element]]:
        """The elements whose own text has digits, by each run of them."""
        found: dict[str, list[Element]] = {}
        for element in self._source.document.iter_elements():
            own = _own_text(element)
            for digits in set(re.findall(r"\d+", own)) if len(own) <= _MAX_TAG else ():
                found.setdefault(str(int(digits)), []).append(element)
        return found

    def _tags(self, price: Price, *, struck: bool = False) -> list[Element]:
        """The elements that show `price`, the nearest to the heading first."""
        whole = str(int(price))
        starts = {whole, whole[:-3], whole[:-5], whole[:-6]}  # before a mark for thousands, lakhs or millions
        tags: list[Element] = []
        for key in ((start, price.currency, struck) for start in sorted(starts)):
            if key not in self._amounts:
                self._amounts[key] = {}
                for element in self._figures.get(key[0], [])[:_MAX_CANDIDATES]:
                    for amount, tag in self._shown_by(element, price.currency, struck=struck):
                        self._amounts[key].setdefault(amount, []).append(tag)
            tags += self._amounts[key].get(price.amount, [])
        return sorted(tags, key=self._steps_to)

    def _shown_by(self, element: Element, currency: str | None, *, struck: bool) -> Iterator[tuple[Decimal, Element]]:
        if element.closest(_NOT_A_TAG) or is_hidden(element) or is_struck(element) != struck:
            return
        for tag in islice(up_from(element), 3):  # the sign and the cents can have elements of their own
            if self._length(tag) > _MAX_TAG or self.is_of_another(tag):
                return
            if (amount := self._amount(tag, currency, struck=struck)) is not None:
                yield amount, tag

    def _amount(self, tag: Element, currency: str | None, *, struck: bool) -> Decimal | None:
        """That of its whole text or else, as when it also holds a saving, of its own."""
        for read in (partial(figures_of, struck=struck), _own_text):
            with contextlib.suppress(Missing):
                if _is_money(text := read(tag)):
                    return read_price(text, self._source.customs, currency).amount
                break
        return None

    def _steps_to(self, element: Element) -> int:
        """How far above the heading the first element is that holds both."""
        return next((self._steps[holder] for holder in up_from(element) if holder in self._steps), 0)

    def _is_card(self, holder: Element) -> bool:
        if holder not in self._cards:
            self._cards[holder] = holder.tag not in ("html", "body", "main") and (
                bool(_OTHERS_NAME.search(name_of(holder).lower()))
                or (holder.tag == "a" and _leads_away(holder))
                or (
                    self._length(holder) <= _MAX_CARD
                    and holder.select_one("h1") is None
                    and any(_leads_away(link) for link in holder.select("a:has(img, h2, h3, h4), :is(h2, h3, h4) a"))
                )
            )
        return self._cards[holder]

    def _length(self, element: Element) -> int:
        if element not in self._lengths:
            self._lengths[element] = length_of(element, most=_MAX_CARD)
        return self._lengths[element]


def _own_text(element: Element) -> str:
    return " ".join(word for child in element.children if isinstance(child, Text) for word in child.text.split())


def _is_money(text: str) -> bool:
    """Sizes that are sold out are struck through too."""
    return bool(re.search(r"\d", text) and (sign_pattern().search(text) or re.fullmatch(r"[\d., ]+[.,]\d\d", text)))


def _former_in(element: Element) -> str | None:
    if is_hidden(element):
        return None
    if _is_money(struck := figures_of(element, struck=True)):
        return struck
    labelled = _FORMER_LABEL.search(text_of(element))
    return labelled[1] if labelled and _is_money(labelled[1]) else None


def _leads_away(link: Element) -> bool:
    """To another page of the shop: not to a larger picture, nor to a lender whose logo is beside the price."""
    target = link.attr("href") or "#"
    return not re.search(r"^(#|\?|javascript:)|\.(jpe?g|png|webp|gif|avif)\b", target) and link.attr("target") is None
