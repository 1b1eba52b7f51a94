"""Plain HTTP, for what needs no browser: robots.txt, sitemaps, webhooks and `render = false`."""

import contextlib
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any

import httpx2
import trio
from ada_url import URL, join_url

from crawler import PRODUCT
from crawler.model.failure import Cause, Failure
from crawler.model.page import MAX_BODY_BYTES, Snapshot
from crawler.model.profile import Profile
from crawler.model.url import origin_of
from crawler.net.addresses import is_public
from crawler.net.credentials import without_user
from crawler.net.guard import Guard
from crawler.net.responses import NOT_HTTP, REDIRECTS, head_of
from crawler.net.routes import Route, Routes

USER_AGENT = f"Mozilla/5.0 (compatible; {PRODUCT})"
MOST_REDIRECTS = 20


class Client:
    def __init__(self, routes: Routes) -> None:
        self.routes = routes
        self._clients: dict[tuple[str | None, bool], httpx2.AsyncClient] = {}

    async def fetch(
        self,
        url: str,
        *,
        trusted: str | None,
        profile: Profile,
        timeout: float,
        listed: str | None = None,
        limit: int = MAX_BODY_BYTES,
        wants_body: Callable[[Snapshot], bool] = lambda head: head.status < 300,
        may_follow: Callable[[str], Awaitable[Failure | None]] | None = None,
        asked: Callable[[], None] | None = None,
        cookies: CookieJar | None = None,
        post: tuple[bytes, Mapping[str, str]] | None = None,
        verify: bool = True,
    ) -> Snapshot | Failure:
        """The final answer, with at most one byte more than `limit` of its body. A `post` follows no redirect.

        The profile's headers go only to the origin of `listed`, which is `url` unless given.
        """
        jar, own_origin = httpx2.Cookies(cookies), origin_of(listed or url)

        connections = []

        async def trace(event: str, info: dict[str, Any]) -> None:
            if event == "socks.connect_tcp.complete":
                connections.append(info["return_value"])
            if event == "socks.setup_socks5_connection.failed":
                await connections.pop().aclose()  # httpcore leaves it open
            if asked and event == "http11.send_request_headers.complete":
                asked()

        with trio.move_on_after(timeout):
            for hop in range(MOST_REDIRECTS + 1):
                route = await self.routes.route(url, proxy=profile.proxy, trusted=trusted)
                trusted = None if route.public_only else trusted
                if refusal := await self.routes.refusal(url, route):
                    return refusal
                if hop and may_follow and (refusal := await may_follow(url)):
                    return refusal
                headers = httpx2.Headers(
                    {"user-agent": profile.user_agent or USER_AGENT, "accept-language": profile.locale}
                )
                headers.update(profile.headers if origin_of(url) == own_origin else {})
                headers.update(post[1] if post else {})
                try:
                    client = self._client(route, verify=verify)
                    request = client.build_request(
                        "POST" if post else "GET", URL(url).href, headers=headers, content=post[0] if post else None
                    )
                    jar.set_cookie_header(request)
                    request.extensions["trace"] = trace
                    async with contextlib.aclosing(await client.send(request, stream=True)) as response:
                        jar.extract_cookies(response)
                        head = head_of(
                            without_user(URL(url).href), response.status_code, response.headers.multi_items()
                        )
                        if post or head.status not in REDIRECTS or "location" not in head.headers:
                            return head.with_body(await _read(response, limit) if wants_body(head) else b"")
                    url = join_url(url, head.headers["location"])
                except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, OSError) as error:
                    return self.routes.explain(_failure_of(error), url, route)
                if not url.startswith(("http://", "https://")):
                    return NOT_HTTP
            return Failure(Cause.REDIRECT, "too many redirects")
        return Failure(Cause.NO_ANSWER, f"the host did not finish its answer in {timeout:g} s")

    def _client(self, route: Route, *, verify: bool) -> httpx2.AsyncClient:
        if (key := (route.proxy, verify)) not in self._clients:
            self._clients[key] = httpx2.AsyncClient(
                proxy=route.proxy, verify=verify, trust_env=False, timeout=None,
                cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),  # each fetch has a jar of its own
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=16),
            )  # fmt: skip
        return self._clients[key]

    async def close(self) -> None:
        for client in self._clients.values():
            await client.aclose()


@contextlib.asynccontextmanager
async def open_client(*, public: Callable[[str], bool] = is_public) -> AsyncIterator[Client]:
    async with trio.open_nursery() as nursery:
        client = Client(Routes(Guard(nursery, public)))
        try:
            yield client
        finally:
            nursery.cancel_scope.cancel()
            with trio.move_on_after(1, shield=True):
                await client.close()


async def _read(response: httpx2.Response, limit: int) -> bytes:
    body = bytearray()
    async with contextlib.aclosing(response.aiter_bytes()) as parts:
        async for part in parts:
            body += part
            if len(body) > limit:
                break
    return bytes(body[: limit + 1])


def _failure_of(error: BaseException) -> Failure:
    root = error
    while (cause := root.__cause__ or root.__context__) and not isinstance(root, ssl.SSLError):
        root = cause.exceptions[0] if isinstance(cause, ExceptionGroup) else cause
    detail = (
        getattr(root, "verify_message", None) or getattr(root, "strerror", None) or str(error) or type(error).__name__
    )
    if isinstance(root, ssl.SSLError) and not isinstance(root, ssl.SSLEOFError):
        return Failure(Cause.CERTIFICATE, f"the secure connection could not be made ({detail})")
    if isinstance(error, httpx2.ConnectError | httpx2.ProxyError):
        return Failure(Cause.UNREACHABLE, f"the host could not be reached ({detail})")
    if isinstance(error, httpx2.NetworkError | httpx2.RemoteProtocolError | OSError):
        return Failure(Cause.CONNECTION, f"the connection was lost ({detail})")
    return Failure(Cause.LOAD, f"the page could not be loaded ({type(error).__name__})")
