"""Makes the links and pictures of one document absolute, and finds the real address of lazy pictures."""

import re
from itertools import islice

from ada_url import URL, join_url
from turbohtml import Document, Element

LINK_SCHEMES = ("http://", "https://", "mailto:", "tel:", "ftp://")
WEB_SCHEMES = ("http://", "https://")
LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original", "data-lazy", "data-url")
SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
# An address in a srcset may hold commas, so only a comma after a descriptor or before a space ends one.
CANDIDATE = re.compile(r"([^\s,]\S*?)(?:\s+(\d{1,9}(?:\.\d{1,9})?)[wx]\s*(?:,|$)|,\s|\s*$)")
LOGIN = re.compile(r"^(https?://)[^/?#]*@")
PLAIN_FRAGMENT = re.compile(r"[\w.-]+", re.ASCII)
MAX_SOURCE_SET = 4000
MAX_SOURCES = 16


class Addresses:
    """Resolves the addresses of one document as a browser would, less the login that its own URL may carry."""

    def __init__(self, document: Document, url: str) -> None:
        try:
            base = URL(document.base_url(url))
        except ValueError:
            base = URL("about:blank")
        base.username = base.password = ""
        self.base = base.href
        self._known: dict[str, str] = {}

    def absolute(self, address: str, schemes: tuple[str, ...] = WEB_SCHEMES) -> str | None:
        """The full form of `address`, or None if it is broken or of another scheme."""
        # A manual links to one page under hundreds of fragments, and plain ones need no parser.
        page, sign, fragment = address.partition("#")
        if not PLAIN_FRAGMENT.fullmatch(fragment) or page[-1:].isspace():
            page, sign, fragment = address, "", ""
        if (found := self._known.get(page)) is None:
            try:
                found = join_url(self.base, page)
            except ValueError:
                found = ""
            if "@" in found:  # a script that copies the page's own address copies its login too
                found = LOGIN.sub(r"\1", found)
            self._known[page] = found
        return found + sign + fragment if found.startswith(schemes) else None


def resolve_links(document: Document, addresses: Addresses) -> None:
    """Leave each link with a usable absolute address, or with none."""
    for link in document.iter_elements(("a", "area")):
        if (address := link.attr("href")) is None:
            continue
        if target := addresses.absolute(address, LINK_SCHEMES):
            link.attrs["href"] = target
        else:
            del link.attrs["href"]


def resolve_pictures(root: Element, addresses: Addresses) -> None:
    """Give each picture its real address as its `src`, and remove those that show nothing."""
    for picture in list(root.iter_elements("img")):
        found = (addresses.absolute(source) for source in _sources(picture) if source.strip())
        source = next(filter(None, found), None)
        alt = picture.attr("alt") or ""
        if picture.has_class("emoji") and alt:
            picture.tag = "span"
            picture.text = alt
        elif source and not {picture.attr("width"), picture.attr("height")} & {"0", "1"}:
            for name in (*LAZY_SOURCES, "data-srcset"):
                picture.attrs.pop(name, None)
            picture.attrs["src"] = source
        else:
            picture.extract()


def _sources(picture: Element) -> list[str]:
    """The addresses that a picture offers, best first. Beside a lazy one, `src` is a placeholder."""
    sources = [picture.attr(name) or "" for name in LAZY_SOURCES]
    sources += [_largest(picture.attr("data-srcset") or ""), picture.attr("src") or ""]
    offers = [picture]
    if isinstance(parent := picture.parent, Element) and parent.tag == "picture":
        offers += (near for near in islice(parent.iter_elements(), MAX_SOURCES) if near.tag == "source")
    return sources + [_largest(found) for offer in offers for name in SOURCE_SETS if (found := offer.attr(name))]


def _largest(source_set: str) -> str:
    if not source_set or source_set.startswith("data:"):
        return ""
    candidates = CANDIDATE.findall(source_set[:MAX_SOURCE_SET])
    return str(max(candidates, key=lambda candidate: float(candidate[1] or 1))[0]) if candidates else ""
