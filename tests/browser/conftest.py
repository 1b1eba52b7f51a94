"""One real visitor for all of these tests. They visit one page at a time, so each page gets the tab of the last."""

import base64
import contextlib
import select
import socket
import socketserver
import ssl
import subprocess
import threading
from concurrent.futures import Future
from urllib.parse import urlsplit

import msgspec
import pytest
import trio

from crawler.model.profile import Profile
from crawler.model.visit import Progress, Request
from crawler.net.client import open_client
from crawler.visitor.local import open_visitor
from scripts.loopback import own_address

PROSE = "The ferry leaves at dawn, and calls at both islands before it turns for home. " * 8


class Visits:
    """Hosts 5 and 6 of the loopback web count as public here, and the others as private."""

    PUBLIC = (5, 6)

    def __init__(self, visitor):
        self.visitor = visitor
        self.closing = trio.Event()
        self.token = trio.lowlevel.current_trio_token()

    def __call__(self, url, **options):
        return self._run(self.visitor.visit, url, **options)

    def load(self, url, **options):
        return self._run(self.visitor.load, url, **options)

    def text(self, url, **options):
        result = self(url, **options)
        assert result.failure is None
        return result.content.markdown

    def _run(self, method, url, *, profile=None, timeout=20, **options):
        profile = msgspec.convert({"content": "all"} | (profile or {}), Profile)
        request = Request(url=url, listed=url, profile=profile, timeout=timeout, **options)
        return trio.from_thread.run(method, request, Progress(), trio_token=self.token)


@pytest.fixture(scope="session")
def visit():
    started = Future()

    async def serve():
        public = set(map(own_address, Visits.PUBLIC))
        async with open_client(public=public.__contains__) as client, open_visitor(client) as visitor:
            started.set_result(visits := Visits(visitor))
            await visits.closing.wait()

    thread = threading.Thread(target=trio.run, args=(serve,), daemon=True)
    thread.start()
    visits = started.result(60)
    yield visits
    with contextlib.suppress(trio.RunFinishedError):
        visits.token.run_sync_soon(visits.closing.set)
    thread.join()


@pytest.fixture
def page():
    """Makes a page with enough to read. Its script can `say` things, which are added to the text."""

    def make(script="", *, before="", body=""):
        say = "const say = (text) => document.querySelector('main').append(` ${text} `)"
        return (
            f"<!doctype html><title>Ferry</title><script>{say};{before}</script>"
            f"<main><h1>Timetable</h1><p>{PROSE}</p>{body}</main><script>{script}</script>"
        )

    return make


@pytest.fixture
def self_signed(web, tmp_path):
    """The address of a host of the web that speaks TLS, with a certificate that nobody vouches for."""
    key = tmp_path / "key.pem"
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=ferry -days 1"
    subprocess.run([*make.split(), "-keyout", key, "-out", key], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(key)
    url = web.url("/", 6).replace("http:", "https:")

    def shake_hands(connection, *_):
        with contextlib.suppress(OSError), context.wrap_socket(connection, server_side=True) as secure:
            secure.recv(1)

    web._servers[6].finish_request = shake_hands
    return url


class Proxy(socketserver.ThreadingTCPServer):
    """A user's proxy that speaks HTTP and SOCKS5, wants a password, and connects to loopback alone."""

    daemon_threads = True
    request_queue_size = 64
    PASSWORD = b"p@ss/word"

    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.asked_for = []

    def url(self, scheme="http", password="p%40ss%2Fword"):
        return f"{scheme}://ann:{password}@127.0.0.1:{self.server_address[1]}"

    def finish_request(self, client, _):
        with contextlib.suppress(OSError, IndexError, ValueError):
            if way := (self._socks if client.recv(1, socket.MSG_PEEK) == b"\5" else self._http)(client):
                host, port, first = way
                self.asked_for.append(host)
                assert host == "localhost" or host.startswith("127.")
                with socket.create_connection((host, port)) as server:
                    server.sendall(first)
                    ends = {client: server, server: client}
                    while data := (source := select.select(list(ends), [], [], 30)[0][0]).recv(2**16):
                        if first and source is server:  # one request for each connection
                            data = data.replace(b"\r\nContent-Type", b"\r\nConnection: close\r\nContent-Type", 1)
                        ends[source].sendall(data)

    def _socks(self, client):
        client.recv(99)
        client.sendall(b"\5\2")
        known = client.recv(999).endswith(self.PASSWORD)
        client.sendall(b"\1\0" if known else b"\1\1")
        asked = client.recv(999)
        client.sendall(b"\5\0\0\1" + bytes(6))
        return known and (asked[5:-2].decode(), int.from_bytes(asked[-2:]), b"")

    def _http(self, client):
        method, target, rest = client.recv(2**16).split(b" ", 2)
        signature = b"\r\nProxy-Authorization: Basic " + base64.b64encode(b"ann:" + self.PASSWORD)
        if signature not in rest:
            client.sendall(b"HTTP/1.1 407 Who?\r\nProxy-Authenticate: Basic realm=a\r\nContent-Length: 0\r\n\r\n")
            return None
        parts = urlsplit("//" * (method == b"CONNECT") + target.decode())
        if method == b"CONNECT":
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            return parts.hostname, parts.port, b""
        path = target.partition(parts.netloc.encode())[2]
        return parts.hostname, parts.port, b" ".join([method, path, rest.replace(signature, b"\r\nConnection: close")])


@pytest.fixture
def proxy():
    with Proxy() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
