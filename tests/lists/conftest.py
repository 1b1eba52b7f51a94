"""A fake network, and a short way to read a list from given content."""

import io
from pathlib import Path

import pytest

from crawler.lists import read_list
from crawler.model.errors import BadInput


class FakeFetch:
    def __init__(self):
        self.bodies = {}
        self.fetched = []
        self.asked = []

    def __call__(self, url, *, named_by):
        self.fetched.append((url, named_by))
        if url not in self.bodies:
            raise BadInput(f"{url}: HTTP 404")
        body = self.bodies[url]
        return body.encode() if isinstance(body, str) else body

    def may_name(self, sitemap_url, url):
        self.asked.append(url)
        return ".internal" not in url


@pytest.fixture
def fetch():
    return FakeFetch()


@pytest.fixture
def start(fetch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments, stdin=b"": read_list(arguments, stdin=io.BytesIO(stdin), fetch=fetch)


@pytest.fixture
def read(start):
    def read(content, name="urls.txt"):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return start(name)

    return read
