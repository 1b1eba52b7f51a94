"""The processes of a crawler that we started: which is which, what they weigh, and what they leave behind."""

import contextlib
import shutil
import sys
import tempfile
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path

import psutil

from scripts.command import Command, family, kill, wait_for


class Role(StrEnum):
    SUPERVISOR = "supervisor"
    TREE = "whole tree"
    BROWSER = "browser's process"
    DRIVER = "driver"
    CHROMIUM = "Chromium"
    RENDERER = "renderer"
    READER = "reader"


# The first that a command line holds decides. Chromium's other children repeat its flags, and have no role.
_MARKS = {
    "--type=renderer": Role.RENDERER,
    "--type=": None,
    "--remote-debugging-pipe": Role.CHROMIUM,
    "run-driver": Role.DRIVER,
    "-m crawler.browser ": Role.BROWSER,
    "-m crawler.visitor.reader ": Role.READER,
}


def role_of(process: psutil.Process) -> Role | None:
    with contextlib.suppress(psutil.Error):
        line = " ".join(process.cmdline())
        if not line.partition(" ")[0].endswith("sh"):  # Debian starts Chromium from a script, with the same flags
            return next((role for mark, role in _MARKS.items() if mark in line), None)
    return None


def is_alive(process: psutil.Process) -> bool:
    with contextlib.suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Census:
    """Remembers every descendant that it has seen, since one that outlives its parent can be traced to us no longer."""

    def __init__(self, temporary: Path) -> None:
        self.temporary = temporary
        self._seen: set[psutil.Process] = set()

    def take(self, supervisor: psutil.Process) -> list[psutil.Process]:
        living = list(filter(is_alive, family(supervisor)))
        self._seen.update(living)
        return living

    def find(self, supervisor: psutil.Process, role: Role) -> list[psutil.Process]:
        living = self.take(supervisor)
        if role in (Role.TREE, Role.SUPERVISOR):
            return living if role is Role.TREE else living[:1]
        return [process for process in living[1:] if role_of(process) is role]

    def memory(self, supervisor: psutil.Process) -> int:
        """In bytes. Only Linux tells how to share out the pages that processes have in common."""
        total = 0
        for process in self.take(supervisor):
            with contextlib.suppress(psutil.Error):
                total += process.memory_full_info().pss if sys.platform == "linux" else process.memory_info().rss
        return total

    def living(self) -> list[psutil.Process]:
        self._seen = set(filter(is_alive, self._seen))
        return list(self._seen)

    def strays(self, seconds: float = 10) -> list[str]:
        """The processes and temporary files that are still there once they have had time to go."""
        with contextlib.suppress(TimeoutError):
            wait_for(lambda: not self.living() and not any(self.temporary.iterdir()), seconds)
        processes = [f"process {process.pid} ({role_of(process)})" for process in self.living()]
        return processes + [f"temporary {path.name}" for path in self.temporary.iterdir()]


@contextlib.contextmanager
def open_census(command: Command) -> Iterator[Census]:
    """Gives the command a temporary folder of its own, with a short name because Chromium keeps a socket in it."""
    census = Census(Path(tempfile.mkdtemp(prefix="")))
    command.environment["TMPDIR"] = str(census.temporary)
    try:
        yield census
    finally:
        kill(census.living())
        shutil.rmtree(census.temporary, ignore_errors=True)
