"""The temporary folder that a browser's processes live in, by which they can be found whoever has died."""

import contextlib
import fcntl
import os
import shutil
import signal
import tempfile
from pathlib import Path

_PREFIX = "crawler-browser-"
_OURS = ("chrom", "headless", "edge", "node", "crawler.browser")


def claim_folder() -> tuple[Path, int]:
    """A new folder, and the descriptor whose lock marks it as in use."""
    while True:
        folder = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
        with contextlib.suppress(FileNotFoundError):  # another crawler can sweep it before we have the lock
            lock = os.open(folder, os.O_RDONLY)
            fcntl.flock(lock, fcntl.LOCK_EX)
            if folder.exists():
                return folder, lock
            os.close(lock)


def sweep() -> None:
    """Clear away what killed supervisors of this user have left."""
    for folder in Path(tempfile.gettempdir()).resolve().glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError):
            lock = os.open(folder, os.O_RDONLY | os.O_NOFOLLOW | os.O_DIRECTORY)
            try:
                if os.fstat(lock).st_uid == os.geteuid():
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    clear_away(folder)
            finally:
                os.close(lock)


def clear_away(folder: Path) -> None:
    """Kill the driver and browsers that work in `folder`, and remove it.

    They are found by their working directory: Chromium leaves our process group, and outlives a killed parent.
    """
    if not folder.name.startswith(_PREFIX):
        raise ValueError(f"{folder} is not a browser's folder")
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
                if any(word in " ".join(process.cmdline()[:5]).lower() for word in _OURS):
                    os.kill(pid, signal.SIGKILL)
                    killed.append(pid)
                    if pid == os.getpgid(pid) != os.getpgid(0):
                        os.killpg(pid, signal.SIGKILL)  # sandboxed renderers have no working directory to go by
    return bool(killed)
