"""Chunks, tabs, stops and kills."""

import random
import subprocess
import sys
from collections import Counter

import pytest
import trio

from crawler.model.failure import Cause
from tests.engine.harness import CRASH, ERROR_500, pages


def test_results_are_committed_in_eights_and_the_cursor_wraps(world):
    assert world.add(pages("a.test", 20)).cursor == 0
    world.run()
    assert [each.cursor for each in world.published] == [8] * 8 + [16] * 8 + [0] * 4
    assert sorted(hit.url for hit in world.web.visits) == sorted(pages("a.test", 20))
    assert world.job().ok == 20 and world.job().last_cycle_at
    assert world.supervisor.jobs == {1: world.job()}


def test_a_short_chunk_is_committed_when_its_oldest_result_is_five_seconds_old(world):
    world.add(pages("a.test", 3))
    world.web.seconds = lambda url: 20 if url.endswith("/2") else 0.1
    world.run()
    assert [round(each.at) for each in world.published] == [5, 5, 20]


def test_results_do_not_wait_for_a_retry_that_is_all_there_is_left(world):
    world.add(pages("a.test", 3))
    world.web.trouble = lambda url: ERROR_500 if url.endswith("/2") else None
    world.run()
    assert [each.at < 1 for each in world.published] == [True, True, False]


def test_a_stop_commits_what_is_in(world):
    world.add(pages("a.test", 20), tabs=1)
    world.run(stop_after=0.48)
    assert world.job().cursor == 3
    world.run()
    assert len(world.web.visits) == 21


def test_stops_are_no_strikes_against_the_pages_in_flight(world):
    world.add(pages("a.test", 3))
    world.web.seconds = lambda url: 0.1 if "robots" in url else 10
    for _ in range(8):
        world.run(stop_after=1)
    assert world.run() < 11  # all three at once, so none was made to run alone
    assert world.job().ok == 3


@pytest.mark.parametrize("tabs", [1, 3, 10])
def test_the_tabs_are_filled_and_never_exceeded(world, tabs):
    world.add([url for host in range(7) for url in pages(f"{host}.test", 9)], tabs=tabs)
    world.run()
    assert world.web.most_loading == tabs


def test_a_job_s_own_tabs_cap_its_share_of_a_pool_and_the_rest_go_to_others(world):
    world.lasts, world.hooks, shares = True, {"tabs": 6}, []
    world.web.seconds = lambda url: 0.01 if "robots" in url else 1
    world.add([url for host in range(30) for url in pages(f"{host}.capped.test", 1)], name="capped", tabs=2)
    world.add(pages("free.test", 20), name="free")

    async def look():
        for moment in (2.5, 10.5):
            await trio.sleep_until(moment)
            shares.append(Counter(url.split(".")[-2].removeprefix("https://") for url in world.web.loading))

    world.run(stop_after=17, meanwhile=look)
    assert shares == [{"capped": 2, "free": 4}, {"capped": 2}]
    assert (world.job("capped").ok, world.job("free").ok) == (30, 20)


@pytest.mark.parametrize("tabs", [1, 3, 6])
def test_a_kill_repeats_no_more_than_a_chunk_and_the_tabs(world, tabs):
    chance = random.Random(tabs)
    world.add(pages("a.test", 80) + pages("b.test", 80), tabs=tabs)
    world.web.seconds = lambda url: chance.uniform(0.01, 0.3)
    for _ in range(6):
        seen = len(world.web.visits)
        goal = seen + chance.randint(5, 22)
        assert world.run_until_killed(lambda goal=goal: len(world.web.visits) >= goal)
        assert len({hit.url for hit in world.web.visits[seen:]} - world.entries().keys()) <= 8 + tabs
    committed, seen = world.entries().keys(), len(world.web.visits)
    world.run()
    assert not committed & {hit.url for hit in world.web.visits[seen:]}
    assert world.job().ok == 160


def test_a_page_that_crashes_the_browser_ends_up_alone_and_is_set_aside(world):
    urls = pages("a.test", 12) + pages("b.test", 12)
    poison, doomed, company = urls[4], set(), []

    def trouble(url):
        if url == poison:
            company.append(len(world.web.loading) - 1)
            doomed.update(world.web.loading)
        if url in doomed:
            doomed.remove(url)
            return CRASH
        return None

    world.add(urls)
    world.web.seconds = lambda url: 0.05 if url == poison else 0.3
    world.web.trouble = trouble
    world.run()
    assert world.not_ok() == {poison: Cause.CRASH}
    assert company[0] > 0 and company[2:] == [0, 0, 0]


def test_pages_that_kill_the_whole_process_are_set_aside(world):
    urls = pages("a.test", 14)
    poison = {urls[1], urls[9]}
    world.add(urls)
    kills = 0
    while world.run_until_killed(lambda: poison & set(world.web.loading)):
        kills += 1
        assert kills <= 10
    assert world.not_ok() == dict.fromkeys(poison, Cause.CRASH)
    assert world.job().ok == 12


PAUSE = """
import sys, pathlib
from crawler.store import jobs, tables
with tables.open_store(pathlib.Path(sys.argv[1]), "write") as store:
    jobs.change_job(store, jobs.need_job(store, "job"), paused=True)
"""


def test_a_pause_from_another_process_stops_that_job_alone_and_outlives_commits(world):
    world.add(pages("a.test", 100))
    world.add(pages("b.test", 100), "other")

    def pause_midway(url):
        if url == "https://a.test/18":
            subprocess.run([sys.executable, "-c", PAUSE, world.store.path], check=True)

    world.web.trouble = pause_midway
    world.run()
    assert world.job().paused and world.supervisor.jobs[1].paused
    assert max(world.web.times("a.test")) < world.web.times("a.test/18")[0] + 0.7
    assert 0 < world.job().ok == len(world.web.times("a.test"))
    assert world.job("other").ok == 100


def test_two_jobs_run_side_by_side_and_keep_their_own_records(world):
    world.add(pages("a.test", 30))
    world.add(pages("b.test", 20) + pages("a.test", 5), "other")
    world.run()
    assert (world.job().ok, world.job("other").ok) == (30, 25)
    assert min(world.web.times("b.test")) < 0.5
    assert Counter(hit.url for hit in world.web.visits)["https://a.test/0"] == 2


def test_no_cache_is_shared_between_jobs_cycles_or_attempts(world):
    world.add(pages("a.test", 3))
    world.add(pages("b.test", 1), "other")
    world.web.trouble = lambda url: ERROR_500 if url == "https://a.test/2" else None
    world.run()
    world.add(pages("a.test", 2))
    world.run()
    assert sorted(Counter(hit.session for hit in world.web.visits).values()) == [1, 1, 1, 1, 2, 3]
