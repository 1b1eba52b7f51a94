import re
import subprocess
import sys
from pathlib import Path

import pytest

from crawler.model.checkpoint import Answer, Ended, InDoubt, Paused
from crawler.model.failure import DISALLOWED, Cause, Failure
from crawler.model.page import Content
from crawler.model.visit import Action
from crawler.workflow.values import stored_size

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLE = (DOCS / "examples/price-drop.toml").read_text()
URL = "http://shop.test/a"
GONE = Failure(Cause.HTTP, "HTTP 404")
DAY = 86_400


def euros(amount):
    return {"amount": amount, "currency": "EUR"}


def steps(*tables):
    return "steps = [\n" + "".join(f"{{ {table} }},\n" for table in tables) + "]"


def shop(*prices):
    days = iter(prices)
    sellers = {"http://b.test/1": {"offer": euros("9.10")}, "http://c.test/2": GONE}
    sellers |= {"http://d.test/3?id=7": {"offer": euros("8.90")}}

    def site(url):
        if url != URL:
            return sellers.get(url, {"confirmation": "R-1"})
        price = next(days, prices[-1])
        return price if price is GONE else {"price": price and euros(price), "sellers": list(sellers)}

    return site


def test_the_worked_example_waits_compares_asks_and_reserves(drive):
    driver = drive(EXAMPLE, shop("20.00", GONE, None, "9.50"), answer=Answer(True, "gift"))
    start, end = driver.now, driver.run()
    assert end.failure is None
    assert driver.now == start + 3 * DAY
    assert driver.visits[3:] == [
        *(URL, "http://b.test/1", "http://c.test/2", "http://d.test/3?id=7", "http://d.test/3/reserve?id=7")
    ]
    assert driver.pauses[-2].ask == "Lamp costs 8.90 EUR at http://d.test/3?id=7. Reserve it?"
    assert driver.actions[0] == Action(kind="fill", selector="#comment", value="gift")
    assert end.outputs.steps["watch"] == {"rounds": 4, "ran_out": False}
    assert [(one["outcome"], one["error"]) for one in end.outputs.steps["sellers"]["results"]][:2] == [
        ("ok", None),
        ("failed", "steps[1].steps[0]: HTTP 404"),
    ]
    assert (end.outputs.fields["confirmation"], end.outputs.missing) == ("R-1", {})


def test_a_cold_process_at_every_pause_ends_as_a_warm_one_does(drive):
    warm, cold = (drive(EXAMPLE, shop("20.00", GONE, "9.50"), cold=cold) for cold in (False, True))
    assert (warm.run(), warm.pauses) == (cold.run(), cold.pauses)


def test_a_loop_that_runs_out_says_so_and_its_checkpoints_do_not_grow(drive):
    driver = drive(EXAMPLE, shop("20.00"))
    outputs = driver.run().outputs.steps
    assert (outputs["watch"], outputs["sellers"], outputs["reserved"]) == ({"rounds": 30, "ran_out": True}, None, None)
    assert len(driver.visits) == 30
    assert stored_size(driver.pauses[-1]) == stored_size(driver.pauses[20])


@pytest.mark.parametrize(("default", "approved"), [("", False), (", default = 'approve'", True)])
def test_a_passed_deadline_gives_the_default_answer(drive, default, approved):
    driver = drive(steps(f"id = 'a', do = 'approval', ask = 'Go?', deadline = '2d'{default}"), answer=None)
    assert driver.run().outputs.steps["a"] == {"approved": approved, "note": None, "timed_out": True}
    assert driver.pauses[0].due == driver.pauses[0].made_at + 2 * DAY


@pytest.mark.parametrize(
    "until",
    ["2031-01-01T02:00:00+02:00", "2031-01-01 00:00:00", "2031-01-01", "'2031-01-01T00:00Z'", "'{{ 2031 }}-01-01'"],
)
def test_a_time_is_toml_text_or_a_template_and_with_no_zone_is_utc(drive, until):
    driver = drive(steps(f"do = 'sleep', until = {until}"))
    driver.run()
    assert driver.now == 1_924_992_000


