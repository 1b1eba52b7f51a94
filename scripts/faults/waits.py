"""The scenario of a workflow: timers, a loop, sub-workflows, an approval and a step that is not safe to repeat."""

import contextlib
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from scripts.command import Command
from scripts.faults.siege import Work
from scripts.faults.site import Site, body, number_of, open_site
from scripts.faults.verdict import Verdict, judge
from scripts.loopback import Answer, Visit

_PROFILE = Path(__file__).with_suffix(".toml")
_PAGES_PER_ITEM = 6
_TIMER_SECONDS = 1.0
_TIMERS = [("/round/1", "/round/2"), ("/round/2", "/part/a"), ("/round/2", "/part/b")]  # what each lies between
_LOOK_SECONDS = 1.0
_NOTE = "agreed"


def _is_wanted(url: str) -> bool:
    return number_of(url) % 5 != 4


class Person:
    """Answers by the command line, whatever state the supervisor is in."""

    def __init__(self, command: Command, site: Site) -> None:
        self.answered_at: dict[str, float] = {}
        self.doubted: set[str] = set()
        self.complaints: list[str] = []
        self.leaving = threading.Event()
        self._command = command
        self._site = site

    def attend(self) -> None:
        while not self.leaving.wait(_LOOK_SECONDS):
            if self._site.asked:  # until then there may be no store
                self._answer([wait for wait in self._command.json("waits") if wait["kind"] == "approval"])

    def _answer(self, approvals: list[dict[str, Any]]) -> None:
        keys = defaultdict(list)
        for wait in approvals:
            url = wait["url"]
            if "not safe to repeat" in wait["ask"]:
                self.doubted.add(url)
            elif url in self.answered_at:
                self.complaints.append(f"{url} asked again after its answer")
            self.answered_at.setdefault(url, time.monotonic())
            keys["approve" if _is_wanted(url) else "reject"].append(wait["key"])
        for verb, chosen in keys.items():
            self._command.output(verb, *chosen, "--note", _NOTE)


@contextlib.contextmanager
def open_work(command: Command, pages: int) -> Iterator[Work]:
    with open_site(pages // _PAGES_PER_ITEM) as site, ThreadPoolExecutor() as threads:

        def page(visit: Visit) -> Answer:
            if visit.path.count("/") == 2:
                return site.page(visit)
            site.asked.append(visit)
            form = "<form method=post action=order><input name=note><button>Order</button></form>"
            return Answer(f"<!doctype html><title>Step</title><main><h1>{visit.path}</h1>{body(0)}{form}</main>")

        def verdict() -> Verdict:
            person.leaving.set()
            attending.result()
            return judge_workflows(command, site, person)

        site.web.pages["/page/*"] = page
        person = Person(command, site)
        attending = threads.submit(person.attend)
        try:
            yield Work(site, verdict, ["--profile", str(_PROFILE)])
        finally:
            person.leaving.set()


def judge_workflows(command: Command, site: Site, person: Person) -> Verdict:
    verdict = judge(command, site)
    verdict.complaints += person.complaints
    asked = defaultdict(list)
    for visit in site.asked:
        asked[visit.path].append(visit)
    for record in command.records():
        url = record["url"]
        if record["outcome"] != "ok":
            continue  # it counts as lost already
        path, steps = f"/page/{number_of(url)}", record["steps"]
        for before, after in _TIMERS:
            earlier, later = asked[path + before], asked[path + after]
            if not (earlier and later):
                verdict.lost.append(f"{url} (a step was never asked for)")
            elif later[0].at - earlier[-1].at < _TIMER_SECONDS:
                verdict.complaints.append(f"{url}: the timer before {after} fired early")
        forms, orders = asked[f"{path}/form"], asked[f"{path}/order"]
        if len(forms) > 1 or len(orders) > 1:
            verdict.doubled.append(f"{url} (its form was loaded {len(forms)} times, and sent {len(orders)})")
        if forms and not (_is_wanted(url) and forms[0].at > person.answered_at.get(url, forms[0].at)):
            verdict.complaints.append(f"{url}: it was ordered with no approval")
        found = [steps["last"]["path"], *(part["fields"].get("path") for part in steps["parts"]["results"])]
        right = [f"{path}/round/2", f"{path}/part/a", f"{path}/part/b"]
        found, right = [*found, str(steps["go_ahead"]["approved"])], [*right, str(_is_wanted(url))]
        if _is_wanted(url) and url not in person.doubted:
            found += [steps["order"]["path"], *(order.body.decode() for order in orders)]
            right += [f"{path}/order", f"note={_NOTE}"]
        if found != right:
            verdict.lost.append(f"{url} (its steps gave {found})")
    return verdict
