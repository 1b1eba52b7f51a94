"""The gist of a text: what is left when all that can differ without being a change is taken out."""

import re
import unicodedata

from crawler.watch.relative_times import without_relative_times

_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u2060\ufeff]")
_SPACE = re.compile(r"(?<!\d) | (?!\d)")  # "1 9" is not "19"
_URL = re.compile(r"""(https?://[^\s<>"()]+)""")
_PICTURE = re.compile(r"\.(?:avif|gif|ico|jpe?g|png|svg|webp)$", re.IGNORECASE)
_IN_PATH = re.compile(r";(?:jsessionid|phpsessid|sid)=[^/]*|/ref=[^/]*", re.IGNORECASE)
_TRACKING = re.compile(
    r"(?:utm|mtm|pk|mc|pd_rd|pf_rd|hsa|_ga|gad|ref)_.*|x-(?:amz|goog)-.*|_{1,2}hs.*|.*clid|[gw]braid|igshid|mkt_tok|spm"
    r"|srsltid|ref|trk|tracking_?id|click_?id|_ga|_gl|phpsessid|jsessionid|session_?id|.*csrf.*|_?(?:wp)?nonce"
    r"|_|_t|cb|cache_?bust(?:er)?|no_?cache|rand|random|rnd|expires|signature|key-pair-id",
    re.IGNORECASE,
)
# These can also name a video, a topic or an edition, so the value or the place must show that they do not.
_MAYBE_BUSTER = frozenset({"", "t", "ts", "time", "timestamp", "v", "ver", "version", "r", "sid", "token"})
_CLOCK_OR_TOKEN = re.compile(r"1\d{9}(?:\d{3}|\.\d+)?|0\.\d{6,}")
_SESSION = re.compile(r"(?:sid|token)=[\w%.-]{20,}", re.IGNORECASE)
_CURRENCY = r"(?:[$€£¥₹₩₽円]|USD|EUR|GBP|JPY|CHF|CAD|AUD)"
_CENTS = r"[.,]\d{1,2}(?![.,]?\d)"
_PRICE = re.compile(rf"{_CURRENCY} ?\d[\d.,]{{0,20}}?{_CENTS}|(?<=\d){_CENTS}(?= ?{_CURRENCY})")
_RULE = re.compile(r"\|[-:| ]*")


def gist(line: str) -> str:
    """Two lines with one gist say the same."""
    line = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", line)).split())
    if _RULE.fullmatch(line):  # a table's, whose dashes follow the width of its cells
        return "|"
    parts = _URL.split(line)
    for at, part in enumerate(parts):
        if at % 2:
            before = parts[at - 1]
            parts[at] = _plain_url(part, picture=before.endswith("](") and before.rpartition("[")[0].endswith("!"))
        else:
            parts[at] = _PRICE.sub(_shortest, without_relative_times(part))
    return squeezed("".join(parts))


def squeezed(text: str) -> str:
    return _SPACE.sub("", text)


def _shortest(price: re.Match[str]) -> str:
    return price[0].rstrip("0").rstrip(".,")


def _plain_url(url: str, *, picture: bool) -> str:
    rest, _, fragment = url.partition("#")
    path, _, query = rest.partition("?")
    kept = [] if _PICTURE.search(path) else [pair for pair in query.split("&") if not _is_noise(pair, picture=picture)]
    if _TRACKING.fullmatch(fragment.partition("=")[0]) and "=" in fragment:
        fragment = ""
    return f"{_IN_PATH.sub('', path)}?{'&'.join(sorted(kept))}#{fragment}"


def _is_noise(pair: str, *, picture: bool) -> bool:
    name, equals, value = pair.partition("=")
    if not equals:
        name, value = "", name
    if not pair or _TRACKING.fullmatch(name[:100]) or _SESSION.fullmatch(pair):
        return True
    return name.lower() in _MAYBE_BUSTER and bool((picture and name) or _CLOCK_OR_TOKEN.fullmatch(value))
