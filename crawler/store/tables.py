"""Opening a store, and the transactions and tables that the rest of this package works through."""

import contextlib
import errno
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, get_args

import lmdb

from crawler.model.errors import BadInput, CannotGoOn, translating_disk_errors
from crawler.store.codec import UNDECODABLE

FORMAT = 1
DATA_FILE = "data.mdb"
MAP_SIZE = 2**40  # Address space, not disk. Growing the map later would disturb other processes.
LARGE_WRITE = 50_000  # rows, which leave some MiB of buffers behind

Table = Literal[
    "meta", "jobs", "order", "lanes", "todo", "alarms", "results", "cache", "bodies", "hosts", "leftovers",
    "runs", "waits", "answers", "holds", "logins", "watched", "versions", "changes", "cycles", "found", "frontier",
    "outbox", "notices", "spellings",
]  # fmt: skip
TABLES: tuple[Table, ...] = get_args(Table)

_DAMAGE = (lmdb.CorruptedError, lmdb.InvalidError, lmdb.PageNotFoundError, lmdb.PanicError, lmdb.NotFoundError,
           lmdb.IncompatibleError, lmdb.BadTxnError, lmdb.VersionMismatchError, *UNDECODABLE)  # fmt: skip


class Damaged(Exception):
    """Raised inside a transaction that finds the tables at odds with each other."""


class Transaction:
    def __init__(self, txn: "lmdb.Transaction[bytes]", tables: "dict[Table, lmdb._Database]") -> None:
        self.rows_written = 0
        self._txn = txn
        self._tables = tables

    def get(self, table: Table, key: bytes) -> bytes | None:
        return self._txn.get(key, db=self._tables[table])

    def need(self, table: Table, key: bytes) -> bytes:
        if (value := self.get(table, key)) is None:
            raise Damaged(f"a row of the {table} table is missing")
        return value

    def put(self, table: Table, key: bytes, value: bytes) -> None:
        self.rows_written += 1
        self._txn.put(key, value, db=self._tables[table])

    def put_all(self, table: Table, rows: Iterable[tuple[bytes, bytes]]) -> None:
        self.rows_written += self._txn.cursor(self._tables[table]).putmulti(rows)[0]

    def delete(self, table: Table, key: bytes) -> bool:
        return self._txn.delete(key, db=self._tables[table])

    def scan(self, table: Table, prefix: bytes = b"", start: bytes = b"") -> Iterator[tuple[bytes, bytes]]:
        """The rows whose keys begin with `prefix`, in order, from `start` on."""
        cursor = self._txn.cursor(self._tables[table])
        if cursor.set_range(max(prefix, start)):
            for key, value in cursor:
                if not key.startswith(prefix):
                    return
                yield key, value

    def clear(self, table: Table, prefix: bytes) -> None:
        cursor = self._txn.cursor(self._tables[table])
        cursor.set_range(prefix)
        while cursor.key().startswith(prefix):
            self.rows_written += 1
            cursor.delete()


class Store:
    def __init__(self, path: Path, env: lmdb.Environment) -> None:
        self.path = path
        self._users = 0
        self._counting = threading.Lock()
        self._file = (path / DATA_FILE).stat()
        self._attach(env)

    def _attach(self, env: lmdb.Environment) -> None:
        self._env = env
        self._tables = {name: env.open_db(name.encode(), create=False) for name in TABLES}
        self._is_swollen = False

    def close(self) -> None:
        self._env.close()

    @contextlib.contextmanager
    def _in_use(self, path: Path) -> Iterator[None]:
        with self._counting:
            self._users += 1
        try:
            with _translating(path):
                yield
        finally:
            with self._counting:
                self._users -= 1

    def shed(self) -> None:
        """Give memory back, unless the store is in use.

        Each page that was ever read counts as ours until the file is mapped anew, and LMDB keeps the buffers of its
        largest transaction until it is closed.
        """
        with self._counting, _translating(self.path):
            if self._users:
                return
            if self._is_swollen and self._can_reopen():
                self._env.close()
                self._attach(_open(self.path, readonly=False))
            else:
                self._env.set_mapsize(MAP_SIZE)

    def _can_reopen(self) -> bool:
        """The folder may have been moved or replaced while we had it open."""
        data = self.path / DATA_FILE
        with contextlib.suppress(OSError):
            return os.path.samestat(data.stat(), self._file) and os.access(data, os.R_OK | os.W_OK)
        return False

    @contextlib.contextmanager
    def read(self) -> Iterator[Transaction]:
        with self._in_use(self.path), self._env.begin() as txn:
            yield Transaction(txn, self._tables)

    @contextlib.contextmanager
    def write(self) -> Iterator[Transaction]:
        with self._in_use(self.path):
            self._env.reader_check()  # a killed reader would keep every old page from being used again
            with self._env.begin(write=True) as txn:
                yield (transaction := Transaction(txn, self._tables))
            self._is_swollen |= transaction.rows_written >= LARGE_WRITE

    def copy_to(self, folder: Path) -> None:
        """Write a consistent, compact copy into the empty `folder`."""
        with self._in_use(folder):
            self._env.copy(str(folder), compact=True)


