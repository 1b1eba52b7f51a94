"""Where a page shows its own product's price, and the former price beside it."""

import contextlib
import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cached_property, partial
from itertools import islice

from turbohtml import Element, Text

from crawler.extract.fields.currencies import currency_of, is_exact, sign_pattern
from crawler.extract.fields.missing import Missing
from crawler.extract.fields.numerals import numerals, plain
from crawler.extract.fields.prices import read_price
from crawler.extract.fields.shown import figures_of, is_hidden, is_struck, length_of, text_of, up_from
from crawler.extract.fields.source import Source
from crawler.extract.looks import name_of
from crawler.model.fields import Price

_OTHERS_NAME = re.compile(r"related|recommend|up-?sell|cross-?sell|similar|recently|also[-_]?(?:like|bought|viewed)")
_SHIPPING = re.compile(r"(?i)shipping|delivery|postage|versand|livraison|envío|spedizione|verzend|送料")
_AMOUNT = r":?\s*([^\d\s]{0,4} ?\d+(?:[., ]\d{3})*(?:[.,]\d\d)?(?: ?[€£$])?)"
_FORMER_LABEL = re.compile(
    r"(?i)\b(?:was|rrp|msrp|(?:list|regular|original) price|compare at|comp\. value|statt|uvp|au lieu de|antes)"
    + _AMOUNT
)
_PRESENT_LABEL = re.compile(r"(?i)\b(?:now(?: only)?|(?:sale|special|our|current) price|jetzt|ahora)" + _AMOUNT)
_PRESENT_NAME = re.compile(
    r"(?<![a-z])(?<!non[-_])(?:(?:sale|special|current|final|now)[-_]*price|price[-_]*(?:sale|current|final|now))"
)
# Shops give these names to a price that holds as well, so they count only beside a lower one.
_FORMER_NAME = re.compile(
    r"(?<![a-z])(?:rrp|msrp|compare[-_]?at|non[-_]?sale|cross(?!\S)|"
    r"(?:compare|original|regular|previous|former|list)[-_]*price|price[-_]*(?:compare|original|previous|former))"
)
_PRICE_TAGS = "[class*=price i], [id*=price i], button"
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

    def _is_withdrawn(self, price: Price) -> bool:
        """Whether it is struck through nearer to the heading than it is shown as the price."""
        struck, shown = self._tags(price, struck=True), self._tags(price)
        return bool(struck) and (not shown or self._steps_to(struck[0]) < self._steps_to(shown[0]))

    def objection(self, price: Price, *, alone: bool) -> str | None:
        """How the page shows that `price` is not the one to pay. Unless it is `alone`, it need not be shown."""
        if self._is_withdrawn(price):
            return "strikes through"
        if not (tags := self._tags(price)):
            rival = self._shown_instead(price) if alone else None
            return None if rival is None else f"does not show. It shows {rival}"
        if price.currency and all(self._is_foreign(tag, price.currency) for tag in tags):
            return "shows in another currency"
        return "calls the former price" if self._is_superseded(price, tags[0]) else None

    def former_beside(self, price: Price) -> Price | None:
        """The nearest higher price to the product's own that is struck through, or is called the former one."""
        for tag in self._tags(price)[:1]:
            for part in self._around(tag):
                for written in _formers_in(part):
                    if (former := read_price(written, self._source.customs, price.currency)).amount > price.amount:
                        return former
        return None

    def _around(self, tag: Element) -> Iterator[Element]:
        """Ever larger parts of the box that shows a price."""
        inner = None
        for box in islice(up_from(tag), 5):
            if self._length(box) > _MAX_BOX:
                return
            branches = [child for child in box.children if isinstance(child, Element) and child != inner]
            if any(map(self._is_apart, branches)):
                yield from (branch for branch in branches if not self._is_apart(branch))
                return
            yield (inner := box)

    def _is_superseded(self, price: Price, tag: Element) -> bool:
        """Whether it is called the former price, beside a lower one that is called the present one."""
        called_former = False
        for part in self._around(tag):
            called_former = called_former or price in self._read(_formers_in(part), price.currency)
            presents = self._read(_called(part, _PRESENT_NAME, _PRESENT_LABEL), price.currency) if called_former else []
            if presents:
                return price not in presents and min(presents, key=float).amount < price.amount
        return False

    def _is_foreign(self, tag: Element, currency: str) -> bool:
        signs = sign_pattern().findall(text_of(tag))
        return bool(signs) and all(
            is_exact(sign) and currency_of(sign, self._source.customs) != currency for sign in signs
        )

    def _shown_instead(self, price: Price) -> Price | None:
        """The page's own price, if the amount of `price` is nowhere in its text, as when the markup leaves out tax."""
        whole = str(int(price))
        if self._heading is None or not price.currency:
            return None
        cents = f"{price.amount % 1:.2f}"[2:]
        spelled = r"[.,' ]?".join(whole) + (r"(?:\W{0,3}00)?" if cents == "00" else rf"\W{{0,3}}{cents.rstrip('0')}0?")
        if re.search(rf"(?<!\d){spelled}(?!\d)", text_of(self._heading.closest("body") or self._heading)):
            return None
        for tag in sorted(self._source.document.select(_PRICE_TAGS)[:_MAX_CANDIDATES], key=self._steps_to):
            if self._length(tag) > _MAX_TAG or tag.closest(_NOT_A_TAG) or is_hidden(tag) or self.is_of_another(tag):
                continue
            with contextlib.suppress(Missing):
                text = figures_of(tag)
                for shown in self._read(
                    [text] if _is_money(text) and not _SHIPPING.search(text) else [], price.currency
                ):
                    # One that is far off is an instalment, an extra or a bundle.
                    if shown.currency == price.currency and price.amount / 2 < shown.amount < price.amount * 2:
                        return shown
        return None

    def _read(self, texts: Iterable[str], currency: str | None) -> list[Price]:
        prices = []
        with contextlib.suppress(Missing):
            for text in texts:
                prices.append(read_price(text, self._source.customs, currency))
        return prices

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


def _formers_in(element: Element) -> Iterator[str]:
    if not is_hidden(element) and _is_money(struck := figures_of(element, struck=True)):
        yield struck
    yield from _called(element, _FORMER_NAME, _FORMER_LABEL)


def _called(element: Element, name: re.Pattern[str], label: re.Pattern[str]) -> Iterator[str]:
    """The prices in it that follow such a label, or stand alone in an element of such a name."""
    if is_hidden(element):
        return
    yield from filter(_is_money, label.findall(text_of(element)))
    for inner in (element, *element.select("[class], [id]")):
        if name.search(name_of(inner)[:300].lower()) and not is_hidden(inner):
            text = figures_of(inner)
            if _is_money(text) and len(numerals(plain(text))) == 1:
                yield text


def _leads_away(link: Element) -> bool:
    """To another page of the shop: not to a larger picture, nor to a lender whose logo is beside the price."""
    target = link.attr("href") or "#"
    return not re.search(r"^(#|\?|javascript:)|\.(jpe?g|png|webp|gif|avif)\b", target) and link.attr("target") is None
