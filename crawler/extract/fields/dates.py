"""Reads the one date that a text holds, as ISO 8601."""

import contextlib
import functools
import re
from collections import Counter
from collections.abc import Iterator
from datetime import date, datetime

from crawler.extract.fields.customs import Customs, locale_of
from crawler.extract.fields.missing import Missing, quoted, the_only
from crawler.extract.fields.numerals import plain

_YEAR = r"(?<!\d)(?P<year>1\d{3}|2[0-3]\d\d)(?!\d)"  # a later one is of another calendar
_DAY = r"(?<!\d)(?<!\d:)(?P<day>\d\d?)(?!\d)(?:st|nd|rd|th|er|\.?[º°o])?"
_NAME = r"(?P<name>[^\s\d.,/-]{3,})"
_GAP = r"[\s.,/-]*(?:(?:of|del?) )?"
_WITH_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d.*")
_YEAR_FIRST = re.compile(rf"{_YEAR} ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?{_DAY}")
_YEAR_LAST = re.compile(rf"(?<![\d/.-])(\d\d?)([-/.]) ?(\d\d?)\2 ?{_YEAR}")
_NAMED = [re.compile(_GAP.join(parts)) for parts in ((_DAY, _NAME, _YEAR), (_NAME, _DAY, _YEAR), (_YEAR, _NAME, _DAY))]
_FROM_DAY = re.compile(
    r"(?<![\d:])\d\d?(?:st|nd|rd|th|\.)?(?: [^\W\d]{3,}\.?)? ?"
    r"(?:[-–—&]|(?<! )/|to|and|bis|und|au|et) ?(?:[^\W\d]{3,}\.? )?\Z"
)


def read_date(written: str, customs: Customs) -> str:
    """With the time too, if that was written in ISO 8601."""
    text = plain(written)
    if _WITH_TIME.fullmatch(text):
        with contextlib.suppress(ValueError):
            if (moment := datetime.fromisoformat(text)).year > 1:  # year 1 is how .NET and Go write "no date"
                return moment.isoformat()
    try:
        return the_only(_dates(text.lower(), customs), "whole date", written).isoformat()
    except ValueError:
        raise Missing(f"{quoted(written)} is not a day of the calendar") from None


def _dates(text: str, customs: Customs) -> Iterator[date]:
    for found in _YEAR_FIRST.finditer(text):
        yield date(int(found["year"]), int(found["month"]), int(found["day"]))
    for found in _YEAR_LAST.finditer(text):
        first, second = int(found[1]), int(found[3])
        sure = first == second or max(first, second) > 12
        day_first = first > 12 if sure else _is_day_first(customs, dotted=found[2] == ".")
        if day_first is None:
            raise Missing(f"{quoted(found[0])} is ambiguous: the page does not show whether the day or month is first")
        yield date(int(found["year"]), *((second, first) if day_first else (first, second)))
    for pattern in _NAMED:
        for found in pattern.finditer(text):
            if month := _months(customs.language).get(found["name"]) or _months("en").get(found["name"]):
                if _FROM_DAY.search(text, 0, found.start()):
                    raise Missing(f"{quoted(text)} is a range of dates")
                yield date(int(found["year"]), month, int(found["day"]))


def _is_day_first(customs: Customs, *, dotted: bool) -> bool | None:
    orders = set()
    for locale in customs.locales():
        if locale.language != "en" or locale.territory:  # English is written both ways
            orders.add(re.sub("[^dMy]", "", locale.date_formats["short"].pattern)[0])
    if dotted:  # wherever dots are usual, the day is first
        orders.add("d")
    return {"d": True, "M": False}.get("".join(orders))


@functools.lru_cache(64)
def _months(language: str | None) -> dict[str, int]:
    """By the last word of each name, as in the Catalan "de març", where no other month ends in that word."""
    if not (locale := locale_of(language, None)):
        return {}
    names = {
        (name.lower().rstrip(".").split()[-1], number)
        for context in ("format", "stand-alone")
        for width in ("abbreviated", "wide")
        for number, name in locale.months[context][width].items()
    }
    uses = Counter(word for word, _ in names)
    return {word: number for word, number in names if uses[word] == 1} | ({"sept": 9} if language == "en" else {})