@contextlib.contextmanager
def open_store(path: Path, mode: Literal["read", "write", "create"] = "read") -> Iterator[Store]:
    """Open the store in `path`. One process can have it open only once at a time."""
    data = path / DATA_FILE
    with _translating(path):
        if mode == "create":
            make_folder(path)
        elif not data.is_file() or not data.stat().st_size:
            raise _missing(path)
        env = _open(path, readonly=mode == "read")
    with env:
        with _translating(path):
            _check_length(env, data)
            if not env.stat()["entries"]:
                if mode != "create":
                    raise _missing(path)
                _create_tables(env)
            _check_format(env, path)
            store = Store(path, env)
        with contextlib.closing(store):
            yield store


def _open(path: Path, *, readonly: bool) -> lmdb.Environment:
    return lmdb.open(
        str(path), map_size=MAP_SIZE, max_dbs=64, max_readers=1024, mode=0o600, readonly=readonly, create=False,
        lib_version=0,
    )  # fmt: skip


def make_folder(path: Path) -> None:
    with translating_disk_errors(path):
        if path.exists() and not path.is_dir():
            raise BadInput(f"{path}: a store is a folder, and this is a file. Name another with --store.")
        path.mkdir(mode=0o700, parents=True, exist_ok=True)


def _missing(path: Path) -> BadInput:
    return BadInput(f"{path}: there is no store here. Begin with `crawler start LIST`, or name the store with --store.")


def _create_tables(env: lmdb.Environment) -> None:
    with env.begin(write=True) as txn:
        tables = {name: env.open_db(name.encode(), txn=txn) for name in TABLES}
        txn.put(b"format", b"%d" % FORMAT, db=tables["meta"])


def _check_format(env: lmdb.Environment, path: Path) -> None:
    meta = env.open_db(b"meta", create=False)
    with env.begin() as txn:
        found = txn.get(b"format", b"", db=meta)
    if not found.isdigit():
        raise Damaged("it names no format")
    if int(found) > FORMAT:
        raise CannotGoOn(
            f"{path}: this store has format {int(found)}, and so comes from a newer crawler than this one, which "
            f"reads format {FORMAT}. Upgrade crawler. Nothing was changed."
        )


def _check_length(env: lmdb.Environment, data: Path) -> None:
    """Refuse a file that was cut short: reading past its end through the map would be SIGBUS.

    A sound file can also end early, if its last pages were freed before they were ever written. Only reading
    it through tells the two apart, so a process that we can afford to lose does that.
    """
    if (env.info()["last_pgno"] + 1) * env.stat()["psize"] > data.stat().st_size:
        command = [sys.executable, "-P", "-m", "crawler.store.read_through", str(data.parent)]
        if subprocess.run(command, capture_output=True, check=False).returncode:
            raise Damaged(f"{DATA_FILE} has been cut short")


@contextlib.contextmanager
def _translating(path: Path) -> Iterator[None]:
    try:
        yield
    except (Damaged, *_DAMAGE) as error:
        cause = str(error).removeprefix(f"{path}: ")
        raise CannotGoOn(
            f"{path}: the store is damaged ({cause}). Restore a backup, or move it aside and start again."
        ) from error
    except PermissionError as error:
        raise CannotGoOn.store_forbidden(path) from error
    except lmdb.Error as error:
        # LMDB reports a short write as a bare "Input/output error".
        if isinstance(error, lmdb.DiskError) or (path.exists() and shutil.disk_usage(path).free < 64 * 2**20):
            raise CannotGoOn.disk_full(path) from error
        if str(error).endswith(tuple(os.strerror(code) for code in (errno.EIO, errno.EFBIG, errno.EDQUOT))):
            raise CannotGoOn(
                f"{path}: the disk took no more data ({str(error).rpartition(': ')[2]}). Check its quota, the limit on "
                "file size and its health, and run the command again: all that was committed is safe."
            ) from error
        raise CannotGoOn(f"{path}: the store cannot be used: {str(error).removeprefix(f'{path}: ')}.") from error
