"""Killing and freezing each of the crawler's processes while pages are in flight."""

import shlex
import urllib.request

import orjson
import psutil
import pytest

from crawler.browser.installed import installed_browser
from crawler.store.chunk import CHUNK_SIZE
from scripts.command import kill, wait_for
from scripts.faults.processes import Role
from scripts.loopback import Answer

TABS = 3
STEP = 9


@pytest.mark.parametrize(
    ("harm", "roles"),
    [
        (psutil.Process.kill, [Role.READER, Role.RENDERER, Role.CHROMIUM, Role.DRIVER, Role.BROWSER]),
        (psutil.Process.suspend, [Role.READER, Role.CHROMIUM]),
    ],
    ids=["killed", "frozen"],
)
def test_a_harmed_child_is_replaced_and_no_page_is_blamed(crawl_of, harm, roles):
    crawl = crawl_of(STEP * (len(roles) + 1))
    for step, role in enumerate(roles, 1):
        crawl.run_to(STEP * step)
        harm(crawl.find(role)[0])
    assert crawl.finish() == 0
    crawl.assert_whole()
    assert 0 < crawl.site.fetched_again <= len(roles) * TABS


def test_a_killed_driver_is_noticed_while_every_tab_waits_for_its_host(crawl_of):
    crawl = crawl_of(TABS)
    crawl.run_to(0)
    wait_for(lambda: len(crawl.site.asked) == TABS)
    child = crawl.find(Role.BROWSER)[0]
    crawl.find(Role.DRIVER)[0].kill()
    wait_for(lambda: not child.is_running(), 25)  # less than the pages' time-out
    assert crawl.finish() == 0
    crawl.assert_whole()


def test_a_killed_supervisor_takes_its_children_with_it_and_repeats_no_more_than_a_chunk_and_its_tabs(crawl_of):
    crawl = crawl_of(30)
    crawl.run_to(22)
    crawl.supervisor.kill()
    assert crawl.census.strays() == []
    assert crawl.command.json("status", "urls")["state"] == "interrupted"
    crawl.resume()
    assert crawl.finish() == 0
    crawl.assert_whole()
    assert 0 < crawl.site.fetched_again <= CHUNK_SIZE + TABS


def test_children_too_frozen_to_notice_a_kill_are_cleared_away_by_the_next_run(crawl_of):
    crawl = crawl_of(6)
    crawl.run_to(3)
    for role in (Role.READER, Role.BROWSER, Role.DRIVER, Role.CHROMIUM):
        crawl.find(role)[0].suspend()
    kill([crawl.supervisor])
    assert crawl.census.strays(seconds=0)
    crawl.resume()
    assert crawl.finish() == 0
    crawl.assert_whole()


def test_a_closed_tab_fails_no_page(crawl_of, tmp_path):
    if not (browser := installed_browser()):
        pytest.skip("Playwright's own browser cannot be wrapped")
    wrapper = tmp_path / browser.rpartition("/")[2]
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.quote(browser)} --remote-debugging-port=0 "$@"\n')
    wrapper.chmod(0o755)
    crawl = crawl_of(9)
    crawl.command.environment["CRAWLER_BROWSER"] = str(wrapper)
    crawl.run_to(3)
    port = wait_for(lambda: next(crawl.census.temporary.glob("*/*/DevToolsActivePort"), None)).read_text().split()[0]

    def devtools(path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://127.0.0.1:{port}/json/{path}") as reply:
            return reply.read()

    for tab in orjson.loads(devtools("list")):
        devtools(f"close/{tab['id']}")
    wait_for(lambda: "will try again" in crawl.command.log)
    assert crawl.finish() == 0
    crawl.assert_whole()
    assert crawl.site.fetched_again > 0


def test_the_browser_closes_while_there_is_no_work_and_opens_when_there_is(crawl_of):
    crawl = crawl_of(1)
    browsers = []

    def page(visit):
        browsers.append(set(crawl.census.find(crawl.supervisor, Role.CHROMIUM)))
        return crawl.site.page(visit) if len(browsers) > 1 else Answer("Later", 429, headers={"Retry-After": "6"})

    crawl.site.web.pages["/page/0"] = page
    crawl.start()
    assert crawl.finish() == 0
    assert browsers[0] and browsers[-1] and not browsers[0] & browsers[-1]
    assert crawl.census.strays() == []
