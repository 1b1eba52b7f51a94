"""The user's own proxy, as the guard talks to it."""

import base64
import re
import ssl
from collections.abc import AsyncGenerator
from urllib.parse import unquote_to_bytes

import trio
from ada_url import URL

from crawler.model.failure import Cause, Failure
from crawler.model.url import hostname_of
from crawler.net import socks

_PORTS = {"http:": 80, "https:": 443}
_LONGEST_HEAD = 2**22  # Chromium's URLs end at 2 MiB
_CONTENT_LENGTH = re.compile(rb"(?i)\r\ncontent-length: *(\d+)")
_NOT_A_URL = Failure(Cause.UNREACHABLE, "the proxy in the environment is not a valid URL")
_DOWN = Failure(Cause.UNREACHABLE, "the proxy could not be reached")
_REFUSED = Failure(Cause.UNREACHABLE, "the proxy refused the connection, or its user name and password")


class Upstream:
    def __init__(self, url: str) -> None:
        self._url = URL(url) if URL.can_parse(url) else None  # only a profile's has been checked
        self._user = unquote_to_bytes(self._url.username if self._url else "")
        self._password = unquote_to_bytes(self._url.password if self._url else "")
        self.speaks_http = self._url is not None and self._url.protocol in _PORTS

    async def connect(self) -> trio.abc.Stream | Failure:
        if (url := self._url) is None:
            return _NOT_A_URL
        hostname, port = hostname_of(url.href), int(url.port or _PORTS.get(url.protocol, 1080))
        try:
            if url.protocol == "https:":
                context = await trio.to_thread.run_sync(ssl.create_default_context)
                stream = await trio.open_ssl_over_tcp_stream(hostname, port, https_compatible=True, ssl_context=context)
                await stream.do_handshake()
                return stream
            return await trio.open_tcp_stream(hostname, port)
        except (OSError, ValueError, trio.BrokenResourceError):
            return _DOWN

    async def tunnel(self, hostname: str, port: int) -> trio.abc.Stream | Failure:
        """Through a SOCKS proxy."""
        if isinstance(stream := await self.connect(), Failure):
            return stream
        granted = False
        try:
            granted = await socks.ask(stream, hostname, port, user=self._user, password=self._password)
        except (EOFError, trio.BrokenResourceError):
            return _DOWN
        finally:
            if not granted:
                await trio.aclose_forcefully(stream)
        return stream if granted else _REFUSED

    async def requests(self, client: trio.abc.Stream) -> AsyncGenerator[tuple[str, bytes], None]:
        """What a client sends to an HTTP proxy, signed, in parts that each name the host they are for.

        One connection carries requests for many hosts. Our clients always say how long a body is.
        """
        credentials = base64.b64encode(self._user + b":" + self._password)
        signature = b"\r\nProxy-Authorization: Basic " + credentials if self._user else b""
        hostname, waiting, body_left = "", b"", 0.0
        async for data in client:
            waiting += data
            while waiting:
                if body_left:
                    size = int(min(body_left, len(waiting)))
                    yield hostname, waiting[:size]
                    waiting, body_left = waiting[size:], body_left - size
                    continue
                head, whole, rest = waiting.partition(b"\r\n\r\n")
                if not whole:
                    break
                try:
                    method, target, _ = head.decode("latin-1").split(" ", 2)
                    hostname = hostname_of(f"https://{target}" if method == "CONNECT" else target)
                except ValueError:
                    return
                length = _CONTENT_LENGTH.search(head)
                waiting, body_left = rest, float("inf") if method == "CONNECT" else int(length[1]) if length else 0
                yield hostname, head + signature + whole
            if len(waiting) > _LONGEST_HEAD:
                return
