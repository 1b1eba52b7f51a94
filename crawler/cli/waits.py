"""The commands about timers and approvals. They work whether or not a supervisor is up."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from crawler.cli.options import Json, StorePath
from crawler.cli.terminal import counted, say, write_json, write_table
from crawler.model.errors import BadInput
from crawler.operations.status import chosen_jobs
from crawler.operations.waits import REPLIES, answer, approval_keys, waits_of
from crawler.store import DEFAULT_STORE
from crawler.store.jobs import need_job
from crawler.store.lock import holder
from crawler.store.tables import open_store

Keys = Annotated[str, Parameter(name="KEY", help="As `crawler waits` shows it.")]
WholeJob = Annotated[str | None, Parameter(help="Answer every approval of this job.")]
Note = Annotated[str | None, Parameter(help="Kept with the answer, for later steps and the record.")]


def waits(job: str | None = None, /, *, json: Json = False, store: StorePath = DEFAULT_STORE) -> None:
    """List the approvals and timers that jobs are waiting for, the most pressing first.

    Parameters
    ----------
    job
        By default, every job.
    """
    with open_store(store) as opened:
        found = list(waits_of(opened, chosen_jobs(opened, job)))
    found.sort(key=lambda wait: (wait["kind"], wait["due"] or "never", wait["job"], wait["url"]))
    if json:
        write_json(found)
    elif found:
        names = ("key", "job", "kind", "due", "url", "ask")
        rows = ([" ".join((wait[name] or "-").split()) for name in names] for wait in found)
        write_table([[name.upper() for name in names], *rows])
    else:
        say("Nothing is waiting.")


def approve(*keys: Keys, job: WholeJob = None, note: Note = None, store: StorePath = DEFAULT_STORE) -> int:
    """Say yes to approvals. Answering twice, or too late, changes nothing."""
    return _answer(keys, job, note, store, approved=True)


def reject(*keys: Keys, job: WholeJob = None, note: Note = None, store: StorePath = DEFAULT_STORE) -> int:
    """Say no to approvals. Answering twice, or too late, changes nothing."""
    return _answer(keys, job, note, store, approved=False)


def _answer(keys: tuple[str, ...], job: str | None, note: str | None, store: Path, *, approved: bool) -> int:
    if bool(keys) == (job is not None):
        raise BadInput("Give either the keys that `crawler waits` shows, or --job JOB for all of a job's approvals.")
    with open_store(store, "write") as opened:
        chosen = keys if job is None else approval_keys(opened, need_job(opened, job))
        replies = answer(opened, chosen, approved=approved, note=note)
    for key, reply in replies.items():
        if reply != "taken":
            say(f"{key}: {REPLIES[reply]}.")
    if taken := list(replies.values()).count("taken"):
        then = "" if holder(store) else " Carry on with: crawler resume"
        say(f"{'Approved' if approved else 'Rejected'} {counted(taken, 'step')}.{then}")
    elif not replies:
        say(f"{job} is waiting for no approval.")
    return 2 if {"unknown", "timer"} & set(replies.values()) else 0
