"""A proxy on loopback that connects to public addresses only.

It looks each name up itself and connects to the very address that it checked, so no redirect, frame, socket or
change of DNS answer gets round it. It also stands before the user's own proxy, and signs in to that: a browser that
knew the password would give it to any site that asked for one.
"""

import contextlib
import functools
import socket
from collections.abc import Callable

import trio

from crawler.model.failure import Cause, Failure
from crawler.net import socks
from crawler.net.addresses import is_private_host, is_public, known_without_lookup
from crawler.net.upstream import Upstream

_REMEMBERED = 10_000
_KEEP_SECONDS = 60.0
_HEAD_START = 0.25  # of each address over the next, as RFC 8305 suggests
_CONNECT_SECONDS = 30.0
_STREAM_ERRORS = (trio.BrokenResourceError, trio.ClosedResourceError, EOFError)
_NO_ANSWER = Failure(Cause.NO_ANSWER, "the host did not answer")


def private_address(hostname: str) -> Failure:
    return Failure(
        Cause.PRIVATE, f"{hostname} is a private, loopback or link-local address, which is out of bounds here"
    )


class Guard:
    def __init__(self, nursery: trio.Nursery, allows: Callable[[str], bool] = is_public) -> None:
        self._nursery = nursery
        self._allows = allows
        self._urls: dict[tuple[str | None, bool], str] = {}
        self._failures: dict[str, Failure] = {}
        self._looked_up: dict[str, tuple[float, bool]] = {}

    def url(self, proxy: str | None = None, *, public_only: bool = True) -> str:
        """The way in for connections that are to go on through the user's `proxy`, or else straight to the host."""
        if (key := (proxy, public_only)) not in self._urls:
            upstream = Upstream(proxy) if proxy else None
            speaks_http = upstream and upstream.speaks_http
            serve = functools.partial(self._serve_http if speaks_http else self._serve_socks, upstream, public_only)
            listener = socket.create_server(("127.0.0.1", 0), backlog=512)
            self._urls[key] = f"{'http' if speaks_http else 'socks5'}://127.0.0.1:{listener.getsockname()[1]}"
            listeners = [trio.SocketListener(trio.socket.from_stdlib_socket(listener))]
            self._nursery.start_soon(trio.serve_listeners, serve, listeners)
        return self._urls[key]

    def failure(self, hostname: str) -> Failure | None:
        """Why the last connection to `hostname` failed. A proxy's clients do not pass that on."""
        return self._failures.get(hostname)

    async def is_private(self, hostname: str) -> bool:
        if (known := known_without_lookup(hostname, self._allows)) is not None:
            return known
        until, private = self._looked_up.get(hostname, (0.0, False))
        if until <= trio.current_time():
            private = await trio.to_thread.run_sync(is_private_host, hostname, self._allows, abandon_on_cancel=True)
            if len(self._looked_up) > _REMEMBERED:
                self._looked_up.clear()
            self._looked_up[hostname] = trio.current_time() + _KEEP_SECONDS, private
        return private

    def _note(self, hostname: str, outcome: object) -> None:
        self._failures.pop(hostname, None)
        if isinstance(outcome, Failure):
            self._failures[hostname] = outcome
            if len(self._failures) > _REMEMBERED:
                del self._failures[next(iter(self._failures))]

    async def _serve_socks(self, upstream: Upstream | None, public_only: bool, client: trio.SocketStream) -> None:
        with contextlib.suppress(*_STREAM_ERRORS):
            hostname, port = await socks.read_request(client)
            server: trio.abc.Stream | Failure = _NO_ANSWER
            with trio.move_on_after(_CONNECT_SECONDS):
                if upstream is None:
                    server = await self._connect(hostname, port)
                elif public_only and await self.is_private(hostname):
                    server = private_address(hostname)
                else:
                    server = await upstream.tunnel(hostname, port)
            self._note(hostname, server)
            if isinstance(server, Failure):
                await client.send_all(socks.REFUSED)
                return
            async with server:
                await client.send_all(socks.GRANTED)
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(_relay, client, server, nursery.cancel_scope)
                    nursery.start_soon(_relay, server, client, nursery.cancel_scope)

    async def _serve_http(self, upstream: Upstream | None, public_only: bool, client: trio.SocketStream) -> None:
        """Many HTTP proxies tunnel to port 443 alone, so requests are passed on as they come."""
        assert upstream
        server: trio.abc.Stream | Failure | None = None
        async with contextlib.AsyncExitStack() as stack, trio.open_nursery() as nursery:
            with contextlib.suppress(*_STREAM_ERRORS):
                async with contextlib.aclosing(upstream.requests(client)) as parts:
                    async for hostname, part in parts:
                        if public_only and await self.is_private(hostname):
                            server = private_address(hostname)
                        elif server is None and not isinstance(server := await upstream.connect(), Failure):
                            stack.push_async_callback(trio.aclose_forcefully, server)
                            nursery.start_soon(_relay, server, client, nursery.cancel_scope)
                        self._note(hostname, server)
                        if not isinstance(server, trio.abc.Stream):
                            break
                        await server.send_all(part)
            nursery.cancel_scope.cancel()

    async def _connect(self, hostname: str, port: int) -> trio.SocketStream | Failure:
        if known_without_lookup(hostname, self._allows):
            return private_address(hostname)
        if not (found := await _look_up(hostname)):
            return Failure(Cause.UNREACHABLE, "the host's name was not found")
        addresses = list(filter(self._allows, found))
        return await _connect_to_any(addresses, port) if addresses else private_address(hostname)


async def _look_up(hostname: str) -> list[str]:
    try:
        found = await trio.socket.getaddrinfo(hostname, 0, type=socket.SOCK_STREAM)
    except (OSError, ValueError):
        return []
    return [str(address) for *_, (address, *_) in found]


async def _connect_to_any(addresses: list[str], port: int) -> trio.SocketStream | Failure:
    outcome: trio.SocketStream | Failure = _NO_ANSWER

    async def race(address: str, failed: trio.Event) -> None:
        nonlocal outcome
        try:
            stream = await trio.open_tcp_stream(address, port)
        except OSError as error:
            refused = isinstance(error.__cause__, ExceptionGroup) and error.__cause__.subgroup(ConnectionRefusedError)
            if isinstance(outcome, Failure):
                text = "the host refused the connection" if refused else "the host could not be reached"
                outcome = Failure(Cause.UNREACHABLE, text)
            failed.set()
            return
        if isinstance(outcome, Failure):
            outcome = stream
            nursery.cancel_scope.cancel()
        else:
            await trio.aclose_forcefully(stream)

    async with trio.open_nursery() as nursery:
        for address in addresses:
            nursery.start_soon(race, address, failed := trio.Event())
            with trio.move_on_after(_HEAD_START):
                await failed.wait()
    return outcome


async def _relay(source: trio.abc.Stream, target: trio.abc.Stream, both: trio.CancelScope) -> None:
    with contextlib.suppress(*_STREAM_ERRORS):
        while data := await source.receive_some(2**18):
            await target.send_all(data)
    both.cancel()
