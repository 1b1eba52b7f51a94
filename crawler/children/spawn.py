"""Starting a child. This imports little, so that children can start while the supervisor is still importing."""

import atexit
import contextlib
import os
import socket
import subprocess
import sys
from pathlib import Path

from crawler.children.folder import claim_folder, clear_away

BROWSER = "crawler.browser"
READER = "crawler.visitor.reader"
_SECRETS = ("CRAWLER_TOKEN", "CRAWLER_CLUSTER_PASSWORD")  # children handle hostile pages, and need neither


class Child:
    def __init__(self, module: str) -> None:
        self._folder, self._lock = claim_folder()
        self.channel, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                cwd=self._folder,
                env=_environment(self._folder),
                # Ctrl-C is for the supervisor, which has results to commit. A session of its own would do too, but
                # Linux gives each session an equal share of the processor, whatever its priority.
                process_group=0,
            )
        if module == READER:  # a tab that is kept waiting holds up the crawl, and a snapshot does not
            with contextlib.suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self.process.pid, os.nice(0) + 5)

    def kill(self) -> None:
        """Call it once."""
        self.process.kill()
        clear_away(self._folder)
        os.close(self._lock)
        self.process.communicate()
        self.channel.close()


def _environment(folder: Path) -> dict[str, str]:
    """A child has another working directory, so the paths that it is told of are made absolute."""
    environment = {name: value for name, value in os.environ.items() if name not in _SECRETS} | {"TMPDIR": str(folder)}
    if os.sep in (browser := environment.get("CRAWLER_BROWSER", "")):
        environment["CRAWLER_BROWSER"] = str(Path(browser).absolute())
    if search := environment.get("PYTHONPATH"):
        environment["PYTHONPATH"] = os.pathsep.join(str(Path(part).absolute()) for part in search.split(os.pathsep))
    return environment


_early: dict[str, Child] = {}


def start_early() -> None:
    atexit.register(dismiss_early)
    for module in (BROWSER, READER):
        _early[module] = Child(module)


def dismiss_early() -> None:
    while _early:
        _early.popitem()[1].kill()


def spawn(module: str) -> Child:
    return _early.pop(module, None) or Child(module)
