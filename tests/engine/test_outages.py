"""Retries, and outages of a host or of the network."""

import pytest

from crawler.model.failure import Cause, Failure
from tests.engine.harness import ERROR_404, ERROR_500, REFUSED, SILENT, gaps, pages

either_way = pytest.mark.parametrize("ignore_robots", [False, True])


def test_a_passing_failure_is_retried_after_ever_longer_waits(world):
    world.add(pages("a.test", 3))
    world.web.trouble = lambda url: {"0": ERROR_500, "1": ERROR_404}.get(url[-1])
    world.run()
    assert [round(gap) for gap in gaps(world.web.times("/0"))] == [2, 4, 8]
    assert len(world.web.times("/1")) == 1
    assert world.not_ok() == {"https://a.test/0": Cause.SERVER, "https://a.test/1": Cause.HTTP}


def test_attempts_and_their_waits_outlive_a_kill(world):
    world.add(pages("a.test", 1))
    world.web.trouble = lambda url: None if "robots" in url else ERROR_500
    assert world.run_until_killed(lambda: world.time > 8)
    world.run()
    assert [round(gap) for gap in gaps(world.web.times())] == [2, 4, 8]


@pytest.mark.parametrize(("bad", "limit"), [(range(5), 50), (range(40, 46), 45), (range(0, 100, 9), 45)])
def test_a_few_bad_pages_do_not_stall_a_healthy_host(world, bad, limit):
    urls = pages("a.test", 100)
    broken = {urls[number] for number in bad}
    world.add(urls, delay=0.25)
    world.web.trouble = lambda url: ERROR_500 if url in broken else None
    assert world.run() < limit + 15
    assert max(hit.at for hit in world.web.visits if hit.url not in broken) < limit
    assert world.not_ok().keys() == broken


@either_way
@pytest.mark.parametrize("failure", [REFUSED, SILENT, ERROR_500, Failure(Cause.RATE_LIMITED, "HTTP 429")])
def test_an_outage_of_a_host_is_waited_out(world, failure, ignore_robots):
    world.add(pages("a.test", 60) + pages("b.test", 60), delay=0.25, ignore_robots=ignore_robots)
    world.web.trouble = lambda url: failure if "a.test" in url and 3 < world.time < 600 else None
    assert world.run() < 650
    assert not world.not_ok()
    assert sum("a.test" in hit.url and 3 < hit.at < 600 for hit in world.web.visits + world.web.asks) < 30
    assert max(world.web.times("b.test")) < 16


@either_way
@pytest.mark.parametrize(("hosts", "each"), [(2, 100), (10, 20), (300, 1)])
def test_an_outage_of_the_network_is_waited_out(world, hosts, each, ignore_robots):
    urls = [url for host in range(hosts) for url in pages(f"h{host}.test", each)]
    world.add(urls, delay=0.25, ignore_robots=ignore_robots)
    world.web.trouble = lambda url: REFUSED if 2 < world.time < 900 else None
    assert world.run() < 1000
    assert not world.not_ok()
    assert sum(30 < hit.at < 900 for hit in world.web.visits + world.web.asks) < 70


@either_way
def test_a_start_with_no_network_does_not_burn_the_list(world, ignore_robots):
    world.add([f"https://h{host}.test/" for host in range(200)], ignore_robots=ignore_robots)
    world.web.trouble = lambda url: REFUSED if world.time < 80 else None
    assert world.run() < 130
    assert not world.not_ok()


@either_way
@pytest.mark.parametrize(
    ("hosts", "each", "failure", "limit"),
    [(1, 1, REFUSED, 30), (1, 1, SILENT, 55), (1, 500, REFUSED, 70), (20, 1, REFUSED, 70)],
)
def test_a_list_of_mistyped_hosts_soon_ends(world, hosts, each, failure, limit, ignore_robots):
    world.add([url for host in range(hosts) for url in pages(f"h{host}.test", each)], ignore_robots=ignore_robots)
    world.web.trouble = lambda url: failure
    world.web.seconds = lambda url: 15 if failure is SILENT else 0.01
    assert world.run() < limit + (30 if ignore_robots and failure is SILENT else 0)
    assert list(world.not_ok().values()) == [failure.cause] * hosts * each


@pytest.mark.parametrize(("failure", "live_by", "limit"), [(REFUSED, 10, 45), (SILENT, 230, 460)])
@pytest.mark.parametrize("order", ["dead first", "dead last", "mixed"])
def test_dead_hosts_among_live_ones_fail_alone(world, order, failure, live_by, limit):
    dead, live = ([f"https://{kind}{host}.test/" for host in range(200)] for kind in ("dead", "live"))
    mixed = [url for pair in zip(dead, live, strict=True) for url in pair]
    world.add({"dead first": dead + live, "dead last": live + dead, "mixed": mixed}[order])
    world.web.trouble = lambda url: failure if "dead" in url else None
    world.web.seconds = lambda url: 15 if "dead" in url and failure is SILENT else 0.1
    assert world.run() < limit
    assert world.not_ok().keys() == set(dead)
    assert max(world.web.times("live")) < live_by


def test_a_host_that_only_ever_says_too_many_requests_is_given_up(world):
    world.add(pages("a.test", 300))
    world.web.trouble = lambda url: None if "robots" in url else Failure(Cause.RATE_LIMITED, "HTTP 429")
    assert world.run() < 100
    assert world.job().failed == 300 and len(world.web.visits) < 15


@either_way
@pytest.mark.parametrize("place", [0, 5])
def test_a_closed_http_port_costs_the_hosts_https_pages_nothing(world, place, ignore_robots):
    urls = pages("a.test", 100)
    urls.insert(place, "http://a.test/old")
    world.add(urls, ignore_robots=ignore_robots)
    world.web.trouble = lambda url: REFUSED if url.startswith("http:") else None
    assert world.run() < 80
    assert world.not_ok() == {"http://a.test/old": Cause.UNREACHABLE}


def test_a_small_job_does_not_give_up_a_host_that_a_large_one_waits_for(world):
    world.add(pages("a.test", 100), delay=1)
    world.run(stop_after=3)
    world.add(pages("a.test", 1), "small")
    world.web.trouble = lambda url: REFUSED if world.time < 300 else None
    world.run()
    assert world.job().ok == 100
