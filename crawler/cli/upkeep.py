"""The commands that look after jobs and the store."""

from pathlib import Path

from crawler.cli.options import StorePath
from crawler.cli.terminal import counted, say, short_path, write_line
from crawler.operations import upkeep
from crawler.operations.status import chosen_jobs
from crawler.store import DEFAULT_STORE
from crawler.store.audit import audit
from crawler.store.jobs import need_job
from crawler.store.tables import open_store

_FAULTS_SHOWN = 20


def pause(job: str | None = None, /, *, store: StorePath = DEFAULT_STORE) -> None:
    """Stop a running job, keeping its place. `crawler resume` carries on.

    Parameters
    ----------
    job
        By default, every job.
    """
    with open_store(store, "write") as opened:
        jobs = [chosen for chosen in chosen_jobs(opened, job) if chosen.settings.schedule or not chosen.finished]
        for chosen in jobs:
            stopped = upkeep.pause(opened, chosen)
            say(f"{chosen.name}: {'paused' if stopped else 'pausing'}. Carry on with: crawler resume {chosen.name}")
    if not jobs:
        say("There is nothing to pause.")


def remove(job: str, /, *, files: bool = False, store: StorePath = DEFAULT_STORE) -> None:
    """Delete a job and its records from the store.

    Parameters
    ----------
    job
        Its name.
    files
        Delete the files that it wrote, too.
    """
    with open_store(store, "write") as opened:
        chosen = need_job(opened, job)
        upkeep.remove(opened, chosen, files=files)
    kept = Path(chosen.settings.out).exists()
    say(f"{chosen.name}: removed." + f" The folder {short_path(chosen.settings.out)} is still there." * kept)


def verify(job: str | None = None, /, *, store: StorePath = DEFAULT_STORE) -> int:
    """Recount the store from its rows, and check every stored page. Exits with 1 if anything is wrong.

    Parameters
    ----------
    job
        By default, every job.
    """
    sound = True
    with open_store(store) as opened:
        for chosen in chosen_jobs(opened, job):
            faults = audit(opened, chosen)
            sound &= not faults
            verdict = counted(len(faults), "fault") if faults else f"sound, with {counted(chosen.total, 'item')}"
            write_line("\n  ".join([f"{chosen.name}: {verdict}", *faults[:_FAULTS_SHOWN]]))
    return 0 if sound else 1


def backup(folder: Path, /, *, store: StorePath = DEFAULT_STORE) -> None:
    """Make a consistent copy of the store, even during a crawl.

    Parameters
    ----------
    folder
        A new or empty folder. The copy is a store: use it with --store, or put it in the place of the old one.
    """
    with open_store(store) as opened:
        upkeep.back_up(opened, folder)
    say(f"The store is copied to {folder}")
