"""One run of the crawler under faults: harming it, and starting it again where a person or a service manager would."""

import contextlib
import time
from collections.abc import Callable, Iterable

import psutil

from scripts.command import Command, kill, wait_for
from scripts.faults.plan import Fault, Harm
from scripts.faults.processes import Census, Role, is_alive

_WEIGHING_SECONDS = 0.5


class Victim:
    def __init__(self, command: Command, census: Census, *, start: list[str]) -> None:
        self.peak_memory = 0
        self._command = command
        self._census = census
        self._weighed_at = 0.0
        self.supervisor = command.spawn(*start)

    @property
    def ended(self) -> bool:
        return self.supervisor.poll() is not None

    def wait_for(self, condition: Callable[[], object], seconds: float = 60) -> bool:
        """False if the supervisor ends first."""

        def look() -> bool:
            if time.monotonic() > self._weighed_at + _WEIGHING_SECONDS:
                self.peak_memory = max(self.peak_memory, self._census.memory(self.supervisor))
                self._weighed_at = time.monotonic()
            return bool(condition()) or self.ended

        wait_for(look, seconds)
        return not self.ended

    def harm(self, fault: Fault, restart: Callable[[], list[str]]) -> list[psutil.Process] | None:
        """The processes that must go before it has recovered, or None if it ended before there was one to harm."""
        found: list[psutil.Process] = []

        def aim() -> bool:
            found[:] = self._census.find(self.supervisor, fault.role)
            return bool(found)

        if not self.wait_for(aim):
            return None
        targets = found if fault.role is Role.TREE else [found[int(fault.draw * len(found))]]
        fatal = fault.role in (Role.SUPERVISOR, Role.TREE)
        if fault.harm is Harm.KILL:
            kill(targets)
        else:
            _each(psutil.Process.suspend, targets)
            if fatal:  # nothing is left to notice. Half wake, as a laptop does, and half have their supervisor killed
                time.sleep(fault.draw % 0.5)
                if fault.draw < 0.5:
                    _each(psutil.Process.resume, targets)
                    return []
                self._census.take(self.supervisor)
                kill([self.supervisor])
        if fatal:
            self.supervisor.wait()
            self.supervisor = self._command.spawn(*restart())
        return list(filter(is_alive, targets))


def _each(act: Callable[[psutil.Process], None], processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            act(process)
