"""The listening socket, and its connections, which hypercorn speaks HTTP on."""

import contextlib
import errno
import functools
import logging
import os
import socket
import traceback

import structlog
import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import ConnectionState
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from crawler.model.errors import BadInput, CannotGoOn
from crawler.service.gate import HEADER_BYTES

log = structlog.get_logger()


def listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise BadInput(f"--port {port} is out of range. Give one from 1 to 65535, or 0 for any that is free.")
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        return socket.create_server(address, family=family, backlog=1024)
    except (socket.gaierror, UnicodeError):
        raise BadInput(f'--host "{host}" is not found. Give an address of this machine, like 127.0.0.1.') from None
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            cause = (
                f"Port {port} is taken, perhaps by another `crawler serve`. Stop that, or choose another with --port."
            )
            raise CannotGoOn(cause) from None
        cause = os.strerror(error.errno or 0)
        raise CannotGoOn(f"Cannot listen on {host} port {port}: {cause}. Choose another --host or --port.") from None


async def serve(app: ASGIApp, listener: socket.socket) -> None:
    """Until cancelled.

    Hypercorn's own accept loop will not do: an error on one connection would end the supervisor with it, and a client
    that has stopped reading would hold a stop up for ever.
    """
    config = Config()
    config.include_server_header = False
    config.h11_max_incomplete_size = config.h2_max_header_list_size = 2 * HEADER_BYTES
    config.keep_alive_timeout = 75
    config.keep_alive_max_requests = 2**31
    config.errorlog = logging.Logger("hypercorn", logging.WARNING)
    config.errorlog.addHandler(_ToOurLog())
    wrapped = ASGIWrapper(functools.partial(_announcing_a_close, app))
    speak = functools.partial(_Connection, wrapped, config, WorkerContext(None))

    async def converse(stream: trio.SocketStream) -> None:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_close_when_cancelled, stream)
                await speak(ConnectionState({}), stream).run()  # type: ignore[arg-type]
                nursery.cancel_scope.cancel()
        except* Exception as errors:  # noqa: BLE001
            log.warning("a connection ended in an error", error="".join(traceback.format_exception(errors)))

    await trio.serve_listeners(converse, [trio.SocketListener(trio.socket.from_stdlib_socket(listener))])


async def _announcing_a_close(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    """Hypercorn silently drops a connection whose answer beats the request's body, as its client sends the next."""
    headers = Headers(scope=scope)
    has_body = "transfer-encoding" in headers or headers.get("content-length", "0") != "0"
    is_unread = has_body and scope["http_version"] == "1.1"

    async def receiving() -> Message:
        nonlocal is_unread
        message = await receive()
        is_unread &= message.get("more_body", False)
        return message

    async def sending(message: Message) -> None:
        if is_unread and message["type"] == "http.response.start":
            message["headers"] = [*message["headers"], (b"connection", b"close")]
        await send(message)

    await app(scope, receiving, sending)


class _Connection(TCPServer):
    async def _close(self) -> None:
        """In one step. Hypercorn's awaits `send_eof`, and an answer that is sent meanwhile raises BusyResourceError."""
        with contextlib.suppress(OSError):
            self.stream.socket.shutdown(socket.SHUT_WR)
        await self.stream.aclose()


async def _close_when_cancelled(stream: trio.SocketStream) -> None:
    try:
        await trio.sleep_forever()
    finally:
        stream.socket.close()


class _ToOurLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        log.error("a request ended in an error", error=self.format(record))
