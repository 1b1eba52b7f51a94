"""The guard, with made-up names for loopback servers. One loopback address counts as public."""

import socket

import pytest

from crawler.model.failure import Cause
from crawler.model.profile import Profile
from crawler.net.client import open_client
from crawler.net.upstream import Upstream
from scripts.loopback import own_address

PUBLIC, PRIVATE = own_address(5), own_address(0)


@pytest.fixture
def names(monkeypatch):
    """For each name, its answers in turn. The last is repeated."""
    answers, real = {}, socket.getaddrinfo

    def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
        name = host.decode() if isinstance(host, bytes) else host
        turns = [[name]] if flags & socket.AI_NUMERICHOST else answers.get(name, [[name]])
        found = turns.pop(0) if len(turns) > 1 else turns[0]
        return [entry for one in found for entry in real(one, port, family, type, proto, socket.AI_NUMERICHOST)]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return answers


async def fetch(url, *, trusted=None):
    async with open_client(public=PUBLIC.__eq__) as client:
        return await client.fetch(url, trusted=trusted, profile=Profile(), timeout=20)


@pytest.mark.parametrize("answers", [[[PRIVATE]], [[PUBLIC], [PRIVATE]]], ids=["always", "once it was checked"])
async def test_a_name_that_gives_a_private_address_is_refused(answers, names, web):
    names["ferry.test"] = list(answers)
    assert (await fetch(web.url().replace(PRIVATE, "ferry.test"))).cause is Cause.PRIVATE
    assert not web.log


async def test_only_the_public_addresses_of_a_name_are_tried(names, web):
    names["ferry.test"] = [[PRIVATE, PUBLIC]]
    assert (await fetch(web.url("/", 5).replace(PUBLIC, "ferry.test"))).status == 404
    assert (await fetch(web.url().replace(PRIVATE, "ferry.test"))).message == "the host refused the connection"


async def test_a_name_that_is_not_found_is_called_so(names):
    assert (await fetch("http://ferry.test/")).message == "the host's name was not found"


async def test_the_environments_proxy_is_for_public_hosts(names, web, monkeypatch):
    monkeypatch.setenv("http_proxy", web.url("", 1).removeprefix("http://"))
    monkeypatch.setenv("no_proxy", "")
    await fetch(web.url("/far", 5))
    await fetch(web.url("/near"), trusted=web.url())
    assert [seen.path for seen in web.log] == [web.url("/far", 5), "/near"]


async def test_a_password_in_the_environments_proxy_may_hold_a_bracket(names, web, monkeypatch):
    monkeypatch.setenv("http_proxy", web.url("", 1).replace("//", "//me:p[1@"))
    monkeypatch.setenv("no_proxy", "")
    await fetch(web.url("/far", 5))
    assert [seen.path for seen in web.log] == [web.url("/far", 5)]


async def test_an_environments_proxy_that_is_no_url_is_called_so(names, web, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://[oops")
    monkeypatch.setenv("no_proxy", "")
    assert (await fetch(web.url("/", 5))).message == "the proxy in the environment is not a valid URL"
    assert not web.log


@pytest.mark.parametrize("size", [1, 7, 1000])
async def test_each_request_to_a_proxy_is_signed_and_a_body_is_not_taken_for_one(size):
    body = b"GET http://c.test/ HTTP/1.1\r\n\r\n"
    post = b"POST http://a.test/ HTTP/1.1\r\nContent-Length: %d" % len(body)
    tunnel, signed = b"CONNECT b.test:443 HTTP/1.1", b"\r\nProxy-Authorization: Basic YTpi\r\n\r\n"
    sent = post + b"\r\n\r\n" + body + tunnel + b"\r\n\r\n" + body

    async def client():
        for start in range(0, len(sent), size):
            yield sent[start : start + size]

    passed = {}
    async for hostname, part in Upstream("http://a:b@proxy.test").requests(client()):
        passed[hostname] = passed.get(hostname, b"") + part
    assert passed == {"a.test": post + signed + body, "b.test": tunnel + signed + body}
