"""One site's robots.txt, read as RFC 9309 has it."""

import re
from urllib.parse import quote

from ada_url import URL
from protego import Protego

from crawler.model.url import without_fragment

PRODUCT_TOKEN = "crawler"
KEEP_SECONDS = 24 * 3600.0
MOST_BYTES = 2**20  # the RFC asks for at least 500 KiB

_FALSE_LINE_END = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")  # Python splits lines at these, and the RFC does not
_USER_AGENT = re.compile(r"(?im)^[ \t]*user[- ]?agents?[ \t]*:[ \t]*(\*(?=[\s#]|$)|[a-z_-]*).*")


class Robots:
    def __init__(self, body: bytes, now: float) -> None:
        self.expires_at = now + KEEP_SECONDS
        text = _FALSE_LINE_END.sub(lambda found: quote(found[0]), body.decode("utf-8-sig", "replace"))
        text = "\n".join(text.splitlines())
        self._rules = Protego.parse(_USER_AGENT.sub(_exact_token, text))
        delay = self._rules.crawl_delay(PRODUCT_TOKEN) or 0.0
        self.delay = min(delay, KEEP_SECONDS) if delay > 0 else 0.0

    def allows(self, url: str) -> bool:
        parsed = URL(url)  # the path as the browser will send it, with dot segments gone
        query = parsed.search or ("?" if without_fragment(url).endswith("?") else "")
        return self._rules.can_fetch(parsed.origin + parsed.pathname + query, PRODUCT_TOKEN)


def _exact_token(line: re.Match[str]) -> str:
    """Protego takes `crawl` to mean us and `crawler/2` not to. The RFC compares whole product tokens."""
    token = line[1].lower()
    return f"User-agent: {token if token in ('*', PRODUCT_TOKEN) else 'another'}"
