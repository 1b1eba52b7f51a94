"""A mistake in a profile, and the wording that all such messages share."""

import re
import unicodedata
from collections.abc import Iterable

KeyPath = tuple[str | int, ...]

_LONGEST_QUOTE = 100
_BARE_KEY = re.compile(r"[A-Za-z0-9_-]{1,100}")


class Mistake(Exception):
    """`cause` says what is wrong and how to put it right. Whoever knows the file adds its name."""

    def __init__(self, cause: str, path: KeyPath = ()) -> None:
        super().__init__(f"{written(path)}: {cause}" if path else cause)
        self.cause = cause
        self.path = path


def written(path: KeyPath) -> str:
    """As in `hosts."a.com".drop[1]`."""
    steps = (
        f"[{part}]" if isinstance(part, int) else f".{part if _BARE_KEY.fullmatch(part) else quoted(part)}"
        for part in path
    )
    return "".join(steps).removeprefix(".")


def printable(text: str) -> str:
    """`text` with nothing in it that a terminal would act on or hide."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def quoted(text: str) -> str:
    return f'"{printable(text[:_LONGEST_QUOTE])}{"…" * (len(text) > _LONGEST_QUOTE)}"'


def listed(words: Iterable[str], last: str = "or") -> str:
    *first, final = words
    return f"{', '.join(first)} {last} {final}" if first else final


def suggestion(word: str, known: Iterable[str]) -> str:
    """A question that offers the nearest of the `known` words, with a space after it. Empty if none is near."""
    import difflib

    nearest = difflib.get_close_matches(unicodedata.normalize("NFKC", word[:_LONGEST_QUOTE]).lower(), list(known), n=1)
    return f"Did you mean {quoted(nearest[0])}? " if nearest else ""
