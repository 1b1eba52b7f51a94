"""What a page's language and address show of how it writes numbers, dates and money."""

import functools
import re
from typing import TYPE_CHECKING, NamedTuple, Self

if TYPE_CHECKING:
    from babel import Locale

# Country domains that are sold as words, and so say nothing of a country.
_NO_COUNTRY = frozenset({"ai", "cc", "co", "eu", "fm", "gg", "io", "ly", "me", "sh", "so", "to", "tv", "ws"})
_LANGUAGE_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z]{4})?(?:[-_]([a-z]{2}|\d{3}))?(?![a-z])")


class Customs(NamedTuple):
    language: str | None = None
    territories: tuple[str, ...] = ()  # the domain's comes first, since many templates say en-US wherever they are
    currencies: tuple[str, ...] = ()  # that the page's metadata names

    @classmethod
    def of(cls, language: str | None, hostname: str, currencies: tuple[str, ...] = ()) -> Self:
        tag = _LANGUAGE_TAG.match((language or "").lower())
        ending = hostname.rpartition(".")[2]
        country = ending if len(ending) == 2 and ending.isalpha() and ending not in _NO_COUNTRY else None
        territories = (name.upper() for name in ("gb" if country == "uk" else country, tag and tag[2]) if name)
        return cls(tag[1] if tag else None, tuple(dict.fromkeys(territories)), currencies)

    def locales(self) -> list["Locale"]:
        """Each that the page may be written in."""
        found = (locale_of(self.language, territory) for territory in self.territories or (None,))
        return [locale for locale in found if locale]

    def decimal_mark(self) -> str | None:
        marks = set(map(decimal_mark_of, self.locales()))
        return marks.pop() if len(marks) == 1 else None


@functools.lru_cache(256)
def locale_of(language: str | None, territory: str | None) -> "Locale | None":
    from babel import Locale, UnknownLocaleError  # slow to load, and most values are plain without it

    if not language and not territory:
        return None
    try:
        locale = Locale.parse("_".join(filter(None, (language or "und", territory))))
    except (UnknownLocaleError, ValueError):
        return locale_of(language, None) if territory else None
    # For a territory that it does not know, Babel answers with American English.
    return locale if language or locale.territory == territory else None


def decimal_mark_of(locale: "Locale") -> str:
    return str(locale.number_symbols["latn"]["decimal"])
