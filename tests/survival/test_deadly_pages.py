"""Pages that bring something down every time they are loaded."""

import signal

import pytest

from crawler.engine.retries import SET_ASIDE_AT_STRIKES
from scripts.command import kill
from scripts.faults.processes import Role


@pytest.mark.parametrize("role", [Role.CHROMIUM, Role.TREE], ids=["the browser", "every process"])
def test_a_page_that_always_kills_is_set_aside_and_its_neighbours_are_not(crawl_of, role):
    crawl = crawl_of(3)

    def deadly(visit):
        kill(doomed := crawl.find(role))
        crawl.await_death(doomed)
        return crawl.site.page(visit)

    crawl.site.web.pages["/page/1"] = deadly
    crawl.start()
    for _ in range(SET_ASIDE_AT_STRIKES + 1):
        if (status := crawl.finish()) != -signal.SIGKILL:
            break
        crawl.resume()
    assert status == 3
    crawl.assert_whole(guilty=[crawl.site.urls[1]])
    assert "set aside" in crawl.command.log
