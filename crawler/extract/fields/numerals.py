"""Finds the numbers in a text, whichever digits and separators they are written with."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from crawler.extract.fields.customs import Customs
from crawler.extract.fields.missing import Missing, quoted, the_only

POINT = "\u066b"  # the Arabic decimal separator, which stands here for any mark that is sure to be one
MAX_TEXT = 2000
MAX_DIGITS = 18

_MACHINE_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,18}(?:\.[0-9]{1,20})?|\.[0-9]{1,20})(?:[eE][+-]?[0-9]{1,2})?")
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED_CENTS = re.compile(rf"(?<=\d)[.,]?([{_RAISED}]{{2}})(?![{_RAISED}])")
_POWER = re.compile(rf"\d ?[⁺⁻]?[{_RAISED}]")
# A minus, then perhaps a currency's sign. Not every sign is known, so this goes by their shape.
_MINUS = re.compile(r"(?<![\w-])[-–](?P<letters>[^\W\d_]{0,6})(?P<mark>[^\w\s]{0,2})(?P<gap> ?)\Z")
_SPELLINGS = str.maketrans(
    dict.fromkeys(f"{_RAISED}\u00ad\u061c\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u2060\u2066\u2067\u2068\u2069\ufeff")
    | dict.fromkeys("’ʼ\u066c", "'")
    | {"−": "-", "\u060c": ",", "\u2e41": ","}
)  # fmt: skip
_MYRIADS = re.compile(r"(?<![\d.,])(\d[\d,]{0,6}(?:\.\d{1,4})?)[万萬만] ?(\d,?\d{3}|\d{1,3}(?![\d.,]))?")
_NUMERAL = re.compile(
    rf"(?:(?<![\d.,])\d{{1,3}}(?: \d{{3}}(?!\d))+|\d+|(?<![\w.,])(?=\.\d))(?:[.,'{POINT}]\d+)*"
    r"(?P<whole>[.,:] ?[-–—]{1,2}(?! ?\d))?"  # as in 1'299.– and 49,-
)
_SCALED = re.compile(
    r"(?:[kKMB]|tr)\b| ?[千億亿兆억천]|"
    r" ?(?:(?i:(?:[mb]|tr)illi[oa]\w+|thousand|bn|tn|mio|mrd|mln|mil|lakhs?|crores?|cr|тыс|млн)\b)"
)
_GROUPED = re.compile(r"\d+|[1-9]\d{0,2}([.,' ])(?:\d{3}\1)*\d{3}|[1-9]\d?,(?:\d\d,)+\d{3}")


class Numeral(NamedTuple):
    digits: str  # with their separators
    start: int
    end: int
    whole: bool  # a dash stands for its decimals

    def value(self, text: str, is_decimal_mark: Callable[[str], bool | None]) -> Decimal:
        """`is_decimal_mark` is asked only about the one mark of a number such as 1.299."""
        if _SCALED.match(text, self.end):
            raise Missing(f"{quoted(text)} is a rounded number, with a word or a letter for its size")
        whole, fraction = self.digits, ""
        if not self.whole and (parts := re.fullmatch(rf"(.*)([.,{POINT}])(\d+)", whole)) and parts[2] not in parts[1]:
            open_to_doubt = parts[2] != POINT and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", whole)
            decimal = is_decimal_mark(parts[2]) if open_to_doubt else True
            if decimal is None:
                raise Missing(f'{quoted(whole)} is ambiguous: "{parts[2]}" may mark thousands or decimals')
            if decimal:
                whole, fraction = parts[1] or "0", parts[3]
        if not _GROUPED.fullmatch(whole):
            raise Missing(f"{quoted(self.digits)} is not a number")
        whole = re.sub(r"\D", "", whole)
        if len(whole + fraction) > MAX_DIGITS:
            raise Missing(f"{quoted(self.digits)} has over {MAX_DIGITS} digits. Read it as text")
        return Decimal(f"{whole}.{fraction}" if fraction else whole)


def plain(text: str) -> str:
    """`text` with ASCII digits, single spaces and no invisible marks."""
    if len(text) > MAX_TEXT:
        raise Missing(f"the text is over {MAX_TEXT:,} characters long. Narrow it with a selector or a pattern")
    text = _RAISED_CENTS.sub(lambda cents: POINT + unicodedata.normalize("NFKC", cents[1]), text)
    text = unicodedata.normalize("NFKC", text.translate(_SPELLINGS))
    text = re.sub(r"(?![0-9])\d", lambda digit: str(int(digit[0])), text)
    return _MYRIADS.sub(_multiplied_out, re.sub(r"[^\S\n]+", " ", text)).strip()


def _multiplied_out(found: re.Match[str]) -> str:
    return str(int(Decimal(found[1].replace(",", "")) * 10_000) + int((found[2] or "0").replace(",", "")))


def numerals(text: str) -> list[Numeral]:
    """Those of a `plain` text."""
    return [
        Numeral(found[0].removesuffix(found["whole"] or ""), found.start(), found.end(), bool(found["whole"]))
        for found in _NUMERAL.finditer(text)
    ]


def is_negative(text: str, start: int) -> bool:
    """Whether a minus, and not a hyphen or a dash between words, comes before `start` or a currency's sign there."""
    if not (minus := _MINUS.search(text, max(start - 10, 0), start)):
        return False
    letters, mark, gap = minus.groups()
    if any(unicodedata.category(symbol) == "Sc" for symbol in mark):
        return True
    if not letters or mark not in ("", ".", "/", "/."):
        return not (letters or mark or gap)
    if not gap or re.search("[A-Z]{2}[a-z]", letters) or has_currency(letters + mark):
        return True
    if len(letters) <= 4:
        raise Missing(f'{quoted(text)} is ambiguous: its dash is a minus only if "{letters}" is a currency')
    return False


def has_currency(text: str) -> bool:
    from crawler.extract.fields.currencies import sign_pattern  # it loads Babel

    return bool(sign_pattern().search(text)) or any(unicodedata.category(symbol) == "Sc" for symbol in text)


def machine_number(text: str) -> Decimal | None:
    """The number that `text` is, if it is written as JSON would write one."""
    if not _MACHINE_NUMBER.fullmatch(text):
        return None
    if (number := Decimal(text)).adjusted() >= MAX_DIGITS:
        raise Missing(f"{quoted(text)} has over {MAX_DIGITS} digits. Read it as text")
    return number


def read_number(written: str, customs: Customs) -> Decimal:
    text = plain(written)
    if _POWER.search(written) and not has_currency(text):
        raise Missing(f"{quoted(written)} is ambiguous: its raised digits may be a power, a footnote or cents")
    if "e" in text.lower() and (number := machine_number(text)) is not None:
        return number

    def is_decimal_mark(mark: str) -> bool | None:
        return None if (usual := customs.decimal_mark()) is None else mark == usual

    values = (
        numeral.value(text, is_decimal_mark) * (-1 if is_negative(text, numeral.start) else 1)
        for numeral in numerals(text)
    )
    return the_only(values, "number", written)
