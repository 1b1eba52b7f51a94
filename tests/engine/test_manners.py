"""Delays, holds, robots.txt, and fairness between hosts."""

import math
from email.utils import formatdate

import pytest

from crawler.engine import lanes
from crawler.engine.host import Host
from crawler.engine.retries import LONGEST_HOLD, retry_after
from crawler.model.failure import Cause, Failure
from tests.engine.harness import EPOCH, ERROR_404, ERROR_500, REFUSED, gaps, pages


def test_the_delay_holds_for_each_host_apart(world):
    world.add(pages("a.test", 6) + pages("b.test", 6), delay=2)
    assert world.run() < 11
    assert gaps(world.web.times("a.test")) == gaps(world.web.times("b.test")) == [2] * 5


def test_two_jobs_on_one_host_share_its_pace(world):
    world.add(pages("a.test", 4), delay=1)
    world.add(pages("a.test", 4), "other", delay=1)
    world.run()
    assert gaps(world.web.times()) == [1] * 7


def test_crawl_delay_holds_for_its_own_host(world):
    world.add(pages("a.test", 4) + pages("b.test", 20), delay=0.25)
    world.web.robots["a.test"] = b"User-agent: *\nCrawl-delay: 10"
    world.run()
    assert gaps(world.web.times("a.test")) == [10] * 3
    assert gaps(world.web.times("b.test")) == [0.25] * 19


def interrupt(world, how, seconds):
    world.run(stop_after=seconds) if how == "stop" else world.run_until_killed(lambda: world.time > seconds)


@pytest.mark.parametrize("how", ["stop", "kill"])
@pytest.mark.parametrize("seconds", [0.15, 1, 7])  # in flight, not yet committed, committed
@pytest.mark.parametrize("source", ["option", "robots"])
def test_delays_hold_across_a_restart(world, how, seconds, source):
    world.add(pages("a.test", 2), delay=10 if source == "option" else 0)
    if source == "robots":
        world.web.robots["a.test"] = b"User-agent: *\nCrawl-delay: 10"
    interrupt(world, how, seconds)
    world.run()
    assert set(gaps(world.web.times())) == {10}


@pytest.mark.parametrize("how", [None, "stop", "kill"])
@pytest.mark.parametrize("header", ["120", formatdate(EPOCH + 120, usegmt=True)])
def test_retry_after_holds_its_own_host_and_outlives_a_restart(world, header, how):
    world.add(pages("a.test", 5) + pages("b.test", 20), delay=0.25)
    busy = Failure(Cause.RATE_LIMITED, "HTTP 429", header)
    world.web.trouble = lambda url: busy if url == "https://a.test/0" and world.time < 1 else None
    if how:
        interrupt(world, how, 0.3)
    world.run()
    assert 120 <= world.web.times("a.test")[1] < 122
    assert max(world.web.times("b.test")) < 7
    assert world.job().ok == 25


def test_a_held_host_is_reported_and_not_asked_whether_the_network_is_up(world):
    dead = [f"https://dead{number}.test/" for number in range(8)]
    world.add(pages("a.test", 5) + dead, delay=0.25)
    busy = Failure(Cause.SERVER, "HTTP 503", "500")
    world.web.trouble = lambda url: REFUSED if "dead" in url else None if "robots" in url else busy
    world.web.seconds = lambda url: 1 if "dead" in url else 0.1
    world.run(stop_after=200)
    assert [hit.at for hit in world.web.asks if "a.test" in hit.url] == [0]
    assert [host.name for host in world.supervisor.frontier.held_hosts(world.now())] == ["a.test"]


@pytest.mark.parametrize(
    ("header", "seconds"),
    [(" 7 ", 7), ("1.5", 1.5), ("9" * 400, LONGEST_HOLD), (formatdate(EPOCH - 5), 0)]
    + [(header, None) for header in (None, "", "soon", "-3", "²", "nan", "Mon, 99 Jan 2027 00:00:00 GMT")],
)
def test_retry_after_is_read_within_bounds(header, seconds):
    assert retry_after(header, EPOCH) == seconds


