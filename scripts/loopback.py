"""A web on loopback for the tests, the stress test, the benchmark and the demo. It logs every request."""

import contextlib
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass
class Visit:
    """One request."""

    at: float
    host: str  # with its port
    method: str
    path: str  # with its query
    headers: dict[str, str]  # names in lower case
    body: bytes


@dataclass
class Answer:
    """A body that is an iterable is streamed, and the connection closed after it."""

    body: str | bytes | Iterable[bytes] = b""
    status: int = 200
    type: str = "text/html; charset=utf-8"
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0.0


Page = str | Answer | Callable[[Visit], str | Answer]


class Web:
    """`pages` maps paths to what they answer, on every host. A path ending in * is a prefix. Change it at any time."""

    def __init__(self, pages: dict[str, Page], address: Callable[[int], str]) -> None:
        self.pages = pages
        self.log: list[Visit] = []
        self.closing = threading.Event()  # an answer that never ends should wait on this
        self._address = address
        self._servers: dict[int, _Server] = {}
        self._lock = threading.Lock()

    def url(self, path: str = "/", host: int = 0) -> str:
        with self._lock:
            if host not in self._servers:
                server = self._servers[host] = _Server((self._address(host), 0), self)
                threading.Thread(target=server.serve_forever, args=(3600,), daemon=True).start()
        address, port = self._servers[host].socket.getsockname()
        return f"http://{address}:{port}{path}"

    def visits(self, prefix: str) -> list[Visit]:
        return [visit for visit in self.log if visit.path.startswith(prefix)]

    def answer(self, visit: Visit) -> Answer:
        self.log.append(visit)
        path = visit.path.partition("?")[0]
        prefixes = (page for key, page in list(self.pages.items()) if key[-1] == "*" and path.startswith(key[:-1]))
        page = self.pages[path] if path in self.pages else next(prefixes, Answer("Not found", 404))
        answer = page(visit) if callable(page) else page
        return Answer(answer) if isinstance(answer, str) else answer

    def close(self) -> None:
        self.closing.set()
        for server in self._servers.values():
            stopping = threading.Thread(target=server.shutdown)
            stopping.start()
            while stopping.is_alive():  # it sleeps until someone connects
                socket.create_connection(server.socket.getsockname()).close()
                stopping.join(0.002)
            server.server_close()


def own_address(host: int) -> str:
    """Each host is a site of its own. Linux answers on all of 127/8; other systems need aliases beyond host 0."""
    return f"127.0.{host // 250}.{host % 250 + 1}"


@contextlib.contextmanager
def open_web(pages: dict[str, Page] | None = None, *, address: Callable[[int], str] = own_address) -> Iterator[Web]:
    web = Web({} if pages is None else pages, address)
    try:
        yield web
    finally:
        web.close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False

    def __init__(self, address: tuple[str, int], web: Web) -> None:
        self.web = web
        super().__init__(address, _Handler)

    def server_bind(self) -> None:
        self.socket.bind(self.server_address)  # the base class would look its own name up


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = 2**16
    server: _Server

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # clients are killed all the time here
            super().handle()

    def finish(self) -> None:
        with contextlib.suppress(ConnectionError):
            super().finish()

    def do_GET(self) -> None:
        web, headers = self.server.web, {name.lower(): value for name, value in self.headers.items()}
        sent = self.rfile.read(int(headers.get("content-length", 0)))
        answer = web.answer(Visit(time.monotonic(), headers.get("host", ""), self.command, self.path, headers, sent))
        web.closing.wait(answer.delay)
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        framing = {"Content-Length": str(len(body))} if isinstance(body, bytes) else {"Connection": "close"}
        self.send_response_only(answer.status)
        for name, value in ({"Content-Type": answer.type} | framing | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for part in [body] if isinstance(body, bytes) else body:
            self.wfile.write(part)
            self.wfile.flush()
            if web.closing.is_set():
                break

    do_POST = do_OPTIONS = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        pass
