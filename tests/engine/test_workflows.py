"""Workflows through the real store and supervisor, on a virtual clock."""

import itertools

import pytest
import trio

from crawler.engine import supervisor
from crawler.model.failure import Cause, Failure
from crawler.model.page import Content
from crawler.model.visit import Result
from crawler.store.chunk import Chunk
from crawler.store.cycles import retry_failed
from crawler.store.logins import save_login
from tests.engine.harness import CRASH, ERROR_404, World, pages

DAY = 86400
URL = "https://shop.test/item"
SLEEPER = """
steps = [{ do = "visit" }, { do = "sleep", for = "%s" }, { do = "visit", url = "{{ url }}/later" }]
"""
ASKER = """
steps = [
    { id = "go", do = "approval", ask = "Go on with {{ url }}?" %s },
    { do = "visit", if = "go.approved" },
]
"""
ORDER = """
steps = [
    { do = "visit" },
    { do = "visit", url = "{{ url }}/order", once = true },
    { do = "visit", url = "{{ url }}/done" },
]
"""
NESTED = """
[[steps]]
do = "set"
values = { total = 0 }

[[steps]]
id = "rounds"
do = "loop"
max = 5
every = "3s"
until = "total >= 2"

[[steps.steps]]
id = "page"
do = "visit"
fields = { parts = { css = "a", attr = "href", type = "url", all = true } }

[[steps.steps]]
id = "parts"
do = "each"
in = "page.parts"
steps = [
    { do = "sleep", for = "1s" },
    { id = "part", do = "visit", fields = { name = { css = "h1" } } },
]

[[steps.steps]]
do = "set"
values = { total = "total + 1" }
"""


def urls_visited(world):
    return [hit.url for hit in world.web.visits]


def with_fields(request):
    values = {"parts": [f"https://parts.test/{n}" for n in range(2)], "name": request.url}
    return Result(
        status=200, content=Content(markdown=request.url, fields={key: values[key] for key in request.fields})
    )


def test_a_three_day_timer_fires_on_time_and_holds_no_tab(world, monkeypatch):
    monkeypatch.setattr(supervisor, "LOOK_SECONDS", 600)
    world.add([URL], profile=world.profile(SLEEPER % "3d"))
    world.run(stop_after=DAY)
    assert (world.job().waiting, world.job().pending, world.supervisor.visits) == (1, 0, {})
    world.run(stop_after=3 * DAY)
    first, second = world.web.times()
    assert 3 * DAY <= second - first < 3 * DAY + 1
    assert (world.job().ok, world.waits(), world.records()[0]["markdown"]) == (1, [], URL)


def test_a_timer_that_fell_due_in_downtime_fires_once(world):
    world.add([URL], profile=world.profile(SLEEPER % "1h"))
    world.run(stop_after=10)
    world.skip(30 * DAY)
    assert world.run() < 2
    assert urls_visited(world) == [URL, f"{URL}/later"]


def test_a_short_timer_is_not_held_up_by_a_chunk_that_is_slow_to_fill(world):
    world.web.seconds = lambda url: 20 if url == "https://slow.test/0" else 0.1
    world.add([URL, *pages("slow.test", 1)], profile=world.profile(SLEEPER % "1s"))
    world.run()
    first, second = world.web.times("shop.test")
    assert 1 <= second - first < 2


def test_an_approval_is_taken_once_while_the_supervisor_is_up(world):
    world.add([URL], profile=world.profile(ASKER % ""))

    async def person():
        await trio.sleep(100)
        (wait,) = world.waits()
        assert wait.ask == f"Go on with {URL}?"
        assert [world.answer(wait, note="fine"), world.answer(wait, approved=False)] == ["taken", "approved"]

    assert world.run(meanwhile=person) < 102
    assert urls_visited(world) == [URL]
    assert world.records()[0]["steps"]["go"]["note"] == "fine"


@pytest.mark.parametrize("supervised", [True, False])
def test_an_answer_after_the_deadline_changes_nothing(world, supervised):
    world.add([URL], profile=world.profile(ASKER % ', deadline = "1m", default = "reject"'))
    world.run(stop_after=5)
    (wait,) = world.waits()
    world.run() if supervised else world.skip(60)
    assert world.answer(wait) == "expired"
    world.run()
    assert (urls_visited(world), world.job().ok) == ([], 1)


def test_waits_follow_an_edited_list(world):
    kept, dropped, added = pages("a.test", 3)
    profile = world.profile(ASKER % "")
    world.add([dropped, kept], profile=profile)
    world.run(stop_after=5)
    keys = {wait.item.url: wait for wait in world.waits()}
    world.add([kept, added], profile=profile)
    assert (world.job().waiting, world.job().pending) == (1, 1)
    assert [world.answer(keys[kept]), world.answer(keys[dropped])] == ["taken", "unknown"]
    world.run(stop_after=5)
    assert (urls_visited(world), [wait.item.url for wait in world.waits()]) == ([kept], [added])


