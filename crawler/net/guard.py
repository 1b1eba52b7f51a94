"""A SOCKS5 proxy on loopback that connects to public addresses only.

It looks each name up itself and connects to the very address that it checked, so no redirect, frame, script or
change of DNS answer gets round it.
"""

import contextlib
import ipaddress
import socket
from collections.abc import Callable

import trio

from crawler.model.failure import Cause, Failure
from crawler.net.addresses import is_public, known_without_lookup

_REMEMBERED = 1000
_HEAD_START = 0.25  # of each address over the next, as RFC 8305 suggests
_CONNECT_SECONDS = 30.0
_STREAM_ERRORS = (trio.BrokenResourceError, trio.ClosedResourceError, EOFError)


def private_address(hostname: str) -> Failure:
    return Failure(
        Cause.PRIVATE, f"{hostname} is a private, loopback or link-local address, which is out of bounds here"
    )


class Guard:
    def __init__(self, nursery: trio.Nursery, allows: Callable[[str], bool] = is_public) -> None:
        self._nursery = nursery
        self._allows = allows
        self._url: str | None = None
        self._failures: dict[str, Failure] = {}

    @property
    def url(self) -> str:
        if self._url is None:
            listener = socket.create_server(("127.0.0.1", 0), backlog=512)
            self._url = f"socks5://127.0.0.1:{listener.getsockname()[1]}"
            listeners = [trio.SocketListener(trio.socket.from_stdlib_socket(listener))]
            self._nursery.start_soon(trio.serve_listeners, self._serve, listeners)
        return self._url

    def failure(self, hostname: str) -> Failure | None:
        """Why the last connection to `hostname` failed. SOCKS clients do not pass that on."""
        return self._failures.get(hostname)

    async def _serve(self, client: trio.SocketStream) -> None:
        with contextlib.suppress(*_STREAM_ERRORS):
            hostname, port = await _read_request(client)
            server = await self._connect(hostname, port)
            self._failures.pop(hostname, None)
            if isinstance(server, Failure):
                self._failures[hostname] = server
                if len(self._failures) > _REMEMBERED:
                    del self._failures[next(iter(self._failures))]
                await client.send_all(b"\5\2\0\1" + bytes(6))
                return
            async with server:
                await client.send_all(b"\5\0\0\1" + bytes(6))
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(_relay, client, server, nursery.cancel_scope)
                    nursery.start_soon(_relay, server, client, nursery.cancel_scope)

    async def _connect(self, hostname: str, port: int) -> trio.SocketStream | Failure:
        try:
            found = await trio.socket.getaddrinfo(hostname, port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            known = known_without_lookup(hostname)
            return private_address(hostname) if known else Failure(Cause.UNREACHABLE, "the host's name was not found")
        addresses = [address for *_, (address, *_) in found if self._allows(str(address))]
        if not addresses:
            return private_address(hostname)
        outcome: trio.SocketStream | Failure = Failure(Cause.NO_ANSWER, "the host did not answer")

        async def race(address: str, failed: trio.Event) -> None:
            nonlocal outcome
            try:
                stream = await trio.open_tcp_stream(address, port)
            except OSError as error:
                refused = isinstance(error.__cause__, ExceptionGroup) and error.__cause__.subgroup(
                    ConnectionRefusedError
                )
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

        with trio.move_on_after(_CONNECT_SECONDS):
            async with trio.open_nursery() as nursery:
                for address in addresses:
                    nursery.start_soon(race, str(address), failed := trio.Event())
                    with trio.move_on_after(_HEAD_START):
                        await failed.wait()
        return outcome


async def _read_request(client: trio.SocketStream) -> tuple[str, int]:
    """RFC 1928: no authentication, and CONNECT alone."""
    version, methods = await _exactly(client, 2)
    if version != 5:
        raise EOFError
    await _exactly(client, methods)
    await client.send_all(b"\5\0")
    _, command, _, kind = await _exactly(client, 4)
    if command != 1:
        raise EOFError
    if kind == 3:
        hostname = (await _exactly(client, (await _exactly(client, 1))[0])).decode("ascii", "replace").strip("[]")
    else:
        hostname = str(ipaddress.ip_address(await _exactly(client, 4 if kind == 1 else 16)))
    return hostname, int.from_bytes(await _exactly(client, 2))


async def _exactly(stream: trio.SocketStream, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (more := await stream.receive_some(size - len(data))):
            raise EOFError
        data += more
    return data


async def _relay(source: trio.SocketStream, target: trio.SocketStream, both: trio.CancelScope) -> None:
    with contextlib.suppress(*_STREAM_ERRORS):
        while data := await source.receive_some(2**18):
            await target.send_all(data)
    both.cancel()
