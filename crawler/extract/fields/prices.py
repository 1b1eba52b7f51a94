"""Reads the one price that a text holds."""

import functools
import re
from itertools import pairwise

from babel.numbers import get_currency_precision

from crawler.extract.fields.currencies import currency_of, is_exact, sign_pattern
from crawler.extract.fields.customs import Customs, decimal_mark_of, locale_of
from crawler.extract.fields.missing import Missing, quoted, the_only
from crawler.extract.fields.numerals import POINT, Numeral, is_negative, numerals, plain
from crawler.model.fields import Price

_EURO_AS_POINT = re.compile(r"(?<![\d.,€$£])(\d[\d .]{0,12}?)(?<! )€(\d\d)(?![\d.,]| ?[€%])")  # 19€99
_SMALL_CHANGE = re.compile(r"(?<![\d.,])(\d\d?)(?: ?(¢)|p\b)")
_RANGE = re.compile(r" ?(?:[-–—~〜]|to|bis|à|a|or) ?")
_SHARE = re.compile(r" ?%")
_MILLIONS = re.compile(r"mn?\b")
_GAP = re.compile(r"\s*-?")

Signs = dict[Numeral, list[re.Match[str]]]


def read_price(written: str, customs: Customs, stated: str | None = None) -> Price:
    """`stated` is the currency that the markup gives for this very value."""
    text = plain(written)
    if customs.language == "fr":  # elsewhere "2 €15" is two of something, for 15
        text = re.sub(r"(?<=\d) € ?(?=\d\d\b)", "€", text)
    text = _EURO_AS_POINT.sub(rf"\1{POINT}\2 €", text)
    text = _SMALL_CHANGE.sub(lambda coin: f"{'$' if coin[2] else '£'}0{POINT}{coin[1]:0>2}", text)
    found = [numeral for numeral in numerals(text) if not _SHARE.match(text, numeral.end)]
    signs = _signs_of(found, text)
    for first, second in pairwise(found):
        # In "$10–20" one sign serves both ends.
        end = max([first.end, *(sign.end() for sign in signs.get(first, ()))])
        if (first in signs) != (second in signs) and _RANGE.fullmatch(text, end, second.start):
            raise Missing(f"{quoted(written)} is a range of prices")
    if not signs and found and re.search(r"[^\W\d_]", re.sub(r"^[^\d:]{0,20}:", "", text)):
        # Among words, only its decimals can show that a number is money: "2 left" is no price.
        found = [numeral for numeral in found if numeral.whole or re.search(rf"[.,{POINT}]\d\d$", numeral.digits)]
    prices = [_price(numeral, signs.get(numeral, []), text, customs, stated) for numeral in signs or found]
    return the_only(prices, "price", written)


def _signs_of(found: list[Numeral], text: str) -> Signs:
    """Gives each currency sign to the number that it stands beside. In a dead heat it goes to both."""
    signs: Signs = {}
    for sign in sign_pattern().finditer(text):
        before = next((numeral for numeral in reversed(found) if numeral.end <= sign.start()), None)
        after = next((numeral for numeral in found if numeral.start >= sign.end()), None)
        gaps = {before: text[before.end : sign.start()]} if before else {}
        gaps |= {after: text[sign.end() : after.start]} if after else {}
        ranks = {
            numeral: ("\n" in gap, len(gap), numeral.digits.isdecimal() and numeral not in signs)
            for numeral, gap in gaps.items()
            if _GAP.fullmatch(gap)
        }
        # A number has one sign on each side at most, and the second only says which dollar or crown it is.
        if before in signs and after in ranks and not sign[0].replace(" ", "").lstrip("$").isalpha():
            ranks.pop(before, None)
        for numeral, rank in ranks.items():
            if rank == min(ranks.values()):
                signs.setdefault(numeral, []).append(sign)
    return signs


def _price(numeral: Numeral, signs: list[re.Match[str]], text: str, customs: Customs, stated: str | None) -> Price:
    sign = max(signs, key=lambda sign: is_exact(sign[0]), default=None)
    currency = currency_of(sign[0], customs._replace(currencies=(stated,)) if stated else customs) if sign else stated
    trailing = sign is not None and sign.start() >= numeral.end
    if sign and not trailing and _MILLIONS.match(text, numeral.end):  # after a bare number, it could be metres
        raise Missing(f"{quoted(text)} is a rounded number, with a letter for its size")
    amount = numeral.value(text, functools.partial(_is_decimal_mark, currency, trailing, customs))
    start = min([numeral.start, *(sign.start() for sign in signs)])
    negative = is_negative(text, start) or (start < numeral.start and text[numeral.start - 1] == "-")
    return Price(-amount if negative else amount, currency)


def _is_decimal_mark(currency: str | None, trailing: bool, customs: Customs, mark: str) -> bool | None:
    """Before three digits. Few prices have three decimals, so both the page and the currency must speak for them."""
    places, usual = get_currency_precision(currency) if currency else 2, customs.decimal_mark()
    if places == 0:
        return False
    if places == 3:
        return True if mark in (".", usual) else None
    if currency == "EUR":
        native = "," if trailing else None
    else:
        home = locale_of(None, currency[:2]) if currency else None
        native = decimal_mark_of(home) if home else None
    if {usual, native} - {None, mark}:
        return False
    if usual is None and native is None:
        return False if currency or mark == "," else None
    return True if usual == native else None
