"""Whether a visit may go on to where it is redirected."""

import time

from crawler.model.failure import Cause, Failure
from crawler.model.url import origin_of, without_password
from crawler.model.visit import Request
from crawler.net.client import NOT_HTTP, Client
from crawler.net.responses import status_failure
from crawler.net.robots import MOST_BYTES, Robots

_MOST_SITES = 500
_LONGEST_ASK = 15.0


class Redirects:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._robots: dict[str, tuple[float, bytes]] = {}

    async def ask(self, url: str, request: Request) -> bytes | Failure:
        """Keeps what it sees of robots.txt, so that a redirect within a site needs no second fetch."""
        # A browser mends an incomplete certificate chain, and this client cannot. The page itself is still checked.
        answer = await self._client.fetch(
            url, trusted=request.trusted, profile=request.profile, timeout=min(request.timeout, _LONGEST_ASK),
            limit=MOST_BYTES, verify=bool(request.profile.headers),
        )  # fmt: skip
        failure = answer if isinstance(answer, Failure) else status_failure(answer)
        body = answer.body if not isinstance(answer, Failure) and isinstance(answer.body, bytes) else b""
        if url == f"{origin_of(url)}/robots.txt" and not (failure and failure.cause.passes):
            self._robots[origin_of(url)] = time.time(), body
            if len(self._robots) > _MOST_SITES:
                del self._robots[next(iter(self._robots))]
        return failure or body

    async def refusal(self, url: str, request: Request) -> Failure | None:
        if not url.startswith(("http://", "https://")):
            return NOT_HTTP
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
        return Failure(Cause.ROBOTS, f"the page redirects to {without_password(url)}, which robots.txt disallows")
