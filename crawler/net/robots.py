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
# Every spelling that Protego takes, with or without a colon. It copies each rule for each agent that is left to it.
_USER_AGENT = re.compile(r"(?i)\s*+user(?:-|\s*+)agents?(?:\s*+:|\s)\s*+(\*(?=[\s#]|$)|[a-z_-]*)")


class Robots:
    def __init__(self, body: bytes, now: float) -> None:
        self.expires_at = now + KEEP_SECONDS
        text = _FALSE_LINE_END.sub(lambda found: quote(found[0]), body.decode("utf-8-sig", "replace"))
        self._rules = Protego.parse("\n".join(map(_with_exact_token, text.splitlines())))
        delay = self._rules.crawl_delay(PRODUCT_TOKEN) or 0.0
        self.delay = min(delay, KEEP_SECONDS) if delay > 0 else 0.0

    def allows(self, url: str) -> bool:
        parsed = URL(url)  # the path as the browser will send it, with dot segments gone
        query = parsed.search or ("?" if without_fragment(url).endswith("?") else "")
        return self._rules.can_fetch(parsed.origin + parsed.pathname + query, PRODUCT_TOKEN)


def _with_exact_token(line: str) -> str:
    """Protego takes `crawl` to mean us and `crawler/2` not to. The RFC compares whole product tokens."""
    if not (named := _USER_AGENT.match(line)):
        return line
    token = named[1].lower()
    return f"User-agent: {token if token in ('*', PRODUCT_TOKEN) else 'another'}"
