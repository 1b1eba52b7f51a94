"""The wall time, CPU time and peak memory of a command and all that it starts. Linux only."""

import contextlib
import ctypes
import resource
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import psutil

from scripts.command import family, kill

_PR_SET_CHILD_SUBREAPER = 36
_SAMPLE_SECONDS = 0.5  # reading a browser's PSS is not free


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mib: float
    status: int


def measure(command: Sequence[str], *, folder: Path, environment: Mapping[str, str], limit: float) -> Cost:
    """Output goes to `log` in the folder. The command is killed after `limit` seconds."""
    # Orphans then become our children, so their CPU time reaches us and none outlives its run.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    others = set(psutil.Process().children())

    def tree() -> list[psutil.Process]:
        return [member for child in set(psutil.Process().children()) - others for member in family(child)]

    peak, seen = 0, dict[psutil.Process, float]()
    cpu_before, began = _reaped_cpu(), time.monotonic()
    with (folder / "log").open("wb") as log:
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
    ended: list[float] = []

    def wait() -> None:
        process.wait()
        ended.append(time.monotonic())

    waiter = threading.Thread(target=wait)
    waiter.start()
    try:
        while not ended and time.monotonic() - began < limit:
            total = 0
            for member in tree():
                with contextlib.suppress(psutil.Error):
                    seen[member] = sum(member.cpu_times()[:2])
                    total += member.memory_full_info().pss
            peak = max(peak, total)
            waiter.join(_SAMPLE_SECONDS)
    finally:
        process.kill()
        waiter.join()
        while left := tree():
            kill(left)
            psutil.wait_procs(left, timeout=0.1)
    # Both are lower bounds: samples miss a process's last moments, and the kernel drops the time of those that die
    # with their PID namespace, as a sandboxed browser's do.
    cpu = max(_reaped_cpu() - cpu_before, sum(seen.values()))
    return Cost(ended[0] - began, cpu, peak / 2**20, process.returncode)


def _reaped_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