def test_sub_workflows_wait_side_by_side_and_return_their_results(world):
    world.web.result = with_fields
    world.add([URL], profile=world.profile(NESTED))
    world.run()
    (record,) = world.records()
    results = record["steps"]["parts"]["results"]
    assert [result["fields"]["name"] for result in results] == ["https://parts.test/0", "https://parts.test/1"]
    assert record["variables"] == {"total": 2}
    first, second, *_ = world.web.times("parts.test")
    assert second - first < 0.5


def test_a_kill_at_every_step_boundary_gives_the_unbroken_result(tmp_path, monkeypatch):
    commits = []
    real = supervisor.Committer.commit

    async def counting(self, chunk):
        if chunk != Chunk():
            commits.append(chunk)
        return await real(self, chunk)

    monkeypatch.setattr(supervisor.Committer, "commit", counting)

    def result(name, kill_when):
        commits.clear()
        (tmp_path / name).mkdir()
        world = World(tmp_path / name)
        try:
            world.web.result = with_fields
            world.add([URL], profile=world.profile(NESTED))
            killed = world.run_until_killed(lambda: kill_when(world))
            world.run()
            return killed, [record | {"fetched_at": None} for record in world.records()]
        finally:
            world.close()

    _, unbroken = result("unbroken", lambda world: False)
    boundaries = len(commits)
    assert boundaries >= 10
    for n in range(boundaries):
        assert result(f"commit-{n}", lambda world, n=n: len(commits) >= n)[1] == unbroken
    for n in itertools.count(1):
        killed, records = result(f"visit-{n}", lambda world, n=n: len(world.web.visits) >= n)
        assert records == unbroken
        if not killed:
            break


@pytest.mark.parametrize("what_dies", ["the process", "the browser"])
def test_a_step_that_is_not_safe_to_repeat_asks_a_person_after_a_crash(world, what_dies):
    world.add([URL], profile=world.profile(ORDER))
    if what_dies == "the process":
        assert world.run_until_killed(lambda: f"{URL}/order" in world.web.loading)
    else:
        world.web.trouble = lambda url: CRASH if url.endswith("/order") else None
    world.run(stop_after=100)
    (wait,) = world.waits()
    assert "steps[1]" in wait.ask
    world.answer(wait)
    world.run()
    assert (urls_visited(world), world.job().ok) == ([URL, f"{URL}/order", f"{URL}/done"], 1)


def test_retry_carries_on_from_the_step_that_failed(world):
    world.web.trouble = lambda url: ERROR_404 if url.endswith("/done") else None
    world.add([URL], profile=world.profile(ORDER))
    world.run()
    assert world.not_ok() == {URL: Cause.HTTP}
    world.web.trouble = lambda url: None
    retry_failed(world.store, world.job(), world.now())
    world.run()
    assert urls_visited(world) == [URL, f"{URL}/order", f"{URL}/done", f"{URL}/done"]
    assert world.records()[0]["markdown"] == URL


class TestLogins:
    PROFILE = '[login]\nname = "shop"\nsigned_out = "form"'

    @pytest.fixture(autouse=True)
    def site(self, world):
        self.sent = []

        def result(request):
            token = request.login.state["token"]
            self.sent.append(token)
            if "shop.test" in request.url and token == "old":
                return Result(failure=Failure(Cause.LOGIN, "a sign-in page"))
            return Result(
                content=Content(markdown="in"), login_state={"token": f"{token}+"} if token != "old" else None
            )

        world.web.result = result
        save_login(world.store, "shop", {"token": "old"}, world.now())

    def test_a_lapse_holds_one_host_behind_one_approval_until_a_new_login(self, world):
        world.add(pages("shop.test", 30) + pages("other.test", 5), profile=world.profile(self.PROFILE))
        world.run(stop_after=100)
        assert (world.job().ok, world.job().waiting, len(world.waits())) == (5, 30, 1)
        assert len(world.web.times("shop.test")) <= 6

        async def person():
            await trio.sleep(10)
            assert save_login(world.store, "shop", {"token": "new"}, world.now()) == 30

        world.run(meanwhile=person)
        assert (world.job().ok, world.waits()) == (35, [])

    def test_rejecting_fails_the_held_items(self, world):
        world.add(pages("shop.test", 10), profile=world.profile(self.PROFILE))
        world.run(stop_after=100)
        world.answer(world.waits()[0], approved=False)
        world.run()
        assert list(world.not_ok().values()) == [Cause.LOGIN] * 10

    def test_refreshed_cookies_outlive_a_restart_and_stay_with_their_job(self, world):
        save_login(world.store, "shop", {"token": "t"}, world.now() + 1)
        for name in ("one", "one", "two"):
            world.add(pages("shop.test", 2), name, profile=world.profile(self.PROFILE), tabs=1, delay=1.0)
            world.run()
        assert self.sent == ["t", "t+", "t++", "t+++", "t", "t+"]


def test_a_small_job_does_not_queue_behind_a_large_one(world):
    world.add([url for host in range(40) for url in pages(f"h{host}.test", 50)], "large")
    world.add(pages("small.test", 3), "small", delay=0.25)
    world.run(stop_after=2)
    assert (world.job("small").finished, world.job("large").finished) == (True, False)
