"""A made-up site on the virtual clock."""

import zlib
from urllib.parse import urljoin

import pytest

from crawler.model.failure import Cause, Failure
from crawler.model.page import Content
from crawler.model.scope import Following
from crawler.model.visit import Result
from crawler.store import history
from tests.engine.conftest import no_threads, world  # noqa: F401

HOME = "https://a.test"


class Site:
    """`pages` gives the links of a path or URL, or a status, or as a string the URL that it redirects to."""

    def __init__(self, world):  # noqa: F811
        self.world = world
        self.pages = {}
        self.text = lambda path: f"word{zlib.crc32(path.encode())}"
        self.requests = {}
        self.news = []
        world.web.result = self._result

    def _page(self, url):
        path = url.removeprefix(HOME)
        return self.pages(path) if callable(self.pages) else self.pages.get(path, [])

    def _result(self, request):
        url = request.url
        self.requests[url] = request
        while isinstance(page := self._page(url), str):
            url = urljoin(url, page)
        if isinstance(page, int):
            return Result(final_url=url, status=page, failure=Failure(Cause.HTTP, f"HTTP {page}"))
        content = Content(markdown=self.text(url.removeprefix(HOME)), links=[urljoin(url, link) for link in page])
        return Result(final_url=url, status=200, content=content)

    def add(self, *paths, profile=None, **following):
        more = {"profile": self.world.profile(profile)} if profile else {}
        return self.world.add(
            [urljoin(HOME, path) for path in paths or ["/"]], following=Following(**following), **more
        )

    def crawl(self, *paths, **following):
        self.add(*paths, **following)
        self.world.run()
        return self.had()

    def had(self, outcome=None):
        found = self.world.records()
        return [record["url"].removeprefix(HOME) for record in found if outcome in (None, record["outcome"])]

    def fetched(self):
        return [hit.url.removeprefix(HOME) for hit in self.world.web.visits]


@pytest.fixture
def site(world, monkeypatch):  # noqa: F811
    site, note = Site(world), history.note_membership

    def noting(txn, job, url, kind, now):
        site.news.append((kind, url.removeprefix(HOME)))
        note(txn, job, url, kind, now)

    monkeypatch.setattr(history, "note_membership", noting)
    return site
