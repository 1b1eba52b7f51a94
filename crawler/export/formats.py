"""Exporting a job: as a stream in one of the formats, or as a folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, assert_never

import orjson

from crawler.export.folder import write_file
from crawler.export.page import page_text
from crawler.export.sheet import csv_rows, field_columns
from crawler.model.job import Job
from crawler.store.records import records
from crawler.store.tables import Store

Format = Literal["jsonl", "csv", "md", "zip"]


def export(store: Store, job: Job, format: Format, *, relative_links: bool = False) -> Iterator[bytes]:
    """The export in pieces, in list order. Only `zip` has files for `relative_links` to point at."""
    match format:
        case "jsonl":
            for record in records(store, job):
                yield _json_line(record.public())
        case "csv":
            yield from csv_rows(records(store, job), field_columns(records(store, job)))
        case "md":
            for place, record in enumerate(records(store, job, "cache")):
                yield (b"\n" if place else b"") + page_text(record)
        case "zip":
            from crawler.export.bundle import bundle, good_pages, zipped  # zipfile and a Markdown parser load slowly

            yield from zipped(bundle(job, good_pages(store, job, relative_links=relative_links)))
        case _:
            assert_never(format)


def write_folder(store: Store, job: Job, target: Path, *, relative_links: bool = False) -> None:
    """Write the files of the `zip` export into `target`. Whatever else is there stays."""
    from crawler.export.bundle import bundle, good_pages

    for file in bundle(job, good_pages(store, job, relative_links=relative_links)):
        write_file(target, file.name, file.pieces, file.modified)


def _json_line(value: object) -> bytes:
    line = orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
    # JSON allows these three as they are, but readers such as str.splitlines end a line at them.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line
