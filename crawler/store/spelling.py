"""One spelling for all the URLs of one page."""

import re
import string

from ada_url import URL

_INDEX = re.compile(r"(?i)/(?:index\.(?:s?html?|php|aspx?|jsp)|default\.(?:aspx?|html?))\Z")
_SESSION_IN_PATH = re.compile(r"(?i);(?:jsessionid|phpsessid|sid)=[^/;]*")
_ESCAPE = re.compile(r"%[0-9a-fA-F]{2}")
_PLAIN = frozenset(string.ascii_letters + string.digits + "-._~")
# `sid` and `s` also number sections and stories, so they count as sessions only if they look like one.
_IDLE_PARAMETER = re.compile(
    r"(?i)(?:(?:utm|mtm|pk|hsa)_\w+|(?:fb|g|d|ms|y|tw|tt)clid|msclkid|[gw]braid|gad_source|srsltid|igshid|mc_[ce]id"
    r"|_ga|_gl|_hsenc|_hsmi|__hs\w+|mkt_tok|ref_src|replytocom|phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken"
    r"|oscsid|zenid)(?:=|\Z)|(?:s|sid|sessid|session_?id)=[0-9a-f]{32}\Z"
)


def normal(url: str) -> str:
    """For comparing only: it has no scheme, and a server need not answer to it."""
    parsed = URL(url)
    path = _INDEX.sub("/", _SESSION_IN_PATH.sub("", _ESCAPE.sub(_unescaped, parsed.pathname)))
    return f"{parsed.host}{path}?{'&'.join(parameters(parsed))}"


def parameters(url: URL) -> list[str]:
    """Those that choose a page, by name. Those of one name stay in their order."""
    given = _ESCAPE.sub(_unescaped, url.search[1:]).replace("+", "%20").split("&")
    kept = (parameter for parameter in given if parameter and not _IDLE_PARAMETER.match(parameter))
    return sorted(dict.fromkeys(kept), key=lambda parameter: parameter.partition("=")[0])


def _unescaped(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if character in _PLAIN else escape[0].upper()
