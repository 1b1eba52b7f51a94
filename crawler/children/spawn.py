"""Starting a child. This imports little, so that children can start while the supervisor is still importing."""

import atexit
import os
import socket
import subprocess
import sys
from pathlib import Path

from crawler.children.folder import claim_folder, clear_away

BROWSER = "crawler.browser"
READER = "crawler.visitor.reader"


class Child:
    def __init__(self, module: str) -> None:
        self._folder: Path | None = None
        self._lock: int | None = None
        if module == BROWSER:
            self._folder, self._lock = claim_folder()
        self.channel, theirs = socket.socketpair()
        environment = dict(os.environ)
        if self._folder:
            environment["TMPDIR"] = str(self._folder)
            for name in ("CRAWLER_BROWSER", "PYTHONPATH"):  # it has another working directory
                if "/" in environment.get(name, "") or (name == "PYTHONPATH" and name in environment):
                    environment[name] = os.pathsep.join(
                        str(Path(p).absolute()) for p in environment[name].split(os.pathsep)
                    )
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                cwd=self._folder,
                env=environment,
                start_new_session=True,  # Ctrl-C is for the supervisor, which has results to commit
            )

    def kill(self) -> None:
        self.process.kill()
        if self._folder and self._lock is not None:
            clear_away(self._folder)
            os.close(self._lock)
            self._lock = None
        self.process.communicate()
        self.channel.close()


_early: dict[str, Child] = {}


def start_early() -> None:
    for module in (BROWSER, READER):
        _early[module] = Child(module)
    atexit.register(dismiss_early)


def dismiss_early() -> None:
    while _early:
        _early.popitem()[1].kill()


def spawn(module: str) -> Child:
    return _early.pop(module, None) or Child(module)
