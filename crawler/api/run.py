"""A program's hold on one runner: a thread starts it and hears its reports, so that the caller only has to look."""

import contextlib
import logging
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import anyio

from crawler.api.messages import STOP, Begun, Logged, Page, Refused, Report, Request
from crawler.api.wording import reworded
from crawler.children.framing import Unpacker, pack
from crawler.model.errors import BadInput, CannotGoOn

log = logging.getLogger("crawler")

LOOK_SECONDS = 0.02
_STOPPING_SECONDS = 30.0

_turns: dict[Path, threading.Lock] = {}  # a store has one supervisor, so this process's crawls take turns on it


class Run:
    def __init__(self, request: Request, *, store: Path | None = None) -> None:
        self.begun: Begun | None = None
        self.page: Page | None = None
        self.error: Exception | None = None
        self.ended = threading.Event()
        try:
            self._request = pack(request)
        except UnicodeEncodeError as error:
            raise BadInput(f"{error.object!r:.200}: this text is damaged. Decode it again from its source.") from None
        self._turn = _turns.setdefault(store, threading.Lock()) if store else threading.Lock()
        self._has_turn = False
        self.stopping = False
        self._process: subprocess.Popen[bytes] | None = None
        self._orders: int | None = None  # the runner's input, once it has the whole request
        self._guard = threading.RLock()
        self._owner = os.getpid()
        self._thread = threading.Thread(target=self._see_through, name="crawler", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Blocks until the results so far are committed, and the runner has gone."""
        if os.getpid() != self._owner:  # a fork inherits finalisers, and not the crawl
            return
        self.stopping = True
        self._tell_to_stop()
        if threading.current_thread() is self._thread:  # the collector has called
            return
        if not self.ended.wait(_STOPPING_SECONDS) and self._process:
            self._process.kill()
            self.ended.wait()

    def _tell_to_stop(self) -> None:
        with self._guard, contextlib.suppress(BrokenPipeError):
            if self.stopping and (orders := self._orders) is not None:
                self._orders = None
                os.write(orders, STOP)

    def _see_through(self) -> None:
        try:
            while not (self.stopping or self._has_turn):
                self._has_turn = self._turn.acquire(timeout=LOOK_SECONDS)
            if not self.stopping:
                self._run()
        except OSError as error:
            self.error = CannotGoOn(f"The crawl's own process could not be started: {error}.")
        except Exception as error:  # noqa: BLE001 (the caller raises it, and would else take the crawl for finished)
            self.error = error
        finally:
            self._end_turn()
            self.ended.set()

    def _end_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            self._turn.release()

    def _run(self) -> None:
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "crawler.api"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
            start_new_session=True,  # Ctrl-C is for the program, which then has the runner commit
        ) as process:  # fmt: skip
            assert process.stdin and process.stdout
            self._process = process
            with contextlib.suppress(BrokenPipeError), open(process.stdin.fileno(), "wb", closefd=False) as pipe:
                pipe.write(self._request)
            self._request, self._orders = b"", process.stdin.fileno()
            try:
                self._tell_to_stop()
                unpacker: Unpacker[Report] = Unpacker(Report)
                while data := process.stdout.read(2**16):
                    for report in unpacker.feed(data):
                        self._hear(report)
                process.wait()
            finally:
                with self._guard:
                    self._orders = None
        if process.returncode and not self.error:
            self.error = CannotGoOn(
                f"The crawl's own process ended with status {process.returncode}. All that was committed is safe: "
                "make the same call again to carry on."
            )

    def _hear(self, report: Report) -> None:
        match report:
            case Begun():
                self.begun = report
                if report.is_served:
                    self._end_turn()
            case Page():
                self.page = report
            case Logged():
                log.log(report.level, "%s", report.text)
            case Refused():
                self.error = (BadInput if report.is_bad_input else CannotGoOn)(reworded(report.message))


async def clear_up(run_down: Callable[[], object]) -> None:
    """For clearing up, in asyncio or trio, while the task is being cancelled."""
    with anyio.CancelScope(shield=True):
        await anyio.to_thread.run_sync(run_down)
