"""Choosing the way out for a connection: direct, or through the guard and perhaps on through the user's proxy."""

import urllib.request

from msgspec import Struct

from crawler.model.failure import Cause, Failure
from crawler.model.url import host_of, hostname_of
from crawler.net.guard import Guard, private_address


class Route(Struct, frozen=True):
    proxy: str | None  # one of the guard's ways in, which take no password
    public_only: bool


class Routes:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._proxies = urllib.request.getproxies()

    async def is_private(self, url: str) -> bool:
        return await self._guard.is_private(hostname_of(url))

    async def route(self, url: str, *, proxy: str | None, trusted: str | None) -> Route:
        """Private addresses are open only on the way from `trusted`, which a user named, and only if it is one."""
        if trusted is not None and await self.is_private(trusted) and await self.is_private(url):
            return Route(self._guard.url(proxy, public_only=False) if proxy else None, public_only=False)
        if not proxy and self._proxies and not urllib.request.proxy_bypass(host_of(url)):
            proxy = self._proxies.get(url.partition(":")[0].lower()) or self._proxies.get("all")
            proxy = f"http://{proxy}" if proxy and "://" not in proxy else proxy
        return Route(self._guard.url(proxy or None), public_only=True)

    async def refusal(self, url: str, route: Route) -> Failure | None:
        return private_address(hostname_of(url)) if route.public_only and await self.is_private(url) else None

    def explain(self, failure: Failure, url: str, route: Route) -> Failure:
        """The real cause, where a client could only say that the guard did not connect."""
        if route.proxy and failure.cause in (Cause.UNREACHABLE, Cause.CONNECTION):
            return self._guard.failure(hostname_of(url)) or failure
        return failure
