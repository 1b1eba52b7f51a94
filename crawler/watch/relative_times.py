"""Finding times that are told from the present, such as "3 minutes ago", in the words that CLDR has for them.

Only the past is matched. "In 3 days" is as often a promise as a countdown, and a promise that slips is news.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

MARK = "\N{STOPWATCH}"

_LANGUAGES = (
    "en en_GB ar bg bn ca cs da de el es es_419 et fa fi fr he hi hr hu id it ja ko lt lv ms nb nl pl pt pt_PT ro ru "
    "sk sl sr sv th tr uk vi zh zh_Hant"
)
_UNITS = ("second", "minute", "hour", "day", "week", "month", "year")
# Common on pages, and not in CLDR.
_MORE = (
    *(
        f"{{0}} {unit}{stop} ago"
        for unit in ("secs", "mins", "hrs", "wks", "mos", "yrs", "moment", "moments")
        for stop in ("", ".")
    ),
    *("just now", "moments ago", "seconds ago", "gerade eben", "soeben", "à l’instant", "hace un momento"),
    *("только что", "たった今", "刚刚", "剛剛", "방금 전", "{0}ヶ月前", "{0}カ月前", "{0}分鐘前", "{0}周前"),
)
_COUNT = (
    r"(?:(?:about|over|almost|less than|etwa|environ|plus de|más de|cerca de|circa|около|約|约)\s?)?"
    r"(?:(?<![\d.,])(?:\d{1,3} ?(?:days?|hours?|minutes?|[dhm]),? (?:and )?){0,2}\d{1,3}"
    r"|\b(?:a few|an?|one|einer|einem|wenigen|une?|una|unos|quelques|uma?|een)\s)"
)
# Scripts that put no space between words have no boundary to look for.
_SPACED = "A-Za-zÀ-ɏͰ-ԯ\u0590-\u06ff"
_DEADLINE = "まで|迄|から|より|까지"  # "3日前まで" is "up to three days before"


def without_relative_times(text: str) -> str:
    return _pattern().sub(MARK, text)


@cache
def _pattern() -> re.Pattern[str]:
    endings: defaultdict[str, set[str]] = defaultdict(set)
    words = set()
    for phrase in _phrases():
        before, count, after = (part.strip() for part in " ".join(phrase.lower().split()).partition("{0}"))
        if not count:
            words.add(before)
        elif after and (not before or any(map(str.isalpha, before))):  # "-3 h" could be any number
            endings[before].add(after)
    counted = [rf"{_either([before])}\s?{_COUNT}\s?{_either(after)}" for before, after in endings.items() if before]
    start = rf"(?<![{_SPACED}])(?:{'|'.join(counted)}|{_COUNT}\s?{_either(endings[''])}|{_either(words)})"
    return re.compile(rf"{start}(?![{_SPACED}]|{_DEADLINE})\.?", re.IGNORECASE)


def _phrases() -> Iterator[str]:
    from babel import Locale

    yield from _MORE
    for language in _LANGUAGES.split():
        fields = Locale.parse(language)._data["date_fields"]  # as babel.dates.format_timedelta reads them
        for unit in _UNITS:
            for width in ("", "-short", "-narrow"):
                yield from fields[unit + width].get("past", {}).values()
        yield from (word for days, word in fields["day"]["relative"].items() if int(days) <= 0)


def _either(phrases: Iterable[str]) -> str:
    """The longest first. A full stop at the end is left to the pattern, which takes one in any case."""
    ordered = sorted({phrase.removesuffix(".") for phrase in phrases}, key=lambda phrase: (-len(phrase), phrase))
    return "(?:" + "|".join(re.escape(phrase).replace(r"\ ", r"\s?").replace("’", "['’]") for phrase in ordered) + ")"
