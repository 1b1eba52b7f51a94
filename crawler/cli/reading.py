"""The commands that only read. They work while a crawl runs."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from crawler.cli.options import Json, StorePath
from crawler.cli.terminal import counted, say, write, write_json, write_line, write_table
from crawler.export.page import page_text
from crawler.model.errors import BadInput, translating_disk_errors
from crawler.model.record import Record
from crawler.model.url import without_password
from crawler.operations.status import chosen_jobs, one_job, status_of
from crawler.store import DEFAULT_STORE
from crawler.store.tables import open_store

_COLUMNS = ("job", "state", "cycle", "total", "ok", "failed", "skipped", "pending", "waiting", "badge")
_RARER_COLUMNS = ("undelivered", "next_cycle_at")


def status(job: str | None = None, /, *, json: Json = False, store: StorePath = DEFAULT_STORE) -> None:
    """Show how jobs stand.

    Parameters
    ----------
    job
        By default, every job. JSON is then an array.
    """
    with open_store(store) as opened:
        statuses = [status_of(opened, chosen) for chosen in chosen_jobs(opened, job)]
    if json:
        write_json(statuses if job is None else statuses[0])
    else:
        names = [*_COLUMNS, *(name for name in _RARER_COLUMNS if any(row[name] for row in statuses))]
        cells = ([("-" if row[name] is None else row[name]) for name in names] for row in statuses)
        write_table([[name.upper().replace("_", " ") for name in names], *cells])
        if statuses and (workers := statuses[0]["workers"]) is not None:
            lines = [f"worker {worker['name']}: {worker['busy']} of {worker['tabs']} tabs busy" for worker in workers]
            write_line("\n".join(lines) or "Waiting for a worker.")


def show(url: str, /, *, job: str | None = None, json: Json = False, store: StorePath = DEFAULT_STORE) -> int:
    """Print the stored record of a URL, as Markdown under front matter.

    Parameters
    ----------
    url
        As it was listed.
    job
        By default, whichever job fetched it last.
    """
    from crawler.operations.records import latest_record

    with open_store(store) as opened:
        return print_record(latest_record(opened, chosen_jobs(opened, job), url), json=json)


def print_record(record: Record, *, json: bool) -> int:
    """Returns the exit status."""
    entry = record.entry
    if json:
        write_json(record.public())
    elif entry.outcome == "ok":
        write([page_text(record)])
    else:
        say(f"{without_password(entry.url)}: {entry.outcome} ({entry.cause}): {entry.error}")
    return 3 if entry.outcome == "failed" else 0


def export(
    job: str | None = None,
    /,
    *,
    format: Literal["jsonl", "csv", "md", "zip", "folder"] | None = None,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    relative_links: bool = False,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Write a job's records, in list order.

    Parameters
    ----------
    job
        Can be left out if there is only one.
    format
        md joins the good pages. zip and folder hold a file for each, and llms.txt.
        By default it follows the suffix of OUTPUT, or is jsonl.
    output
        Where to write. By default, standard output.
    relative_links
        In zip and folder, make links between the pages point at their files.
    """
    from crawler.export import formats

    by_suffix: dict[str, formats.Format] = {".csv": "csv", ".md": "md", ".zip": "zip"}
    format = format or by_suffix.get(output.suffix.lower() if output else "", "jsonl")
    if relative_links and format not in ("zip", "folder"):
        raise BadInput("--relative-links needs files to point at. Add --format zip or --format folder.")
    if output is None and (format == "folder" or (format == "zip" and sys.stdout.isatty())):
        raise BadInput(f"Say where the {format} goes, with --output.")
    with open_store(store) as opened:
        chosen = one_job(opened, job)
        if format == "folder":
            assert output
            formats.write_folder(opened, chosen, output, relative_links=relative_links)
        else:
            pieces = formats.export(opened, chosen, format, relative_links=relative_links)
            _write_whole(output, pieces) if output else write(pieces)
    if not chosen.finished:
        say(f"{chosen.name} is not finished: {counted(chosen.total - chosen.settled, 'page')} to go.")


def _write_whole(path: Path, pieces: Iterable[bytes]) -> None:
    """An export that is cut short leaves an earlier one as it was."""
    with translating_disk_errors(path):
        if path.exists() and not path.is_file():  # a pipe or a device, which no file may take the place of
            with path.open("wb") as file:
                file.writelines(pieces)
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
        try:
            with partial.open("wb") as file:
                file.writelines(pieces)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def profiles(name: str | None = None, /) -> None:
    """List the built-in profiles, or print one to begin your own from.

    Parameters
    ----------
    name
        A built-in profile, or a TOML file to check and print.
    """
    from crawler.profiles import built_in_profiles, profile_text

    if name is None:
        write_table(list(built_in_profiles().items()))
    else:
        write_line(profile_text(name).rstrip())
