"""A job's good pages as one set of files with an llms.txt index, and that set as a ZIP stream."""

import stat
import tempfile
import time
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from crawler.export.links import Pages, link_target, link_text
from crawler.export.names import file_name
from crawler.export.page import page_files
from crawler.model.errors import translating_disk_errors
from crawler.model.job import Job
from crawler.model.record import Record
from crawler.model.url import without_password
from crawler.store.records import entries, records
from crawler.store.tables import Store

INDEX_NAME = "llms.txt"
_PIECE_BYTES = 2**20
_NOTE_CHARACTERS = 300
_ZIP_EPOCH = (1980, 1, 1, 0, 0, 0)


class File(Struct, frozen=True):
    name: str
    pieces: Iterable[bytes]  # to be read before the next file is asked for
    size: int
    modified: float


def good_pages(store: Store, job: Job, *, relative_links: bool) -> Iterator[Record]:
    pages = Pages(entries(store, job, "cache")) if relative_links else None
    for record in records(store, job, "cache", whole=True):
        if pages:
            markdown = pages.with_relative_links(record.content.markdown, record.entry.url)
            record = replace(record, content=replace(record.content, markdown=markdown))
        yield record


def bundle(job: Job, pages: Iterable[Record]) -> Iterator[File]:
    """The index is gathered on the way: made in a pass of its own during a crawl, it could name other pages."""
    newest = 0.0
    with translating_disk_errors(Path(tempfile.gettempdir())), tempfile.SpooledTemporaryFile(_PIECE_BYTES) as index:
        summary = "Web pages saved as Markdown. Each file's front matter gives its URL and when it was fetched."
        index.write(f"# {link_text(job.name)}\n\n> {summary}\n\n## Pages\n\n".encode())
        for record in pages:
            newest = max(newest, record.entry.fetched_at)
            index.write(_index_line(record).encode())
            for suffix, data in page_files(record).items():
                yield File(file_name(record.entry.url, suffix), [data], len(data), record.entry.fetched_at)
        size = index.tell()
        index.seek(0)
        yield File(INDEX_NAME, iter(lambda: index.read(_PIECE_BYTES), b""), size, newest or time.time())


def zipped(files: Iterable[File]) -> Iterator[bytes]:
    outlet = _Outlet()
    with zipfile.ZipFile(outlet, "w") as archive:
        for file in files:
            info = zipfile.ZipInfo(file.name, max(time.localtime(file.modified)[:6], _ZIP_EPOCH))
            info.compress_type = zipfile.ZIP_DEFLATED
            info.external_attr = (stat.S_IFREG | 0o644) << 16
            info.file_size = file.size  # tells zipfile whether the member needs ZIP64
            with archive.open(info, "w") as member:
                for piece in file.pieces:
                    member.write(piece)
                    yield from outlet.drain()
    yield from outlet.drain()


def _index_line(record: Record) -> str:
    url, content = record.entry.url, record.content
    title = link_text(content.title[:_NOTE_CHARACTERS]) or link_text(without_password(url))
    note = link_text((content.description or "")[:_NOTE_CHARACTERS])
    return f"- [{title}]({link_target(file_name(url))})" + (f": {note}\n" if note else "\n")


class _Outlet:
    """A stream that cannot seek, which makes zipfile write each member's sizes after it."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: bytes, /) -> int:
        self._written += data
        return len(data)

    def drain(self) -> Iterator[bytes]:
        if self._written:
            yield bytes(self._written)
            self._written.clear()

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass
