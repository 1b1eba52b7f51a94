"""Measures what waiting costs: the supervisor's memory and CPU beside many timers, and how late timers fire."""

import argparse
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import psutil

from scripts.command import Command, wait_for
from scripts.loopback import open_web

MOST_ADDED_MIB = 20
MOST_CPU_PERCENT = 1
MOST_LATE_SECONDS = 1
_SETTLING_SECONDS = 7  # the browser's process would have closed by then
_TIMERS = 20
_TIMER_GAP_SECONDS = 0.37  # so that they fall at every phase of whatever polls
_HEAD_START_SECONDS = 5

_SLEEP = 'steps = [{ do = "sleep", for = "30d" }]'
_ALARM = """render = false
steps = [{ do = "sleep", until = "{{ url.split('?')[1] }}" }, { do = "visit" }]"""


def _start(command: Command, job: str, profile: str, urls: list[str]) -> psutil.Popen:
    (command.folder / f"{job}.toml").write_text(profile)
    command.write_list(urls, f"{job}.txt")
    return command.spawn("start", f"{job}.txt", "--profile", f"{job}.toml", "--delay", "0", "--ignore-robots")


def _memory(supervisor: psutil.Process) -> float:
    """In MiB. Linux tells apart the store's mapped pages, which are the system's file cache and not ours."""
    info = supervisor.memory_info()
    return float(info.rss - getattr(info, "shared", 0)) / 2**20


def _at_rest(supervisor: psutil.Process, seconds: float) -> tuple[float, float, float]:
    """Own memory and RSS in MiB, and CPU in percent of one core."""
    time.sleep(_SETTLING_SECONDS)
    if children := supervisor.children():
        raise RuntimeError(f"{len(children)} child processes are up while every item waits")
    cpu = supervisor.cpu_percent(seconds)
    return _memory(supervisor), supervisor.memory_info().rss / 2**20, cpu


def waiting(command: Command, items: int, seconds: float) -> dict[str, tuple[float, float, float]]:
    """Of the supervisor that made the timers, and of one that finds them in the store."""

    def all_wait() -> bool:
        time.sleep(1)
        if supervisor.poll() is not None:
            raise RuntimeError(f"the crawler ended, saying: {command.log[-300:]}")
        return command.run("status", "idle").returncode == 0 and command.json("status", "idle")["waiting"] == items

    supervisor = _start(command, "idle", _SLEEP, [f"http://127.0.0.1/{number}" for number in range(items)])
    wait_for(all_wait, 60 + items / 100)
    found = {"start": _at_rest(supervisor, seconds)}
    _stop(supervisor)
    supervisor = command.spawn("resume")
    found["resume"] = _at_rest(supervisor, seconds)
    _stop(supervisor)
    return found


def _stop(supervisor: psutil.Popen) -> None:
    supervisor.terminate()
    supervisor.wait()


def lateness(command: Command) -> list[float]:
    """Seconds from each timer's due time to the arrival of the request that follows it."""
    with open_web({"/alarm": "<title>Alarm</title><p>It rang.</p>"}) as web:
        epoch, first = time.time() - time.monotonic(), time.time() + _HEAD_START_SECONDS
        dues = [datetime.fromtimestamp(first + n * _TIMER_GAP_SECONDS, UTC) for n in range(_TIMERS)]
        supervisor = _start(command, "alarms", _ALARM, [web.url(f"/alarm?{due:%Y-%m-%dT%H:%M:%S.%fZ}") for due in dues])
        wait_for(lambda: len(web.log) >= _TIMERS)
        _stop(supervisor)
        return [epoch + seen.at - datetime.fromisoformat(seen.path.partition("?")[2]).timestamp() for seen in web.log]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--items", type=int, default=100_000, help="that wait, compared with one")
    parser.add_argument("--seconds", type=float, default=10, help="over which each CPU figure is taken")
    asked = parser.parse_args()
    if asked.items < 1 or asked.seconds <= 0:
        parser.error("--items and --seconds must be more than 0")
    with tempfile.TemporaryDirectory() as folder, Command(Path(folder)) as command:
        one = waiting(command, 1, asked.seconds)
    with tempfile.TemporaryDirectory() as folder, Command(Path(folder)) as command:
        many = waiting(command, asked.items, asked.seconds)
        late = lateness(command)  # in the same store
    holds = 0 <= min(late) <= max(late) < MOST_LATE_SECONDS
    for how, (memory, rss, cpu) in many.items():
        added = memory - one[how][0]
        holds &= added < MOST_ADDED_MIB and cpu < MOST_CPU_PERCENT
        print(
            f"After {how}, {asked.items:,} waiting items add {added:.1f} MiB to {one[how][0]:.1f} MiB "
            f"({rss - one[how][1]:.1f} MiB with mapped files), and idle CPU is {cpu:.1f}%."
        )
    print(f"{len(late)} timers fired {min(late):.3f} to {max(late):.3f} s late, median {statistics.median(late):.3f}.")
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
