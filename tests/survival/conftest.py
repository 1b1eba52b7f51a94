"""A crawl that a test can hold at a chosen page, harm, and then judge."""

import contextlib
import math
import threading

import pytest

from scripts.command import wait_for
from scripts.faults.processes import is_alive, open_census
from scripts.faults.site import number_of, open_site
from scripts.faults.verdict import Verdict, judge


class Crawl:
    def __init__(self, command, census, site):
        self.command, self.census, self.site = command, census, site
        self.supervisor = None
        self._limit = math.inf
        self._moved = threading.Condition()
        site.web.pages["/page/*"] = self._page
        command.write_list(site.urls)

    def _page(self, visit):
        answer = self.site.page(visit)
        with self._moved:
            self._moved.wait_for(lambda: number_of(visit.path) < self._limit, 120)
        return answer

    def allow(self, limit=math.inf):
        """Pages from this number on get no answer yet."""
        with self._moved:
            self._limit = limit
            self._moved.notify_all()

    def run_to(self, limit):
        """Returns with a page from this number on in flight."""
        self.allow(limit)
        if self.supervisor is None:
            self.start()
        wait_for(lambda: any(number_of(visit.path) >= limit for visit in self.site.asked))
        self.census.take(self.supervisor)

    def start(self, *, tabs=3):
        self.supervisor = self.command.spawn("start", "urls.txt", "--delay", "0", "--tabs", str(tabs))

    def resume(self):
        self.supervisor = self.command.spawn("resume")

    def find(self, role):
        return wait_for(lambda: self.census.find(self.supervisor, role))

    def await_death(self, processes):
        wait_for(lambda: not any(map(is_alive, processes)))

    def finish(self):
        self.allow()
        wait_for(lambda: not self.census.take(self.supervisor), 120)
        return self.supervisor.wait()

    def assert_whole(self, guilty=()):
        assert judge(self.command, self.site, guilty=guilty) == Verdict()
        assert self.census.strays() == []
        assert "Traceback" not in self.command.log


@pytest.fixture
def crawl_of(crawler):
    """Call it with a number of pages."""
    with contextlib.ExitStack() as stack:

        def make(pages):
            crawl = Crawl(crawler, stack.enter_context(open_census(crawler)), stack.enter_context(open_site(pages)))
            stack.callback(crawl.allow)
            return crawl

        yield make
