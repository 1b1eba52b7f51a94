"""The commands about changes. They work whether or not a supervisor is up."""

import re
import sys
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import orjson
from cyclopts import Parameter
from rich.console import Console
from rich.text import Text

from crawler.cli.options import Json, StorePath
from crawler.cli.terminal import counted, harmless, say, write, write_json, write_table
from crawler.model.errors import BadInput, translating_disk_errors
from crawler.operations.changes import acknowledge, changes_of, history_of
from crawler.operations.status import chosen_jobs, one_job
from crawler.store import DEFAULT_STORE
from crawler.store.tables import open_store
from crawler.watch.diffs import clipped, marked
from crawler.watch.values import shown

_KINDS = {"changed": "yellow", "alert": "magenta", "added": "green", "removed": "red", "broken": "red"}
_SIGNS = {"=": "", "-": "red", "+": "bold green"}
_DIRECTIONS = re.compile("[\u202a-\u202e\u2066-\u2069]")  # they could make an old value read as the new one


def changes(
    job: str | None = None,
    /,
    *,
    json: Json = False,
    everything: Annotated[bool, Parameter(name="--all", help="Show acknowledged changes too.")] = False,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Show the changes that nobody has acknowledged, as diffs, oldest first.

    Parameters
    ----------
    job
        By default, every job.
    """
    with open_store(store) as opened:
        found = changes_of(opened, chosen_jobs(opened, job), everything=everything)
        if json:
            write(_array(found))
            return
        console, count = Console(soft_wrap=True), 0
        for count, change in enumerate(found, 1):
            with console.capture() as captured:
                console.print(Text("\n" * (count > 1)) + Text("\n").join(_lines(change)))
            with translating_disk_errors(Path("standard output")):  # `write` would defuse our own colours too
                sys.stdout.buffer.write(captured.get().encode())
                sys.stdout.buffer.flush()
    if not count:
        say("No changes." if everything else "No changes to acknowledge.")


def history(
    url: str,
    /,
    *,
    job: Annotated[str | None, Parameter(help="Look only in this job.")] = None,
    json: Json = False,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Show a URL's values over time, oldest first.

    Parameters
    ----------
    url
        As it is listed.
    """
    with open_store(store) as opened:
        found = history_of(opened, chosen_jobs(opened, job), url)
    if json:
        write_json(found)
    elif found:
        names = list(dict.fromkeys(name for version in found for name in version["fields"]))
        texts = ["WHAT CHANGED"] * any(version["text"] is not None for version in found)
        rows = [["JOB", "CYCLE", "SEEN", *(name.upper() for name in names), *texts]]
        for version in found:
            cells = [_cell(version["fields"].get(name)) for name in names] + [version["summary"]] * len(texts)
            rows.append([version["job"], version["cycle"], _local(version["at"]), *map(_inert, cells)])
        write_table(rows)
    else:
        say("It has had no good record yet.")


def ack(
    job: str | None = None,
    /,
    *,
    up_to: Annotated[int | None, Parameter(help="Stop at the change with this number.")] = None,
    store: StorePath = DEFAULT_STORE,
) -> None:
    """Acknowledge a job's changes, which clears its badge.

    Parameters
    ----------
    job
        It can be left out where there is only one.
    """
    if up_to is not None and up_to < 1:
        raise BadInput(f"--up-to {up_to} is not the number of a change. Give one that `crawler changes` shows.")
    with open_store(store, "write") as opened:
        done = acknowledge(opened, one_job(opened, job), up_to=up_to)
    left = f", and left {done['badge']:,}" if done["badge"] else ""
    say(f"{done['job']}: acknowledged {counted(done['acknowledged'], 'change')}{left}.")


def _array(values: Iterable[object]) -> Iterator[bytes]:
    yield b"["
    for at, value in enumerate(values):
        yield (b",\n" if at else b"\n") + orjson.dumps(value)
    yield b"\n]\n"


def _lines(change: dict[str, Any]) -> Iterator[Text]:
    kind = (change["kind"], f"bold {_KINDS[change['kind']]}")
    when = f"{change['job']} #{change['id']}, {_local(change['at'])}{', acknowledged' * change['acknowledged']}"
    yield Text.assemble(kind, "  ", (_inert(change["url"]), "bold"), "  ", (_inert(when), "dim"))
    if change["title"]:
        yield Text(f"  {_inert(change['title'])}", "dim")
    yield from (Text(f"  ! {_inert(said)}", "magenta") for said in change["alerts"])
    if change["kind"] not in ("changed", "alert") or not change["diff"]:
        yield Text(f"  {_inert(change['summary'])}")
    for hunk in change["diff"]:
        if hunk["where"]:
            yield Text(f"  @ {_inert(hunk['where'])}", "cyan")
        # The marks stay beside the colours, for pipes and for eyes that cannot tell red from green.
        pieces = ((_inert(marked([piece])).replace("\n", "\n    "), _SIGNS[piece[0]]) for piece in hunk["pieces"])
        yield Text.assemble("    ", *pieces)
    if change["left_out"]:
        yield Text(f"  and {counted(change['left_out'], 'more place')}", "dim")


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return counted(len(value), "item")
    return "-" if value is None else clipped(shown(value), 40)


def _inert(text: str) -> str:
    return _DIRECTIONS.sub("\ufffd", harmless(text))


def _local(moment: str) -> str:
    return f"{datetime.fromisoformat(moment).astimezone():%Y-%m-%d %H:%M}"
