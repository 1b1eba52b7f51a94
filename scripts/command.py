"""Running the `crawler` command as a user does, for the tests, the stress test and the benchmark."""

import contextlib
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self, TypeVar

import orjson
import psutil

T = TypeVar("T")

PROGRAM = (sys.executable, "-P", "-m", "crawler")


def wait_for(condition: Callable[[], T], seconds: float = 60) -> T:
    """Polls for what another process does. The limit only keeps a fault from hanging the run."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not so after {seconds:g} s")
        time.sleep(0.02)
    return found


def family(process: psutil.Process) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.kill()


class Command:
    """`crawler` in one working folder. Whatever it has started is killed when its `with` block ends."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.program = list(PROGRAM)
        self.environment = {name: value for name, value in os.environ.items() if name != "CRAWLER_STORE"}
        self._started: list[psutil.Popen] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._started:
            if process.poll() is None:
                process.kill()  # its children notice, and clear up after it
            process.wait()

    def write_list(self, urls: Iterable[str], name: str = "urls.txt") -> None:
        (self.folder / name).write_text("".join(f"{url}\n" for url in urls))

    def run(self, *arguments: str, input: str = "", seconds: float = 240) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [*self.program, *arguments], cwd=self.folder, env=self.environment, input=input, capture_output=True,
            encoding="utf-8", timeout=seconds, check=False,
        )  # fmt: skip

    def spawn(self, *arguments: str) -> psutil.Popen:
        """In the background, with all that it writes going to `log`."""
        with (self.folder / "log").open("ab") as log:
            process = psutil.Popen(
                [*self.program, *arguments], cwd=self.folder, env=self.environment, stdin=subprocess.DEVNULL,
                stdout=log, stderr=log,
            )  # fmt: skip
        self._started.append(process)
        return process

    @property
    def log(self) -> str:
        return (self.folder / "log").read_text(errors="replace")

    def output(self, *arguments: str) -> str:
        """Of a command that must succeed."""
        done = self.run(*arguments)
        if done.returncode:
            raise RuntimeError(f"crawler {' '.join(arguments)} exited with {done.returncode}: {done.stderr}")
        return done.stdout

    def json(self, *arguments: str) -> Any:
        return orjson.loads(self.output(*arguments, "--json"))

    def records(self, job: str = "urls") -> list[dict[str, Any]]:
        return [orjson.loads(line) for line in self.output("export", job).split("\n") if line]
