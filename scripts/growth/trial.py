"""One group of measures at one size: its folder and its site, and a stopwatch for each interface."""

import contextlib
import reprlib
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
from playwright.sync_api import Browser

from scripts.bench.meter import measure
from scripts.command import Command, wait_for
from scripts.growth import launcher
from scripts.growth.dashboard import Dashboard
from scripts.growth.site import Site
from scripts.loopback import open_web
from scripts.served import Served

JOB = "urls"
API = f"/api/jobs/{JOB}"
VIEW = f"/#/jobs/{JOB}"
PLAIN = "render = false\n"
START = ("start", "urls.txt", "--profile", "plain.toml", "--delay", "0")
_LIMIT = 600


class WrongResult(Exception):
    """The work was not done, so its time means nothing."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_mib: float | None = None


class Trial:
    def __init__(self, size: int, site: Site, command: Command, browser: Browser) -> None:
        self.size = size
        self.site = site
        self.command = command
        self.folder = command.folder
        self.timings: dict[tuple[str, str], Timing] = {}
        self._browser = browser

    def check(self, found: object, wanted: object) -> None:
        """Of the latest measure."""
        if found != wanted:
            after = ", ".join(next(reversed(self.timings), ["setting up"]))
            raise WrongResult(f"{after}, at {self.size:,}: found {reprlib.repr(found)}, not {reprlib.repr(wanted)}")

    def check_status(self, **wanted: object) -> None:
        status = self.command.json("status", JOB)
        self.check({key: status[key] for key in wanted}, wanted)

    def cli(self, feature: str, *arguments: str, status: int = 0) -> str:
        return self._process(feature, "command line", [*self.command.program, *arguments], status)

    def cli_json(self, feature: str, *arguments: str) -> Any:
        return orjson.loads(self.cli(feature, *arguments, "--json"))

    def cli_until(self, feature: str, reached: Callable[[], object], *arguments: str) -> None:
        """For a command that would go on. The memory is the supervisor's alone."""
        began, process = time.monotonic(), self.command.spawn(*arguments)
        wait_for(lambda: process.poll() is not None or reached(), _LIMIT)
        seconds = time.monotonic() - began
        if process.poll() is not None:
            raise WrongResult(f"{feature}: exited with {process.returncode}: {self.command.log[-2000:]}")
        peak_kib = Path(f"/proc/{process.pid}/status").read_text().partition("VmHWM:")[2].split()[0]
        self.timings[feature, "command line"] = Timing(seconds, int(peak_kib) / 1024)
        process.terminate()
        process.wait(_LIMIT)

    def python(self, feature: str, expression: str) -> Any:
        """The value of `expression` in a program of its own, whose start-up counts."""
        program = f"import json, crawler; print(json.dumps({expression}))"
        return orjson.loads(self._process(feature, "Python", [sys.executable, "-P", "-c", program], 0))

    def http(self, feature: str) -> contextlib.AbstractContextManager[None]:
        return self._stopwatch(feature, "HTTP")

    def dashboard(self, feature: str) -> contextlib.AbstractContextManager[None]:
        return self._stopwatch(feature, "dashboard")

    def open_service(self) -> Served:
        return Served(self.command, "--allow-private")

    @contextlib.contextmanager
    def open_dashboard(self, service: Served) -> Iterator[Dashboard]:
        with self._browser.new_context(base_url=service.url) as context:
            board = Dashboard(context.new_page())
            board.open(f"/#token={service.token}", "h1", "Jobs")
            yield board

    @contextlib.contextmanager
    def undone(self) -> Iterator[None]:
        """Puts the store back afterwards, so that the next interface has the same work to do."""
        self.command.output("backup", "before")
        yield
        shutil.rmtree(self.folder / ".crawler")
        (self.folder / "before").rename(self.folder / ".crawler")

    @contextlib.contextmanager
    def _stopwatch(self, feature: str, interface: str) -> Iterator[None]:
        began = time.monotonic()
        yield
        self.timings[feature, interface] = Timing(time.monotonic() - began)

    def _process(self, feature: str, interface: str, command: list[str], status: int) -> str:
        """The memory is the greater of the tree's sampled PSS and the exact peak of its largest process."""
        launched = [sys.executable, "-I", "-S", launcher.__file__, *command]
        cost = measure(launched, folder=self.folder, environment=self.command.environment, limit=_LIMIT)
        if cost.status != status:
            raise WrongResult(f"{feature}, {interface}: exited with {cost.status}: {self.command.log[-2000:]}")
        seconds, peak_kib = map(float, (self.folder / "usage").read_text().split())
        self.timings[feature, interface] = Timing(seconds, max(cost.peak_mib, peak_kib / 1024))
        return (self.folder / "stdout").read_text("utf-8")


@contextlib.contextmanager
def open_trial(size: int, browser: Browser) -> Iterator[Trial]:
    with tempfile.TemporaryDirectory() as folder, open_web() as web, Command(Path(folder)) as command:
        (command.folder / "plain.toml").write_text(PLAIN)
        yield Trial(size, Site(web, size), command, browser)


def every_item(service: Served, path: str, **query: object) -> list[dict[str, Any]]:
    """Follows `next` to the end, in pages of the default length."""
    page = service.get(path, **query)
    items = list(page["items"])
    while page["next"] is not None:
        page = service.get(path, **query, after=page["next"])
        items += page["items"]
    return items
