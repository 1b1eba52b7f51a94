"""Finds the signs and codes of currencies in a text, and tells which currency each means on a page."""

import functools
import re
from importlib.resources import files

from babel.core import get_global

from crawler.extract.fields.customs import Customs

_LETTER = "A-Za-zÀ-ɏЀ-ӿḀ-ỿ"  # of the scripts that put spaces between words


@functools.cache
def _tenders() -> dict[str, list[str]]:
    """The currencies in use in each territory."""
    return {
        territory: [code for code, _, end, tender in history if tender and end is None]
        for territory, history in get_global("territory_currencies").items()
    }


@functools.cache
def _signs() -> dict[str, list[str]]:
    lines = files(__package__).joinpath("currency_signs.txt").read_text(encoding="utf-8").splitlines()
    return {sign.lower(): codes for sign, *codes in (line.split() for line in lines if not line.startswith("#"))}


@functools.cache
def _codes() -> frozenset[str]:
    named = (code.rstrip("*") for codes in _signs().values() for code in codes)
    return frozenset(named).union(*_tenders().values())


@functools.cache
def sign_pattern() -> re.Pattern[str]:
    def spelled(sign: str) -> str:
        before = f"(?<![{_LETTER}])" if re.match(f"[{_LETTER}]", sign) else ""
        after = rf"(?![{_LETTER}])\.?" if re.match(f"[{_LETTER}\u0600-\u06ff]", sign[-1]) else ""
        # "US $5" and "5 $ CA" are written too. A lone letter or S before a space is more likely a size.
        body = re.escape(sign).replace(r"\$", r" ?\$ ?" if len(sign) > 2 else r"\$").removesuffix(" ?")
        return before + ("(?-i:R)" if sign == "r" else body.removeprefix(" ?")) + (r"\.?" if sign == "s/" else after)

    signs = "|".join(map(spelled, sorted(_signs(), key=len, reverse=True)))
    codes = rf"(?<![{_LETTER}])(?:{'|'.join(sorted(_codes()))}|(?i:usd|eur|gbp|chf|pln))(?![{_LETTER}])(?: ?[$£¥€])?"
    return re.compile(f"{codes}|(?i:{signs})")


def code_in(text: object) -> str | None:
    """The ISO 4217 code that a machine value is."""
    return code if isinstance(text, str) and (code := text.strip().upper()) in _codes() else None


def is_exact(sign: str) -> bool:
    return len(_meanings(sign)) == 1


def _meanings(sign: str) -> list[str]:
    code = code_in(sign[:3])
    return [code] if code else _signs().get(sign.replace(" ", "").rstrip(".").lower(), [])


def currency_of(sign: str, customs: Customs) -> str | None:
    meanings = _meanings(sign)
    codes = [code.rstrip("*") for code in meanings]
    if len(codes) == 1:
        return codes[0]
    if len(declared := set(codes) & set(customs.currencies)) == 1:
        return declared.pop()
    home = get_global("likely_subtags").get(customs.language or "", "").rpartition("_")[2]
    for territory in (*customs.territories, home):
        if local := next((code for code in _tenders().get(territory, ()) if code in codes), None):
            return local
    if sign == "$" and customs.language == "es":
        return None  # a peso as likely as a dollar
    return next((code.rstrip("*") for code in meanings if code.endswith("*")), None)
