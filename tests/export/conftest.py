"""A real store with one job, which tests crawl by saying what each page held."""

import pytest

from crawler.model.failure import Cause, Failure
from crawler.model.job import Settings
from crawler.model.page import Content
from crawler.model.record import Record
from crawler.model.visit import Result
from crawler.store.chunk import Chunk, Settled, commit
from crawler.store.cycles import import_list
from crawler.store.queue import first_item
from crawler.store.tables import open_store


class Site:
    def __init__(self, store, folder):
        self.store, self.folder, self.now = store, folder, 1_800_000_000.1234

    def crawl(self, pages, *, pending=()):
        """Run a cycle, `pages` last to first. A page is its Markdown, its Content, its Result, or None for a 404."""
        self.now += 60
        settings = Settings(out=str(self.folder))
        urls = [*pages, *pending]
        self.job = import_list(self.store, name="urls", source="-", urls=urls, settings=settings, now=self.now)
        items = {}
        while item := first_item(self.store, self.job, from_lane=0, skip=items.values()):
            items[item.url] = item
        made = {url: Record.of(url, _result(page), cycle=self.job.cycle, now=self.now) for url, page in pages.items()}
        commit(self.store, Chunk(settled=[Settled(items[url], made[url]) for url in reversed(pages)]), self.now)
        return list(made.values())

    def files(self, folder=None):
        folder = folder or self.folder
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def _result(page):
    if page is None:
        return Result(status=404, failure=Failure(Cause.HTTP, "HTTP 404"))
    if isinstance(page, Result):
        return page
    return Result(status=200, content=page if isinstance(page, Content) else Content(title="Title", markdown=page))


@pytest.fixture
def site(tmp_path):
    with open_store(tmp_path / "store", "create") as store:
        yield Site(store, tmp_path / "out")
