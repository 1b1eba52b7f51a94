"""Running a scenario: one job with no faults for its speed, then jobs until the faults run out."""

import contextlib
import itertools
import shutil
import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from crawler.engine.retries import SET_ASIDE_AT_STRIKES
from crawler.store.chunk import CHUNK_SIZE
from scripts.command import Command
from scripts.faults.plan import Fault, plan
from scripts.faults.processes import Role, is_alive, open_census
from scripts.faults.report import Row
from scripts.faults.site import Site
from scripts.faults.verdict import Verdict
from scripts.faults.victim import Victim

_CALM_PAGES = 200
_MOST_PAGES = 600
_FINISHED = (0, 3)  # with failed pages, the verdict names them


@dataclass(frozen=True)
class Work:
    """One job's site, and how to start and judge the job."""

    site: Site
    judge: Callable[[], Verdict]
    options: Sequence[str] = ()


# Sets up a job that asks for about so many pages, and keeps up whatever it needs while it runs.
Scenario = Callable[[Command, int], contextlib.AbstractContextManager[Work]]


def run(scenario: Scenario, folder: Path, *, tabs: int, faults: int, seed: int) -> Row:
    row = Row(tabs)
    coming = deque(plan(faults, seed=f"{seed}/{tabs}", roles=list(Role)))
    seconds = _job(scenario, folder / "calm", row, _CALM_PAGES, deque())
    row.rate = row.pages / seconds
    for number in itertools.count(1):
        if not coming or row.troubles:
            break
        pages = min(len(coming) * (tabs + CHUNK_SIZE) + 30, _MOST_PAGES)
        _job(scenario, folder / f"job-{number}", row, pages, coming)
        print(f"{tabs} tabs: {len(row.faults)} of {faults} faults", file=sys.stderr)
    return row


def _job(scenario: Scenario, folder: Path, row: Row, pages: int, coming: deque[Fault]) -> float:
    """Takes faults from `coming` until the job ends, and judges it. Returns the seconds that it ran for."""
    folder.mkdir(parents=True)
    faults_before = len(row.faults)
    with Command(folder) as command, open_census(command) as census, scenario(command, pages) as work:
        site = work.site
        command.write_list(site.urls)
        start = ["start", "urls.txt", "--tabs", str(row.tabs), "--delay", "0", *work.options]
        began = time.monotonic()
        victim = Victim(command, census, start=start)
        with contextlib.suppress(TimeoutError):
            _Siege(victim, site, row, start).lay(coming)
        seconds = time.monotonic() - began
        if (status := victim.supervisor.poll()) not in _FINISHED:
            what = "hung" if status is None else f"exited with {status}"
            row.complaints.append(f"the crawler {what} after {row.faults[-3:]}, saying: {command.log[-300:]}")
            return seconds
        row.complaints += [f"left behind: {stray}" for stray in census.strays()]
        if "Traceback" in command.log:
            row.complaints.append("the crawler printed a traceback")
        verdict = work.judge()
    if site.fetched_again > (len(row.faults) - faults_before) * (CHUNK_SIZE + row.tabs):
        row.complaints.append(f"{site.fetched_again} pages were fetched again, over {CHUNK_SIZE} + tabs for each fault")
    row.memory = max(row.memory, victim.peak_memory)
    row.pages += len(site.asked) - site.fetched_again
    row.fetched_again += site.fetched_again
    row.lost += verdict.lost
    row.doubled += verdict.doubled
    row.complaints += verdict.complaints
    if not row.troubles:
        shutil.rmtree(folder)
    return seconds


class _Siege:
    def __init__(self, victim: Victim, site: Site, row: Row, start: list[str]) -> None:
        self._victim = victim
        self._site = site
        self._row = row
        self._start = start
        self._unrecovered: list[Fault] = []
        self._doomed: list[psutil.Process] = []
        self._harmed_at = 0.0

    def lay(self, coming: deque[Fault]) -> None:
        """Returns once the crawler has ended."""
        while coming and self._await_moment(coming[0]):
            if (doomed := self._victim.harm(coming[0], self._restart)) is None:
                break
            self._harmed_at = time.monotonic()
            self._doomed += doomed
            self._row.faults.append(coming[0].name)
            self._unrecovered.append(coming.popleft())
        self._await_recovery()
        while self._let_by(1):
            pass

    def _restart(self) -> list[str]:
        """Before a page has been asked for there may be no job to resume. After the last, `start` would begin anew."""
        return ["resume"] if self._site.asked else self._start

    def _await_moment(self, fault: Fault) -> bool:
        if fault.pages is not None:
            self._await_recovery()
            self._let_by(fault.pages if self._site.asked else fault.pages + 1)
        time.sleep(fault.seconds)
        while self._looks_guilty() and self._let_by(1):
            pass
        return not self._victim.ended

    def _looks_guilty(self) -> bool:
        """A page that is loading at crash after crash is rightly set aside, so none is dealt its last strike."""
        asked = [visit.path for visit in self._site.asked]
        times = Counter(asked)
        return any(times[path] >= SET_ASIDE_AT_STRIKES - 1 for path in asked[-self._row.tabs :])

    def _let_by(self, pages: int) -> bool:
        goal = len(self._site.asked) + pages
        return self._victim.wait_for(lambda: len(self._site.asked) >= goal)

    def _await_recovery(self) -> None:
        """Work is going again once what was harmed is gone, and more pages are asked for than were on their way."""
        if not self._unrecovered:
            return
        last = self._unrecovered[-1]
        self._victim.wait_for(lambda: not any(map(is_alive, self._doomed)))
        on_their_way = self._row.tabs + CHUNK_SIZE * (last.role is Role.READER)
        if self._let_by(on_their_way + 1) or self._victim.supervisor.returncode in _FINISHED:
            self._row.resumed += len(self._unrecovered)
        # The longest silence, since the first request after a fault may have been on its way before it.
        times = [self._harmed_at, *(visit.at for visit in self._site.asked if visit.at > self._harmed_at)]
        if silences := [later - earlier for earlier, later in itertools.pairwise(times)]:
            self._row.recoveries.append((last.name, max(silences)))
        self._unrecovered, self._doomed = [], []
