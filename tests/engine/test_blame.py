"""A browser that crashes on every page, and lists that only look like one."""

import pytest
import trio

from crawler.engine.blame import DOUBT_AT_CRASHES
from crawler.model.errors import CannotGoOn
from crawler.model.failure import Cause
from crawler.model.job import DEFAULT_TABS
from crawler.store.jobs import change_job
from tests.engine.harness import CRASH, pages
from tests.store.stores import to_do

TRIAL = "http://trial.test/"


@pytest.fixture
def world(world):
    async def trial(profile):
        await trio.sleep(0.1)
        assert not world.web.loading
        return world.web.trouble(TRIAL)

    world.hooks["trial"] = trial
    return world


def crash_on(world, crashes):
    world.web.trouble = lambda url: CRASH if "robots" not in url and crashes(url) else None


def assert_unblamed(world, pending):
    job = world.job()
    assert (job.pending, job.failed) == (pending, 0)
    assert {item.strikes for item in to_do(world.store, job, pending)} == {0}


@pytest.mark.parametrize(("hosts", "each"), [(1, 1), (1, 160), (8, 20), (160, 1)])
def test_a_browser_that_crashes_on_every_page_stops_the_run_and_no_page_is_blamed(world, hosts, each):
    world.add([url for host in range(hosts) for url in pages(f"h{host}.test", each)])
    crash_on(world, lambda url: True)
    for _ in range(3):
        with pytest.RaisesGroup(pytest.RaisesExc(CannotGoOn, match="crashed.*crawler doctor"), flatten_subgroups=True):
            world.run()
        assert_unblamed(world, hosts * each)
    assert len(world.web.visits) <= 3 * (DOUBT_AT_CRASHES + 2 * DEFAULT_TABS)
    crash_on(world, lambda url: False)
    world.run()
    assert world.job().ok == hosts * each


def test_a_browser_that_breaks_in_the_middle_of_a_run_stops_it_too(world):
    world.add(pages("a.test", 160))
    crash_on(world, lambda url: world.time > 2)
    with pytest.RaisesGroup(CannotGoOn, flatten_subgroups=True):
        world.run()
    assert 0 < world.job().ok < 160
    assert_unblamed(world, 160 - world.job().ok)


@pytest.mark.parametrize("harmless", [0, 5])
def test_a_run_of_deadly_pages_is_set_aside(world, harmless):
    deadly = pages("a.test", 2 * DOUBT_AT_CRASHES)
    world.add(deadly + [f"https://a.test/harmless{number}" for number in range(harmless)])
    crash_on(world, deadly.__contains__)
    world.run(stop_after=2)
    world.run()
    assert world.not_ok() == dict.fromkeys(deadly, Cause.CRASH)
    assert world.job().ok == harmless


def test_a_stray_crash_of_the_trial_page_does_not_stop_the_run(world):
    world.add(pages("a.test", 1))
    trials = iter([True, True, False] * 3)
    crash_on(world, lambda url: url != TRIAL or next(trials))
    world.run()
    assert world.job().failed == 1


@pytest.mark.parametrize("starts", [True, False])
def test_a_service_pauses_the_job_answers_a_render_and_stays_up(world, starts):
    def crashes(url):
        if not starts:
            raise CannotGoOn("The browser does not start. `crawler doctor` may tell more.")
        return True

    async def mend():
        await trio.sleep(30)
        assert world.job().paused
        assert_unblamed(world, 160)
        assert "crawler doctor" in world.entries("render")["https://b.test/0"].error
        crash_on(world, lambda url: False)
        change_job(world.store, world.job(), paused=False)

    world.lasts = True
    world.hooks |= {"tabs": 3, "stays_up": True}
    world.add(pages("a.test", 160))
    world.add(pages("b.test", 1), "render", hidden=True, retries=False)
    crash_on(world, crashes)
    world.run(stop_after=60, meanwhile=mend)
    assert world.job().ok == 160
