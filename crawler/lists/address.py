"""One URL as typed, turned into the URL to fetch."""

import re
from functools import lru_cache

from ada_url import URL

from crawler.lists import limits
from crawler.lists.values import shown
from crawler.model.errors import BadInput
from crawler.model.saved_text import UNDECODED

# Copying from pages and chats leaves these behind. The two joiners belong to Persian and Indic words, so
# they are dropped only from the ends of a URL.
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_JOINERS = "\u200c\u200d"
_DAMAGED = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_HOST = r"(?P<host>(?:[\w.%-]|[^\x00-\x7f\s])++|\[[0-9a-fA-F:.]++\])"
# Stricter than a browser, which takes `a.com,b` as a host and reads `https://https://a.com` as the host `https`.
_WEB = re.compile(rf"(?ai:https?)://(?:[^/?#]*@)?{_HOST}(?::\d+)?(?:[/?#]|\Z)")
_SCHEMELESS = re.compile(rf"(?://)?{_HOST}(?::(?P<port>\d+))?(?P<rest>[/?#]|\Z)")
_OTHER_SCHEME = re.compile(r"(?i)[a-z][a-z0-9+.-]*+://|(?:about|blob|data|file|javascript|magnet|mailto|place|tel):\S")
_EMAIL = re.compile(r"[^\s@/:]++@[\w-]++\.[\w.-]++")
_IPV4 = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}")
_LOOPBACK = re.compile(r"(?:.*\.)?localhost|127(?:\.\d+){3}|\[::1\]")
_PRIVATE_ENDINGS = ("corp", "example", "internal", "invalid", "lan", "local", "test")
_FILE_ENDINGS = frozenset({"java", "md", "mov", "py", "sh", "zip"})  # top-level domains, but more often file types

# Most URLs are so ordinary that one match proves them valid, at a fraction of the cost of parsing them.
_ORDINARY_REST = r"(?:(?!xn--)[a-z0-9-]++\.)++([a-z]++)(?:/[!-~]*+|\Z)"
_ORDINARY = re.compile(rf"https?://{_ORDINARY_REST}")
_ORDINARY_BARE = re.compile(_ORDINARY_REST)

WEB_SCHEME = re.compile(r"(?ai:https?)://")


class NotAUrl(Exception):
    """The message finishes a sentence that starts with the text: `is not http or https`."""


def parse_url(text: str) -> str:
    """The URL to fetch for one that a user typed."""
    try:
        return to_url(text)
    except NotAUrl as reason:
        raise BadInput(f'"{shown(text)}" {reason}. A URL looks like https://example.com/page.') from None


def to_url(text: str) -> str:
    """`text` as written, with a scheme if it had none."""
    if len(text) <= limits.URL_CHARACTERS:
        if _ORDINARY.fullmatch(text):
            return text
        if _is_ordinary_bare(text):
            return f"https://{text}"
    url = trimmed(text)
    if len(url) > limits.URL_CHARACTERS:
        raise NotAUrl(f"is longer than {limits.URL_CHARACTERS:,} characters")
    if UNDECODED in url:
        raise NotAUrl("holds bytes that are not UTF-8 (retype them, or save the list as UTF-8)")
    if not WEB_SCHEME.match(url):
        url = _scheme_for(url) + url.removeprefix("//")
    if _DAMAGED.search(url):
        raise NotAUrl("holds a control character or damaged text")
    if not (_WEB.match(url) and URL.can_parse(url)):
        raise NotAUrl("has no valid host or port")
    return url


def trimmed(text: str) -> str:
    """`text` without surrounding space and invisible characters."""
    if text.isascii():
        return text.strip()
    return _INVISIBLE.sub("", text).strip().strip(_JOINERS).strip()


def looks_like_url(text: str) -> bool:
    """Whether trimmed `text` starts as a URL does. It may still be unusable."""
    if "." not in text and ":" not in text:
        return False
    if text.startswith(("https://", "http://")) or _is_ordinary_bare(text):
        return True
    if text[:7].lower() != "mailto:" and _OTHER_SCHEME.match(text):
        return True
    try:
        _scheme_for(text)
    except NotAUrl:
        return False
    return True


def _is_ordinary_bare(text: str) -> bool:
    match = _ORDINARY_BARE.fullmatch(text)
    return match is not None and match[1] not in _FILE_ENDINGS and match[1] != "localhost" and _is_top_level(match[1])


def _scheme_for(text: str) -> str:
    if _OTHER_SCHEME.match(text):
        raise NotAUrl("is not http or https")
    if not (match := _SCHEMELESS.match(text)):
        raise NotAUrl("is an e-mail address" if _EMAIL.fullmatch(text) else "is not a URL")
    host, port = match["host"].lower(), match["port"]
    if _LOOPBACK.fullmatch(host):
        return "http://"  # a server on one's own machine seldom has a certificate
    alone = not (port or match["rest"])
    name, _, ending = host.removesuffix(".").rpartition(".")
    if _IPV4.fullmatch(host):
        if alone:
            raise NotAUrl("could be a version number (if it is a site, put https:// before it)")
    elif not (host[0] == "[" or (name.strip(".") and _is_top_level(ending)) or _is_service(host, port)):
        raise NotAUrl("is not a URL")
    elif alone and ending in _FILE_ENDINGS and not host.startswith("www."):
        raise NotAUrl("could be a file name (if it is a site, put https:// before it)")
    return "http://" if port == "80" else "https://"


def _is_service(host: str, port: str | None) -> bool:
    """Whether this reads like `intranet:8080`, and not like `12:30` or `main.c:120`."""
    return port is not None and len(port) > 1 and host[0].isalpha() and "." not in host


@lru_cache(maxsize=4096)
def _is_top_level(ending: str) -> bool:
    from turbohtml.clean import LinkDetector  # it carries IANA's table of top-level domains

    name = f"example.{ending}"
    return ending in _PRIVATE_ENDINGS or [span.text for span in LinkDetector().find(name)] == [name]
