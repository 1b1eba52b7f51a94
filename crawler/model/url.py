"""The parts of a URL that the crawler decides by, as a browser reads them."""

from ada_url import URL


def host_of(url: str) -> str:
    """The unit of manners: the host name, with its port where that is not the scheme's own."""
    return URL(url).host


def hostname_of(url: str) -> str:
    """The name or address to connect to."""
    return URL(url).hostname.strip("[]")


def origin_of(url: str) -> str:
    return URL(url).origin


def without_password(url: str) -> str:
    """`url` as it may appear in logs, files and exports."""
    if "@" not in url or not (parsed := URL(url)).password:
        return url
    parsed.password = ""
    return parsed.href


def as_shown(url: str) -> str:
    """`url` as a person may have copied it: exports leave out its password, and browsers spell it their own way."""
    return URL(without_password(url)).href


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def brief(url: str) -> str:
    """`url` for a message about a request that a page made: its query can hold a token."""
    return without_password(without_fragment(url).partition("?")[0])[:200]