def test_the_plain_profile_is_one_visit_whose_failure_is_left_as_it_is(drive):
    driver = drive("fields.n.css = 'p'\nhosts.'b.test'.fields.n.xpath = '//b'", lambda url: GONE)
    assert driver.run() == Ended(failure=GONE, retry_from=driver.pauses[0])
    assert driver.workflow.visit_of(driver.pauses[0]) == (driver.profile.fields, ())
    (field,) = driver.workflow.visit_of(driver.workflow.begin("http://www.b.test/", 0).checkpoint)[0].values()
    assert (field.css, field.xpath) == (None, "//b")


def test_the_plain_profile_does_not_import_jinja():
    script = (
        "import sys; from crawler.profiles import load_profile; from crawler.workflow import Workflow\n"
        "from crawler.model.visit import Result\n"
        "w = Workflow(load_profile('article')[1]); c = w.begin('http://a.test/', 0).checkpoint\n"
        "w.visit_of(c); w.resume(c, Result(), 0); print('jinja2' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"


@pytest.mark.parametrize(
    ("first", "opens"),
    [
        ("do = 'visit'", True),
        ("do = 'loop', max = 2, steps = [{ do = 'visit' }]", True),
        ("do = 'loop', max = 2, while = 'false', steps = [{ do = 'visit' }]", False),
        ("do = 'visit', once = true", False),
        ("do = 'visit', if = 'false'", False),
        ("do = 'visit', url = '{{ url }}/b'", False),
        ("do = 'visit', actions = [{ click = '#{{ none }}' }]", False),
        ("do = 'sleep', for = '1s'", False),
    ],
)
def test_opens_with_visit_tells_what_begin_does(drive, first, opens):
    driver = drive(steps(first))
    turn = driver.workflow.begin(URL, 0)
    assert (isinstance(turn, Paused) and (turn.checkpoint.url, turn.checkpoint.once) == (URL, False)) == opens
    assert driver.profile.opens_with_visit == opens


def test_a_retry_carries_on_from_the_visit_that_failed(drive):
    pages = iter([{}, GONE, {}])
    driver = drive(steps("do = 'visit'", "id = 'b', do = 'visit', url = '{{ url }}/b'"), lambda url: next(pages))
    end = driver.run()
    assert end.failure == Failure(Cause.HTTP, "steps[1] (b): HTTP 404")
    assert driver.finish(Paused(end.retry_from)).failure is None
    assert driver.visits == [URL, URL + "/b", URL + "/b"]


ONCE = "id = 'buy', do = 'visit', once = true, fields.code.css = 'p'"


@pytest.mark.parametrize(
    "failure",
    [GONE, Failure(Cause.FILE_TYPE, "a zip file"), Failure(Cause.ROBOTS, "the page redirects to a disallowed one")],
)
@pytest.mark.parametrize("approved", [True, False])
def test_a_failed_once_visit_asks_a_person_and_does_not_run_again(drive, failure, approved):
    driver = drive(steps(ONCE), lambda url: failure, answer=Answer(approved))
    end = driver.run()
    assert driver.visits == [URL]
    assert all(part in driver.pauses[1].ask for part in ("steps[0] (buy)", URL, failure.message))
    if approved:
        assert (end.failure, end.outputs.fields, list(end.outputs.missing)) == (None, {"code": None}, ["code"])
    else:
        assert end.failure.message.startswith("steps[0] (buy): it was rejected")


def test_a_once_visit_in_doubt_asks_and_one_that_robots_forbid_is_skipped(drive):
    driver = drive(steps(ONCE), lambda url: DISALLOWED)
    assert driver.run().failure.cause is Cause.ROBOTS
    assert "was killed" in driver.workflow.resume(driver.pauses[0], InDoubt("it was killed"), 0).checkpoint.ask


@pytest.mark.parametrize(
    ("before", "repeated"),
    [
        (["do = 'visit'"], None),
        ([ONCE], []),
        ([ONCE, "do = 'visit', url = '{{ url }}/b'"], [URL + "/b"]),
        ([f"do = 'each', in = '[url]', steps = [{{ {ONCE} }}]"], []),
    ],
)
def test_a_retry_after_an_expression_fails_never_repeats_a_once_visit(drive, before, repeated):
    driver = drive(steps(*before, "do = 'set', values.x = 'url + 1'"))
    end = driver.run()
    assert end.failure.cause is Cause.STEP
    if repeated is None:
        assert end.retry_from is None
    else:
        driver.visits.clear()
        assert driver.finish(Paused(end.retry_from)).failure == end.failure
        assert driver.visits == repeated


@pytest.mark.parametrize(
    "make", [lambda: float("nan"), lambda: 2**70, lambda: "\ud800", lambda: {1: 2}, lambda: b"", lambda: "x" * 2**24]
)
def test_what_cannot_be_stored_fails_the_run_and_names_the_step(drive, make):
    end = drive(steps("id = 'a', do = 'visit'"), lambda url: {"x": make()}).run()
    assert end.failure.cause is Cause.STEP
    assert re.match(r"steps\[0\] \(a\): .*cannot be stored", end.failure.message)


def test_a_child_carries_only_what_it_uses_and_large_outputs_are_kept_only_if_used(drive):
    page = Content(title="T", markdown="long", links=["http://b.test/", "mailto:a@b.test"])
    child = "{ do = 'visit', if = 'a.title' }"
    driver = drive(steps("id = 'a', do = 'visit'", f"id = 'e', do = 'each', in = 'a.links', steps = [{child}]"))
    driver.site = lambda url: page
    outputs = driver.run().outputs.steps
    assert driver.pauses[-1].given == {"url": "http://b.test/", "a": {"title": "T"}}
    assert "markdown" not in outputs["a"]
    assert driver.visits == [URL, "http://b.test/"]
    assert "not an http or https link" in outputs["e"]["results"][1]["error"]


def test_loops_and_sub_workflows_nest_and_a_skipped_step_forgets_its_last_round(drive):
    inner = "{ do = 'visit', url = '{{ url }}/{{ round }}/{{ n }}' }"
    body = f"{{ id = 'e', do = 'each', if = 'round < 3', in = [5, 6, 7], max = 2, as = 'n', steps = [{inner}] }}"
    count = "{ do = 'set', values.seen = 'seen + [e.left_out]' }"
    loop = f"id = 'l', do = 'loop', while = 'round <= 3', max = 9, steps = [{body}, {count}]"
    driver = drive(steps("do = 'set', values.seen = []", loop))
    outputs = driver.run().outputs
    assert [url.removeprefix(URL) for url in driver.visits] == ["/1/5", "/1/6", "/2/5", "/2/6"]
    assert (outputs.variables, outputs.steps["l"]) == ({"seen": [1, 1, None]}, {"rounds": 3, "ran_out": False})


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        ("do = 'each', in = 'range(10001)', steps = [{ do = 'visit' }]", "over the limit of 10,000"),
        ("do = 'loop', max = 99999, steps = [{ do = 'set', values.x = 1 }]", "no visit or wait"),
        ("do = 'loop', max = 99, steps = [{ do = 'set', values.x = 'x ~ x' }]", "over 16 MiB"),
        ("do = 'visit', url = '{{ url }}/{{ none }}'", "is null"),
        ("do = 'sleep', for = '{{ x }}'", "not a duration"),
    ],
)
def test_a_step_past_a_limit_or_without_a_value_fails_the_run(drive, step, cause):
    assert cause in drive(steps("do = 'set', values.x = '\"ab\"'", step)).run().failure.message


def test_a_password_in_the_url_stays_out_of_questions_and_outputs(drive):
    each = "id = 'e', do = 'each', in = '[url]', steps = [{ do = 'visit' }]"
    ask = "do = 'approval', ask = '{{ url }} {{ a.url }}'"
    driver = drive(steps("id = 'a', do = 'visit'", "do = 'set', values.back = 'url'", each, ask))
    end = driver.run("http://me:hunter2@shop.test/")
    assert "hunter2" not in repr((end, driver.pauses[-1].ask))
    assert driver.visits == ["http://me:hunter2@shop.test/"] * 2


def test_the_manuals_examples_load(drive):
    examples = re.findall(r"```toml\n(.*?)```", (DOCS / "workflows.md").read_text(), re.S)
    assert examples
    assert all(drive(example).profile.steps for example in examples)
