"""Lengths of time and moments, as people write them."""

import re
import unicodedata
from datetime import UTC, datetime

LONGEST_YEARS = 100

_DAY = 86_400
_SECONDS = {
    name: seconds
    for names, seconds in {
        "ms millisecond milliseconds": 0.001,
        "s sec secs second seconds": 1,
        "m min mins minute minutes": 60,
        "h hr hrs hour hours": 3600,
        "d day days": _DAY,
        "w week weeks": 7 * _DAY,
    }.items()
    for name in names.split()
}
_PART = r"([0-9]{1,12}(?:\.[0-9]{1,9})?) *+([A-Za-z]++) *+"


def parse_duration(text: str) -> float:
    """The seconds in text like `90s`, `1h30m` or `3 days`. The ValueError's message follows the quoted text."""
    words = " ".join(unicodedata.normalize("NFKC", text).split())
    parts = re.findall(_PART, words) if re.fullmatch(f"(?:{_PART})++", words) else []
    if any(unit == "M" for _, unit in parts):
        raise ValueError("could be minutes or months. Write minutes like 15m, and months in days, like 30d.")
    if not parts or any(unit.lower() not in _SECONDS for _, unit in parts):
        raise ValueError("is not a duration. Write it like 90s, 15m or 3d.")
    seconds = sum(float(number) * _SECONDS[unit.lower()] for number, unit in parts)
    if seconds > LONGEST_YEARS * 366 * _DAY:
        raise ValueError(f"is longer than {LONGEST_YEARS} years. Give a shorter duration.")
    return seconds


def parse_time(text: str) -> float:
    """An ISO 8601 date or time, in seconds since 1970. With no zone it is UTC, so that every machine agrees."""
    try:
        moment = datetime.fromisoformat(text.strip().upper())
        seconds = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).timestamp()
    except (ValueError, OverflowError):
        raise ValueError("is not a time. Write it like 2031-05-04T09:00:00+02:00, or 2031-05-04.") from None
    return seconds
