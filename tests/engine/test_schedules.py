"""Schedules: what they mean, and how cycles follow them."""

import signal
from datetime import datetime

import pytest
import trio

from crawler.model.errors import BadInput
from crawler.model.schedule import parse_schedule
from crawler.operations.status import status_of
from crawler.store.jobs import change_job
from scripts.command import Command, wait_for
from scripts.loopback import open_web
from tests.engine.harness import gaps, pages

MINUTELY = parse_schedule("1m", None)


def times(every, zone, start, count):
    schedule, moment, found = parse_schedule(every, zone), datetime.fromisoformat(start).timestamp(), []
    for _ in range(count):
        found.append(moment := schedule.next_after(moment))
    return found


@pytest.mark.parametrize(
    ("every", "zone", "start", "expected"),
    [
        ("1 hour 30 min", None, "2031-01-01T00:10Z", ["2031-01-01T01:40Z"]),
        ("0 7 * * *", None, "2031-01-01T07:00Z", ["2031-01-02T07:00Z"]),
        ("'@Daily'", "america/new york", "2031-01-01T07:00Z", ["2031-01-02T05:00Z"]),
        ("30 2 * * *", "Europe/Berlin", "2031-03-29T12:00Z", ["2031-03-30T03:00+02", "2031-03-31T02:30+02"]),
        ("30 2 * * *", "Europe/Berlin", "2031-10-25T12:00Z", ["2031-10-26T02:30+02", "2031-10-27T02:30+01"]),
        ("30 2 * * *", "Europe/Berlin", "2031-10-26T02:10+01", ["2031-10-27T02:30+01"]),
        ("0 * * * *", "Europe/Berlin", "2031-10-26T01:30+02", ["2031-10-26T02:00+02", "2031-10-26T02:00+01"]),
    ],
)
def test_due_times_hold_through_clock_changes(every, zone, start, expected):
    assert times(every, zone, start, len(expected)) == [datetime.fromisoformat(one).timestamp() for one in expected]


@pytest.mark.parametrize(
    ("every", "zone", "said"),
    [
        ("6", None, "not a duration"),
        ("", None, "not a duration"),
        ("0s", None, "less than 1 s"),
        ("0 0 30 2 *", None, "bad day-of-month"),
        ("0 0 */20 * 1#2", None, "never comes"),
        ("0 7 * *", None, "number of fields"),
        ("0 7 * * *", "Tokyo", "Asia/Tokyo"),
        ("0 7 * * *", "../x", "not a time zone"),
        ("6h", "UTC", "only a cron expression"),
    ],
)
def test_unusable_schedules_are_refused(every, zone, said):
    with pytest.raises(BadInput, match=said):
        parse_schedule(every, zone)


def test_cycles_keep_their_cadence_however_long_the_list_takes_to_read(world):
    async def reread(job):
        await trio.sleep(7)

    world.hooks["reread"] = reread
    world.add(pages("a.test", 1), schedule=MINUTELY, ignore_robots=True)
    world.run(stop_after=630)
    assert gaps(world.web.times()) == pytest.approx([67] + [60] * 9, abs=0.01)
    status = status_of(world.store, world.job())
    assert (status["state"], status["next_cycle_at"]) == ("waiting", "2027-01-15T08:11:00.000Z")


def test_missed_cycles_merge_and_a_restart_begins_none_that_is_not_due(world):
    world.add(pages("a.test", 1), schedule=MINUTELY, ignore_robots=True)
    world.run_until_killed(lambda: world.time > 10)
    world.run(stop_after=10)
    assert world.job().cycle == 1
    world.skip(6000)
    world.run(stop_after=50)
    assert [round(at) for at in world.web.times()] == [0, 6020, 6060]


def test_a_cycle_that_overruns_is_not_overlapped(world):
    world.web.seconds = lambda url: 150
    world.add(pages("a.test", 1), schedule=MINUTELY, ignore_robots=True, timeout=200)
    world.run(stop_after=400)
    assert (world.web.most_loading, world.job().cycle) == (1, 3)


def test_a_list_that_hangs_holds_up_neither_another_job_nor_a_pause(world):
    async def reread(job):
        await trio.sleep(10_000 if job.name == "stuck" else 0)

    async def pause():
        await trio.sleep(200)
        for name in ("stuck", "job"):
            change_job(world.store, world.job(name), paused=True)

    world.hooks["reread"] = reread
    world.add(pages("a.test", 1), "stuck", schedule=MINUTELY)
    world.add(pages("b.test", 1), schedule=MINUTELY)
    assert world.run(meanwhile=pause) < 202
    assert (world.job("stuck").cycle, world.job().cycle) == (1, 4)
    assert status_of(world.store, world.job())["state"] == "paused"


def test_a_lasting_supervisor_heals_a_job_when_it_comes_and_when_pages_leave(world):
    healed = []

    async def heal(job):
        healed.append(job.cycle)

    async def reread(job):
        return pages("a.test", 1) if job.cycle == 2 else None

    async def add():
        await trio.sleep(5)
        world.add(pages("a.test", 2), schedule=MINUTELY)

    world.lasts, world.hooks = True, {"tabs": 2, "heal": heal, "reread": reread}
    world.run(stop_after=150, meanwhile=add)
    assert healed == [1, 3]


def test_a_scheduled_run_follows_its_list_and_stops_when_told(tmp_path):
    page = "<title>Tides</title><p>The tide comes in twice a day, and goes out as often.</p>"
    with open_web({"/a": page, "/b": page}) as web, Command(tmp_path) as command:
        (tmp_path / "plain.toml").write_text("render = false")
        command.write_list([web.url("/a")])
        run = command.spawn("start", "urls.txt", "--every", "1s", "--profile", "plain.toml")

        def files():
            return [path.name[0] for path in tmp_path.glob("out/**/*.md")]

        wait_for(lambda: files() == ["a"])
        command.write_list([web.url("/b")])
        wait_for(lambda: files() == ["b"])
        (tmp_path / "urls.txt").unlink()
        wait_for(lambda: "could not be read again" in command.log)
        visits = len(web.visits("/b"))
        wait_for(lambda: len(web.visits("/b")) > visits)
        run.send_signal(signal.SIGINT)
        assert run.wait(30) == 130
        assert "crawler resume urls" in command.log

        command.write_list([web.url("/b")])
        run = command.spawn("start", "urls.txt", "--every", "6h")
        wait_for(lambda: (status := command.json("status", "urls"))["every"] == "6h" and status["next_cycle_at"])
        command.output("pause")
        assert run.wait(30) == 130
        assert command.run("start", "urls.txt", "--every", "never").returncode == 0
        assert command.json("status", "urls")["state"] == "finished"
