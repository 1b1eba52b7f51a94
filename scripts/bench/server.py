"""An HTTP server in a process of its own, with one thread, so that it takes little from the entrants."""

import asyncio
import contextlib
import multiprocessing
import socket
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from http import HTTPStatus

from scripts.loopback import own_address


@dataclass(frozen=True)
class Reply:
    body: bytes = b""
    type: str = "text/html; charset=utf-8"
    status: int = 200
    cached: bool = False
    delay: float = 0.0

    def encode(self) -> bytes:
        return (
            f"HTTP/1.1 {self.status} {HTTPStatus(self.status).phrase}\r\nContent-Type: {self.type}\r\n"
            f"Content-Length: {len(self.body)}\r\nCache-Control: max-age={3600 * self.cached}\r\n\r\n"
        ).encode() + self.body


Site = Callable[[str], Reply]  # from a path without its query


@contextlib.contextmanager
def listening(hosts: int) -> Iterator[dict[str, socket.socket]]:
    """One listener for each host, by its origin."""
    with contextlib.ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server((own_address(host), 0))) for host in range(hosts)]
        yield {"http://{}:{}".format(*listener.getsockname()): listener for listener in listeners}


@contextlib.contextmanager
def serving(site: Site, listeners: list[socket.socket]) -> Iterator[int]:
    """Gives the server's process id."""
    process = multiprocessing.get_context("fork").Process(target=lambda: asyncio.run(_serve(site, listeners)))
    process.start()
    try:
        assert process.pid
        yield process.pid
    finally:
        process.kill()
        process.join()


async def _serve(site: Site, listeners: list[socket.socket]) -> None:
    async def converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # asyncio does this itself only for a socket that names its protocol. Without it, a reply can wait 40 ms.
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with contextlib.closing(writer), contextlib.suppress(ConnectionError, asyncio.IncompleteReadError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")  # no request of these sites has a body
                reply = site(head.split(b" ", 2)[1].decode().partition("?")[0])
                await asyncio.sleep(reply.delay)
                writer.write(reply.encode())
                await writer.drain()

    servers = [await asyncio.start_server(converse, sock=listener) for listener in listeners]
    await asyncio.gather(*(server.serve_forever() for server in servers))
