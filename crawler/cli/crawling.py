"""The commands that load pages."""

import time
from pathlib import Path
from typing import Annotated, Any

import trio
from cyclopts import Parameter

from crawler.cli.logs import set_up_logs, tell
from crawler.cli.options import USUAL_RUN, Json, Patterns, RunOptions, StorePath
from crawler.cli.reading import print_record
from crawler.cli.running import run_jobs
from crawler.cli.terminal import counted
from crawler.lists import UrlList, parse_url
from crawler.model.failure import cause_to_retry
from crawler.model.profile import Profile
from crawler.operations.handover import supervision
from crawler.operations.lists import gather_list
from crawler.operations.one_page import get_page
from crawler.operations.status import chosen_jobs, one_job
from crawler.operations.submit import Options, check_name, submit, unpause
from crawler.profiles import load_profile
from crawler.store import DEFAULT_STORE
from crawler.store.cycles import retry_failed
from crawler.store.tables import make_folder, open_store

_UNUSABLE_SHOWN = 100


def start(
    *lists: Annotated[str, Parameter(name="LIST")],
    job: str | None = None,
    profile: str | None = None,
    depth: int | None = None,
    prefix: Patterns = None,
    include: Patterns = None,
    exclude: Patterns = None,
    host: Patterns = None,
    max_pages: int | None = None,
    every: str | None = None,
    zone: str | None = None,
    out: Path | None = None,
    ignore_robots: Annotated[bool | None, Parameter(negative="--obey-robots")] = None,
    run: RunOptions = USUAL_RUN,
) -> int:
    """Crawl a list of URLs into Markdown files.

    Creates a job, carries on with an unfinished one, or begins the next cycle of a finished one.
    The list is read afresh each time. Options that you leave out stay as the job has them.

    Parameters
    ----------
    lists
        A file (text, CSV, xlsx, JSON, bookmarks or a sitemap), - for standard input, or URLs.
    job
        The job's name. By default it is named after its list.
    profile
        A built-in profile or a TOML file. article for a new job.
    depth
        Follow links this many steps from the list, on the listed hosts. 0 for a new job.
    prefix
        Follow only links whose path begins so. Repeat it for several.
    include
        Follow only links that match this pattern, in which * stands for anything. Repeat it for several.
    exclude
        Follow no link that matches this pattern. Repeat it for several.
    host
        Follow links to this host too. *.example.com takes in subdomains. Repeat it for several.
    max_pages
        Stop following links once the job has this many pages.
    every
        Stay up, and begin a cycle this often: a duration such as 6h, a cron expression, or never.
    zone
        The time zone of a cron expression, such as Europe/Berlin.
    out
        Files go to OUT/JOB. ./out for a new job.
    ignore_robots
        Do not read robots.txt.
    """
    set_up_logs(run.log)
    options = _options(
        run, ignore_robots=ignore_robots, every=every, zone=zone,
        depth=depth, prefix=prefix, include=include, exclude=exclude, hosts=host, max_pages=max_pages,
    )  # fmt: skip
    name = None if job is None else check_name(job)
    chosen = None if profile is None else load_profile(profile)
    urls = gather_list(lists, chosen[1] if chosen else Profile())
    _report_list(urls)
    make_folder(run.store)
    with supervision(run.store) as lock, open_store(run.store, "create") as opened:
        submitted = submit(opened, urls, options, name=name, profile=chosen, out=out)
        del urls
        if submitted.kept_profile:
            tell("The job is in the middle of a cycle, which it finishes with the profile that it began with.")
        return run_jobs(opened, lock, [submitted.job], cluster=run.cluster)


def _options(run: RunOptions, **more: Any) -> Options:
    return Options(tabs=run.tabs, delay=run.delay, timeout=run.timeout, cluster=run.cluster, **more)


def _report_list(urls: UrlList) -> None:
    for line in urls.unusable[:_UNUSABLE_SHOWN]:
        tell(str(line))
    if len(urls.unusable) > _UNUSABLE_SHOWN:
        tell(f"and {counted(len(urls.unusable) - _UNUSABLE_SHOWN, 'more unusable line')}")
    if urls.repeats:
        tell(f"Dropped {counted(urls.repeats, 'repeated URL')}.")


def resume(job: str | None = None, /, *, run: RunOptions = USUAL_RUN) -> int:
    """Carry on with unfinished jobs, with their stored settings, and write any files that are missing.

    Parameters
    ----------
    job
        By default, every job.
    """
    set_up_logs(run.log)
    options = _options(run)
    with open_store(run.store, "write") as opened, supervision(run.store) as lock:
        if not (jobs := chosen_jobs(opened, job)):
            one_job(opened, job)
        return run_jobs(opened, lock, [unpause(opened, chosen, options) for chosen in jobs], cluster=run.cluster)


def retry(job: str | None = None, /, *, cause: str | None = None, run: RunOptions = USUAL_RUN) -> int:
    """Try a job's failed pages again.

    Parameters
    ----------
    job
        Can be left out if there is only one.
    cause
        Only the pages that failed with this cause, such as timeout. A run's summary names each cause.
    """
    set_up_logs(run.log)
    options, only = _options(run), cause_to_retry(cause)
    with open_store(run.store, "write") as opened, supervision(run.store) as lock:
        chosen = one_job(opened, job)
        tell(f"Trying {counted(retry_failed(opened, chosen, time.time(), only), 'failed page')} again.")
        return run_jobs(opened, lock, [unpause(opened, chosen, options)], cluster=run.cluster)


def get(
    url: str, /, *, profile: str = "article", timeout: float = 30, json: Json = False, store: StorePath = DEFAULT_STORE
) -> int:
    """Print one page as Markdown, with no store. It makes one attempt, and does not read robots.txt.

    The store is read only for the login that a profile names.

    Parameters
    ----------
    url
        example.com/page means https.
    profile
        A built-in profile or a TOML file.
    timeout
        The most seconds for the attempt.
    """
    set_up_logs("lines")
    Options(timeout=timeout)
    address, (_, chosen) = parse_url(url), load_profile(profile)
    return print_record(trio.run(lambda: get_page(address, chosen, timeout=timeout, store=store)), json=json)
