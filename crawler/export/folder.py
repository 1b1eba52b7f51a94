"""A job's folder of Markdown files: writing a page, healing the whole from the store, and removing it."""

import contextlib
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from crawler.export.names import PAGE_SUFFIX, SUFFIXES, file_name, file_stem
from crawler.export.page import page_files, read_front_matter
from crawler.model.errors import translating_disk_errors
from crawler.model.job import Job
from crawler.model.record import Entry, Record, timestamp
from crawler.model.url import without_password
from crawler.store.records import clear_leftovers, entries, find_record, leftovers
from crawler.store.tables import Store

T = TypeVar("T")

# All files pass through one temporary name at the top of the folder, so finding strays takes no walk.
_TEMPORARY = ".crawler-{}.tmp"
_COARSEST_CLOCK_NS = 2 * 10**9  # FAT
_TICK_EVERY = 64

# Held for one page at a time. Healing reads its record inside it, so it cannot undo a newer page's write.
_changing = threading.Lock()


def write_page(folder: Path, record: Record) -> None:
    """Write the files of a committed record. One that is not `ok` has none, and leaves those of its last good one."""
    if record.entry.outcome == "ok":
        with _changing, translating_disk_errors(folder):
            _write(folder, record, (PAGE_SUFFIX, *record.attachments))


def heal(store: Store, job: Job, tick: Callable[[], None] = lambda: None) -> int:
    """Bring the job's folder into line with the cache, and say how many pages had to be written.

    `tick` is called between pages, and stops the work by raising.
    """
    folder = Path(job.settings.out)
    written = 0
    with translating_disk_errors(folder):
        _remove_temporary(folder)
        if gone := leftovers(store, job):
            for url in _ticking(gone, tick):
                with _changing:
                    if find_record(store, job, url, "cache") is None:  # else it has come back to the list
                        _remove(folder, url)
            clear_leftovers(store, job)
        for entry in _ticking(entries(store, job, "cache"), tick):
            if _stale(folder, entry):
                with _changing:
                    record = find_record(store, job, entry.url, "cache", whole=True)
                    if record and (suffixes := _stale(folder, record.entry)):
                        _write(folder, record, suffixes)
                        written += 1
    return written


def remove_files(store: Store, job: Job) -> None:
    """Remove the files that were written for the job, and the folders so emptied. Call it before `remove_job`."""
    folder = Path(job.settings.out)
    with translating_disk_errors(folder):
        _remove_temporary(folder)
        with _changing:
            for url in leftovers(store, job):
                _remove(folder, url)
            for entry in entries(store, job, "cache"):
                _remove(folder, entry.url, entry.attachments)
            with contextlib.suppress(OSError):
                folder.rmdir()


def write_file(folder: Path, name: str, pieces: Iterable[bytes], modified: float) -> None:
    with _changing, translating_disk_errors(folder):
        _replace(folder, name, pieces, modified)


def _ticking(values: Iterable[T], tick: Callable[[], None]) -> Iterator[T]:
    for count, value in enumerate(values):
        if count % _TICK_EVERY == 0:
            tick()
        yield value


def _on_disk(name: str) -> str:
    """Names are UTF-8 whatever the locale, which may have no way to spell them."""
    return os.fsdecode(name.encode())


def _path(folder: Path, name: str) -> Path:
    return folder / _on_disk(name)


def _nanoseconds(moment: float) -> int:
    return int(moment * 1000) * 10**6


def _stale(folder: Path, entry: Entry) -> list[str]:
    """The suffixes of the files that are missing, empty or older than `entry`. A later edit makes a file newer."""
    stem = f"{folder}/{_on_disk(file_stem(entry.url))}"
    stale = []
    for suffix in (*entry.attachments, PAGE_SUFFIX):
        try:
            status = os.stat(stem + suffix)  # noqa: PTH116 (a Path costs more to make than the call itself)
        except FileNotFoundError:
            stale.append(suffix)
            continue
        behind = _nanoseconds(entry.fetched_at) - status.st_mtime_ns
        if 0 < behind <= _COARSEST_CLOCK_NS:  # the file system may have rounded the time down
            behind = _front_matter(Path(stem + PAGE_SUFFIX)).get("fetched_at") != timestamp(entry.fetched_at)
        if behind > 0 or not status.st_size:
            stale.append(suffix)
    return stale


def _front_matter(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            return read_front_matter(file)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return {}


def _attachments_in(facts: dict[str, Any]) -> list[str]:
    named = facts.get("attachments")
    return [suffix for suffix in SUFFIXES if suffix != PAGE_SUFFIX and isinstance(named, list) and suffix in named]


def _write(folder: Path, record: Record, suffixes: Iterable[str]) -> None:
    url = record.entry.url
    page = _path(folder, file_name(url))
    for suffix in _attachments_in(_front_matter(page)) if os.access(page, os.F_OK) else ():
        if suffix not in record.attachments:  # it shows an older page, and nothing would name it any more
            _path(folder, file_name(url, suffix)).unlink(missing_ok=True)
    for suffix, data in page_files(record).items():
        if suffix in suffixes:
            _replace(folder, file_name(url, suffix), [data], record.entry.fetched_at)


def _replace(folder: Path, name: str, pieces: Iterable[bytes], modified: float) -> None:
    """Nothing is synced: a file that a power cut leaves empty is written again by `heal`."""
    path, temporary = _path(folder, name), folder / _TEMPORARY.format(os.getpid())
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with temporary.open("wb") as file:
            file.writelines(pieces)
        os.utime(temporary, ns=(_nanoseconds(modified),) * 2)
        temporary.replace(path)
    except OSError as error:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise OSError(error.errno, error.strerror, str(path)) from error


def _remove(folder: Path, url: str, attachments: Iterable[str] = ()) -> None:
    """A file of the right name is ours only if its front matter, or the store, says so."""
    page = _path(folder, file_name(url))
    facts = _front_matter(page)
    if facts.get("url") == without_password(url):
        attachments = [*attachments, *_attachments_in(facts), PAGE_SUFFIX]
    elif page.is_file() and not page.stat().st_size:
        attachments = [*attachments, PAGE_SUFFIX]
    for suffix in attachments:
        _path(folder, file_name(url, suffix)).unlink(missing_ok=True)
    for parent in page.relative_to(folder).parents[:-1]:
        try:
            (folder / parent).rmdir()
        except FileNotFoundError:
            continue
        except OSError:
            return


def _remove_temporary(folder: Path) -> None:
    with _changing:
        for path in folder.glob(_TEMPORARY.format("[0-9]*")):
            path.unlink(missing_ok=True)
