"""The temporary folder that a child and its own children live in, by which they can be found whoever has died."""

import contextlib
import fcntl
import os
import shutil
import signal
import tempfile
from pathlib import Path

from crawler.model.errors import CannotGoOn, translating_disk_errors

_PREFIX = "crawler-child-"
# A child, the driver, and any make of Chromium with its helpers. Someone's shell may be in the folder too.
_OURS = (" -m crawler.", " run-driver", " --remote-debugging-pipe", " --type=", "crashpad_handler")


def claim_folder() -> tuple[Path, int]:
    """A new folder, and the descriptor whose lock marks it as in use."""
    while True:
        with translating_disk_errors(temporary := _temporary()):
            folder = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=temporary))
        with contextlib.suppress(FileNotFoundError):  # another crawler can sweep it before we have the lock
            lock = os.open(folder, os.O_RDONLY)
            fcntl.flock(lock, fcntl.LOCK_EX)
            if folder.exists():
                return folder, lock
            os.close(lock)


def _temporary() -> Path:
    try:
        return Path(tempfile.gettempdir()).resolve()
    except FileNotFoundError as error:  # it has tried to write in each of the usual places
        raise CannotGoOn(
            "No temporary folder can be written: the disk is full or read-only. Make room, or name one with TMPDIR."
        ) from error


def sweep() -> None:
    """Clear away what killed supervisors of this user have left."""
    for folder in _temporary().glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            lock = os.open(folder, os.O_RDONLY | os.O_NOFOLLOW | os.O_DIRECTORY)
            try:
                if os.fstat(lock).st_uid == os.geteuid():
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    clear_away(folder)
            finally:
                os.close(lock)


def clear_away(folder: Path) -> None:
    """Kill our processes that work in `folder`, and remove it.

    They are found by their working directory: Chromium leaves our process group, and outlives a killed parent.
    """
    if not folder.name.startswith(_PREFIX):
        raise ValueError(f"{folder} is not a child's folder")
    while _kill_residents(folder):
        pass
    shutil.rmtree(folder, ignore_errors=True)


def _kill_residents(folder: Path) -> bool:
    import psutil  # slow to import, and the folder is made before anything else is

    killed = []
    for pid in psutil.pids():
        with contextlib.suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if pid != os.getpid() and process.cwd() == str(folder):
                line = " ".join(process.cmdline())
                if any(mark in line for mark in _OURS):
                    killed.append(pid)
                    leads = pid == os.getpgid(pid) != os.getpgid(0)
                    # Its whole group goes, since sandboxed renderers have no working directory to go by.
                    (os.killpg if leads else os.kill)(pid, signal.SIGKILL)
    return bool(killed)
