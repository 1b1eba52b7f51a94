"""The scenario of the service, killed again and again while callers make and extend jobs."""

import itertools
import random
import shutil
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx2
import orjson

from scripts.command import Command, kill, wait_for
from scripts.faults.processes import Census, Role, open_census
from scripts.faults.report import Row
from scripts.faults.site import Site, marks, number_of, open_site
from scripts.served import Served

_CALLERS = 3
_JOB_PAGES = 4  # at most. A job's last page is added afterwards
_JOBS_FOR_A_FAULT = 60  # for each caller, which is far more than it gets through
_PLAIN = "render = false"
_MOST_BEHIND = 24  # pages that are acknowledged and not yet asked for


class _Load:
    """Callers that send each request until it is acknowledged, and the ledger of what has been."""

    def __init__(self, served: Served, site: Site) -> None:
        self.acknowledged: dict[str, list[str]] = {}
        self.complaints: list[str] = []
        self.leaving = threading.Event()
        self._served = served
        self._site = site
        self._numbers = itertools.count()

    def call(self) -> None:
        while not self.leaving.is_set():
            asked = len(self._site.asked) - self._site.fetched_again
            if sum(map(len, list(self.acknowledged.values()))) > asked + _MOST_BEHIND:
                self._send("GET", "/api/jobs")
                continue
            number = next(self._numbers)
            if not (urls := self._site.urls[number * _JOB_PAGES :][:_JOB_PAGES]):
                return
            name, is_plain = f"job-{number}", number % 3 > 0
            urls = urls[:-1] if is_plain else urls  # the last of four is drawn by a script
            order = {"name": name, "urls": urls[:-1], "delay": 0, "profile_toml": _PLAIN if is_plain else None}
            self._send("POST", "/api/jobs", order)
            self.acknowledged[name] = urls[:-1]
            self._send("POST", f"/api/jobs/{name}/urls", {"urls": urls[-1:]})
            self.acknowledged[name] = urls
            if self._send("POST", "/api/jobs", order) != 200:
                self.complaints.append(f"{name} was made a second time")
            self._send("GET", f"/api/jobs/{name}/records")

    def _send(self, method: str, path: str, body: Any = None) -> int:
        def attempt() -> int:
            try:
                return self._served.api.request(method, path, json=body).status_code
            except httpx2.TransportError:
                return 0

        if (status := wait_for(attempt)) >= 300:
            self.complaints.append(f"{method} {path} gave {status}")
        return status


def run(folder: Path, *, tabs: int, faults: int, seed: int) -> Row:
    row, chance = Row(tabs), random.Random(f"{seed}/{tabs}")
    folder.mkdir(parents=True)
    with (
        Command(folder) as command,
        open_census(command) as census,
        open_site((faults + 1) * _CALLERS * _JOBS_FOR_A_FAULT * _JOB_PAGES) as site,
    ):
        with Served(command, "--allow-private", "--tabs", str(tabs)) as served, ThreadPoolExecutor() as threads:
            load, began = _Load(served, site), time.monotonic()
            callers = [threads.submit(load.call) for _ in range(_CALLERS)]
            try:
                for _ in range(faults):
                    _strike(served, census, site, load, row, chance)
            finally:
                load.leaving.set()
            for caller in callers:
                caller.result()
            wait_for(lambda: all(job["state"] == "finished" for job in served.get("/api/jobs")), 300)
            row.rate = (len(site.asked) - site.fetched_again) / (time.monotonic() - began)
            _judge(served, load, row)
            census.take(served.process)
        row.complaints += load.complaints + [f"left behind: {stray}" for stray in census.strays()]
        if (verified := command.run("verify")).returncode:
            row.complaints.append(f"verify: {verified.stdout}{verified.stderr}")
        if "Traceback" in command.log:
            row.complaints.append("the service printed a traceback")
        row.pages, row.fetched_again = len(site.asked) - site.fetched_again, site.fetched_again
    if not row.troubles:
        shutil.rmtree(folder)
    return row


def _strike(served: Served, census: Census, site: Site, load: _Load, row: Row, chance: random.Random) -> None:
    # Enough pages go by for none to be in flight at kill after kill, and so be set aside as the cause.
    goal = len(site.asked) + 2 * row.tabs + chance.randint(10, 30)
    wait_for(lambda: len(site.asked) >= goal)
    row.memory = max(row.memory, census.memory(served.process))
    role = chance.choice([Role.SUPERVISOR, Role.TREE])
    doomed, jobs = census.find(served.process, role), len(load.acknowledged)
    wait_for(lambda: len(load.acknowledged) > jobs)  # the moment after an answer is where a job would be lost
    time.sleep(chance.uniform(0, 0.01))
    kill(doomed)
    served.process.wait()
    killed_at, promised = time.monotonic(), dict(load.acknowledged)
    row.faults.append(f"kill {role}")
    served.start()
    row.recoveries.append((row.faults[-1], time.monotonic() - killed_at))
    totals = {job["job"]: job["total"] for job in served.get("/api/jobs")}
    lost = [f"{name} (after a kill)" for name, urls in promised.items() if totals.get(name, 0) < len(urls)]
    row.lost += lost
    row.resumed += not lost


def _judge(served: Served, load: _Load, row: Row) -> None:
    statuses = {job["job"]: job for job in served.get("/api/jobs")}
    row.doubled += [f"{name} (nobody ordered it)" for name in statuses.keys() - load.acknowledged.keys()]
    row.doubled += [f"{name} (it began another cycle)" for name, job in statuses.items() if job["cycle"] != 1]
    for name, urls in load.acknowledged.items():
        answer = served.api.get(f"/api/jobs/{name}/export")
        records = [orjson.loads(line) for line in answer.content.splitlines()] if answer.is_success else []
        row.doubled += [url for url, count in Counter(record["url"] for record in records).items() if count > 1]
        texts = {record["url"]: record["markdown"] for record in records}
        whole = {url for url, text in texts.items() if all(mark in text for mark in marks(number_of(url)))}
        row.lost += [f"{url} (of {name})" for url in urls if url not in whole]
