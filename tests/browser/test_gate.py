"""Which requests are held, and which of those are blocked. No request is made."""

import asyncio
from fnmatch import fnmatch
from unittest.mock import AsyncMock

import pytest

from crawler.browser.gate import Gate, patterns
from crawler.children.messages import Load
from crawler.model.profile import Profile
from crawler.model.visit import Request


def is_blocked(url, *, on="https://ferry.example/", **profile):
    load = Load(1, Request(url=on, listed=on, profile=Profile(**profile)))
    if not any(fnmatch(url, pattern.get("urlPattern", "")) for pattern in patterns(load)):
        return False
    session = AsyncMock()
    event = {"requestId": "1", "frameId": "main", "resourceType": "Script", "request": {"url": url, "headers": {}}}
    asyncio.run(Gate(session, "main", load, AsyncMock()).decide(event))
    return session.send.call_args.args[0] == "Fetch.failRequest"


@pytest.mark.parametrize("headers", [{}, {"X-Key": "7"}])
def test_a_tracker_is_known_by_its_host_alone(headers):
    assert is_blocked("https://doubleclick.net/a.js", headers=headers)
    assert is_blocked("https://ads.doubleclick.net/a.js", headers=headers)
    assert not is_blocked("https://notdoubleclick.net/a.js", headers=headers)
    assert not is_blocked("https://ferry.example/about/doubleclick.net/a.js", headers=headers)


def test_a_tracker_loads_on_its_own_site_or_when_the_profile_allows_it():
    assert not is_blocked("https://static.hotjar.com/a.js", on="https://www.hotjar.com/")
    assert not is_blocked("https://static.hotjar.com/a.js", block=(), headers={"X-Key": "7"})


def test_an_ordinary_page_is_held_only_once():
    load = Load(1, Request(url="https://ferry.example/", listed="https://ferry.example/"))
    assert [held for held in patterns(load) if held.get("resourceType") == "Document"] == [
        {"resourceType": "Document", "requestStage": "Response"}
    ]
