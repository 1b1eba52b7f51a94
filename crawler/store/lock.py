"""One supervisor to a store. LMDB's own lock would let a second one in."""

import contextlib
import fcntl
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from crawler.model.errors import CannotGoOn, translating_disk_errors
from crawler.model.worker import Worker
from crawler.store import codec

_FILE = "supervisor"
_TRIES = 25


class Holder(Struct, frozen=True):
    pid: int | None = None
    jobs: list[int] = []
    serves: bool = False  # it runs whatever jobs the store comes to have
    workers: list[Worker] | None = None


class Lock:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self.serves = False
        self._jobs: list[int] = []
        self._workers: list[Worker] | None = None
        self._path = path
        self._file = file

    def announce(self, jobs: Iterable[int]) -> None:
        """Tell other commands which jobs are running."""
        self._jobs = list(jobs)
        self._write()

    def announce_workers(self, workers: list[Worker]) -> None:
        self._workers = workers
        self._write()

    def _write(self) -> None:
        said = codec.encode(Holder(os.getpid(), self._jobs, self.serves, self._workers))
        with translating_disk_errors(self._path):
            os.pwrite(self._file.fileno(), said + b"\n", 0)


@contextlib.contextmanager
def hold_lock(store: Path) -> Iterator[Lock]:
    """The system frees the lock however its holder dies, so it is never stale."""
    with translating_disk_errors(store):
        descriptor = os.open(store / _FILE, os.O_RDWR | os.O_CREAT, 0o600)
    with os.fdopen(descriptor, "r+b") as file:
        for _ in range(_TRIES):  # `holder` takes the lock for an instant, and a killed supervisor takes one to go
            if _try_lock(file, fcntl.LOCK_EX):
                break
            time.sleep(0.02)
        else:
            raise CannotGoOn(
                f"{store}: another crawler (process {_read(file).pid}) is already running on this store. "
                "Wait for it, stop it with `crawler pause`, or use another --store."
            )
        lock = Lock(store, file)
        lock.announce([])
        yield lock


def holder(store: Path) -> Holder | None:
    """The supervisor that is up on `store`, if one is."""
    try:
        with (store / _FILE).open("rb") as file:
            return None if _try_lock(file, fcntl.LOCK_SH) else _read(file)
    except FileNotFoundError:
        return None
    except PermissionError as error:
        raise CannotGoOn.store_forbidden(store) from error


def _try_lock(file: BinaryIO, kind: int) -> bool:
    try:
        fcntl.flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _read(file: BinaryIO) -> Holder:
    try:
        return codec.decode(file.readline(), Holder)
    except codec.UNDECODABLE:  # it has the lock, and has yet to write
        return Holder()
