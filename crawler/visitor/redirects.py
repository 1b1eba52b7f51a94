"""Whether a visit may go on to where it is redirected."""

import re
import time

from crawler.logins.lapse import lapse_at
from crawler.model.failure import Cause, Failure
from crawler.model.url import brief, origin_of, without_password
from crawler.model.visit import Request
from crawler.net.client import Client
from crawler.net.responses import status_failure
from crawler.net.robots import MOST_BYTES, Robots

_MOST_SITES = 500
_LONGEST_ASK = 15.0
_RULE = re.compile(rb"(?i)disallow[ \t]*:[ \t]*[/*]")


class Redirects:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._robots: dict[str, tuple[float, bytes]] = {}
        self._seen_rules = False

    async def ask(self, url: str, request: Request) -> bytes | Failure:
        """Keeps what it sees of robots.txt, so that a redirect within a site needs no second fetch."""
        # A browser mends an incomplete certificate chain, and this client cannot. The page itself is still checked.
        answer = await self._client.fetch(
            url, trusted=request.trusted, listed=request.listed, profile=request.profile,
            timeout=min(request.timeout, _LONGEST_ASK), limit=MOST_BYTES, verify=bool(request.profile.headers),
        )  # fmt: skip
        failure = answer if isinstance(answer, Failure) else status_failure(answer)
        body = answer.body if not isinstance(answer, Failure) and isinstance(answer.body, bytes) else b""
        if url == f"{origin_of(url)}/robots.txt" and not (failure and failure.cause.passes):
            self._robots[origin_of(url)] = time.time(), body
            self._seen_rules = self._seen_rules or bool(_RULE.search(body))
            if len(self._robots) > _MOST_SITES:
                del self._robots[next(iter(self._robots))]
        return failure or body

    def may_refuse(self, request: Request) -> bool:
        """False while no robots.txt has disallowed anything, so that such crawls do not pay for holding requests."""
        return request.obey_robots and (self._seen_rules or origin_of(request.url) not in self._robots)

    async def refusal(self, url: str, request: Request) -> Failure | None:
        if request.scope and (objection := request.scope.objection(url)):
            message = f"the page redirects to {brief(url)}, which {objection}"
            return lapse_at(request, url) or Failure(Cause.OUT_OF_SCOPE, message)
        if not request.obey_robots:
            return None
        origin = origin_of(url)
        fetched_at, body = self._robots.get(origin, (0.0, b""))
        if (robots := Robots(body, fetched_at)).expires_at < time.time():
            answer = await self.ask(f"{origin}/robots.txt", request)
            if isinstance(answer, Failure) and answer.cause.passes:
                return Failure(
                    Cause.ELSEWHERE, f"the page redirects to {origin}, which is in trouble: {answer.message}"
                )
            robots = Robots(answer if isinstance(answer, bytes) else b"", time.time())
        if robots.allows(url):
            return None
        if lapsed := lapse_at(request, url):  # sign-in pages are often disallowed
            return lapsed
        return Failure(Cause.ROBOTS, f"the page redirects to {without_password(url)}, which robots.txt disallows")
