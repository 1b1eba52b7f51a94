"""Choosing the way out for a connection: direct, through the user's proxy, or through the guard."""

import urllib.request

import trio
from msgspec import Struct

from crawler.model.failure import Cause, Failure
from crawler.model.url import host_of, hostname_of
from crawler.net.addresses import is_private_host, known_without_lookup
from crawler.net.guard import Guard, private_address

_KEEP_SECONDS = 60.0
_MOST_NAMES = 10_000


class Route(Struct, frozen=True):
    proxy: str | None
    public_only: bool
    guarded: bool = False  # the proxy is our guard. If not, and it is public only, each URL must be checked first


class Routes:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._proxies = urllib.request.getproxies()
        self._looked_up: dict[str, tuple[float, bool]] = {}

    async def is_private(self, url: str) -> bool:
        name = hostname_of(url)
        if (known := known_without_lookup(name)) is not None:
            return known
        if self._looked_up.get(name, (0, False))[0] <= trio.current_time():
            if len(self._looked_up) > _MOST_NAMES:
                self._looked_up.clear()
            private = await trio.to_thread.run_sync(is_private_host, name, abandon_on_cancel=True)
            self._looked_up[name] = trio.current_time() + _KEEP_SECONDS, private
        return self._looked_up[name][1]

    async def route(self, url: str, *, proxy: str | None, trusted: str | None) -> Route:
        """Private addresses are open only on the way from `trusted`, which a user named, and only if it is one."""
        private = trusted is not None and await self.is_private(trusted) and await self.is_private(url)
        if proxy is None and not private and self._proxies and not urllib.request.proxy_bypass(host_of(url)):
            proxy = self._proxies.get(url.partition(":")[0].lower()) or self._proxies.get("all")
            proxy = f"http://{proxy}" if proxy and "://" not in proxy else proxy
        if private or proxy:
            return Route(proxy, public_only=not private)
        return Route(self._guard.url, public_only=True, guarded=True)

    async def refusal(self, url: str, route: Route) -> Failure | None:
        return private_address(hostname_of(url)) if route.public_only and await self.is_private(url) else None

    def explain(self, failure: Failure, url: str, route: Route) -> Failure:
        """The real cause, where a client could only say that the guard did not connect."""
        if route.guarded and failure.cause is Cause.UNREACHABLE:
            return self._guard.failure(hostname_of(url)) or failure
        return failure
