"""Which column of a table, or field of a record, holds the pages."""

import re
from collections.abc import Sequence
from enum import IntEnum

from crawler.lists.address import looks_like_url
from crawler.lists.values import Unreadable, shown

_WORD = re.compile(r"[A-Z]+s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+")
_URL_WORDS = frozenset({"url", "urls", "uri", "uris"})
_LINK_WORDS = _URL_WORDS | {
    *("address", "href", "hyperlink", "link", "links", "loc", "page", "pages", "permalink"),
    *("adresse", "enlace", "lien", "ссылка", "адрес", "网址", "链接", "リンク"),
}
_SITE_WORDS = frozenset({"domain", "domains", "homepage", "site", "sites", "website", "websites"})
_ASIDE_WORDS = frozenset(
    {"avatar", "email", "favicon", "icon", "image", "img", "logo", "mail", "photo", "picture", "referer", "referrer"}
    | {"schema", "screenshot", "thumb", "thumbnail"}
)
_PICTURE = re.compile(r"\.(?:avif|gif|ico|jpe?g|png|svg|webp)(?:\?|\Z)", re.IGNORECASE)


class Fit(IntEnum):
    """How strongly a heading says that the pages are beneath it."""

    ASIDE = 0  # image, referrer
    SILENT = 1  # notes
    SITE = 2  # website
    QUALIFIED = 3  # product link
    LINK = 4  # link, page url
    URL = 5


def fit_of(heading: str) -> Fit:
    words = [word.lower() for word in _WORD.findall(heading[:100])]
    if any(word.removesuffix("s") in _ASIDE_WORDS for word in words):
        return Fit.ASIDE
    if words and _LINK_WORDS.issuperset(words):
        return Fit.URL if _URL_WORDS.issuperset(words) else Fit.LINK
    if _LINK_WORDS.intersection(words):
        return Fit.QUALIFIED
    return Fit.SITE if _SITE_WORDS.intersection(words) else Fit.SILENT


def is_url_heading(text: str) -> bool:
    """Whether `text` is nothing but a heading such as `URL` or `Website`."""
    if len(text) > 20 or any(mark in text for mark in "./") or any(map(str.isdigit, text)):
        return False
    return fit_of(text) >= Fit.LINK or text.lower() in _SITE_WORDS


def choose_column(columns: Sequence[tuple[str, Sequence[str]]], kind: str) -> int | None:
    """The place among `columns`, each a heading and its values, of the one to crawl. None if none holds a URL."""
    ranks, counts = {}, {}
    for place, (heading, values) in enumerate(columns):
        if urls := [value for value in values if looks_like_url(value)]:
            fit, sample = fit_of(heading), urls[:100]
            pictures = fit < Fit.URL and _mostly([bool(_PICTURE.search(url)) for url in sample])
            # A column of names such as `Booking.com` gives way to one of full URLs.
            ranks[place] = (Fit.ASIDE if pictures else fit, _mostly(["/" in url for url in sample]))
            counts[place] = len(urls)
    if not ranks:
        return None
    top = max(ranks.values())
    best = [place for place, rank in ranks.items() if rank == top]
    fullest = max(counts[place] for place in best)
    best = [place for place in best if 2 * counts[place] > fullest]
    if len(best) > 1:
        names = " and ".join(f'"{shown(columns[place][0])}"' for place in best[:5])
        raise Unreadable(f'the {kind}s {names} could each be the list. Name only the one to crawl "url".')
    return best[0]


def _mostly(answers: list[bool]) -> bool:
    return 2 * sum(answers) > len(answers)