@pytest.mark.parametrize(("slow_hosts", "limit"), [(1, 11), (10, 31), (30, 31)])  # untried hosts can fill the tabs once
def test_slow_hosts_slow_no_other(world, slow_hosts, limit):
    slow = [url for host in range(slow_hosts) for url in pages(f"slow{host}.test", 4)]
    world.add(pages("quick.test", 1) + slow + pages("quick.test", 40)[1:], delay=0.25)
    world.web.seconds = lambda url: 20 if "slow" in url and "robots" not in url else 0.1
    world.run()
    assert max(world.web.times("quick")) < limit
    assert not world.not_ok()


def test_disallowed_pages_are_skipped_without_a_visit(world):
    world.add(pages("a.test", 30))
    world.web.robots["a.test"] = b"User-agent: *\nDisallow: /1"
    world.run()
    assert (world.job().ok, world.job().skipped) == (19, 11)
    assert not world.web.times("a.test/1")
    assert len(world.web.asks) == 1


def test_ignoring_robots_asks_for_none(world):
    world.add(pages("a.test", 3), ignore_robots=True)
    world.web.robots["a.test"] = b"User-agent: *\nDisallow: /\nCrawl-delay: 9"
    assert world.run() < 1
    assert world.job().ok == 3 and not world.web.asks


@pytest.mark.parametrize("failure", [ERROR_404, Failure(Cause.HTTP, "HTTP 403"), Failure(Cause.REDIRECT, "a loop")])
def test_a_robots_txt_that_is_not_to_be_had_allows_all(world, failure):
    world.add(pages("a.test", 3))
    world.web.trouble = lambda url: failure if "robots" in url else None
    world.run()
    assert world.job().ok == 3


@pytest.mark.parametrize("failure", [ERROR_500, REFUSED])
def test_a_robots_txt_in_trouble_forbids_all_until_it_recovers(world, failure):
    world.add(pages("a.test", 10))
    world.web.trouble = lambda url: failure if "robots" in url and world.time < 40 else None
    world.run()
    assert min(world.web.times()) > 40
    assert world.job().ok == 10


@pytest.mark.parametrize("header", [None, "45"])
def test_a_robots_txt_that_never_recovers_fails_the_pages_of_the_job_that_obeys_it(world, header):
    world.add(pages("a.test", 10))
    world.web.trouble = lambda url: Failure(Cause.SERVER, "HTTP 503", header) if "robots" in url else None
    assert world.run() < 600
    assert not world.web.visits
    assert world.job().failed == 10
    assert all("robots.txt" in entry.error for entry in world.entries().values())


def test_robots_txt_is_read_again_after_a_day(world, monkeypatch):
    monkeypatch.setattr("crawler.net.robots.KEEP_SECONDS", 15)
    world.add(pages("a.test", 3), delay=10)
    world.web.trouble = lambda url: world.web.robots.update(
        {"a.test": b"User-agent: *\nDisallow: /2"} if world.time > 5 else {}
    )
    world.run()
    assert world.not_ok() == {"https://a.test/2": Cause.ROBOTS}


def test_a_list_with_more_hosts_than_lanes_finishes_and_keeps_its_manners(world, monkeypatch):
    monkeypatch.setattr(lanes, "MOST_LANES", 10)
    world.add([url for host in range(70) for url in pages(f"h{host}.test", 2)], delay=1)
    world.web.trouble = lambda url: ERROR_500 if url.endswith("5.test/0") and len(world.web.times(url)) < 2 else None
    world.run()
    assert world.job().ok == 140
    assert min(gap for host in range(70) for gap in gaps(world.web.times(f"/h{host}."))) >= 1


def test_lanes_that_wait_cost_nothing(world, monkeypatch):
    looks, free_at = [], Host.free_at
    monkeypatch.setattr(Host, "free_at", lambda *arguments: looks.append(1) or free_at(*arguments))
    world.add([url for host in range(600) for url in pages(f"h{host}.test", 2)], delay=60, ignore_robots=True)
    assert world.run() < 60 + math.ceil(600 * 0.1 / 3) + 2
    assert len(looks) / 1200 < 50
