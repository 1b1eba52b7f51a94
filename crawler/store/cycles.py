"""The course of a job's cycles: importing or extending its list, beginning one, retrying, and ending it."""

from collections.abc import Iterable, Sequence

from ada_url import URL
from msgspec.structs import replace

from crawler.model.failure import Cause
from crawler.model.job import Job, Settings
from crawler.store import codec, found, history, outbox
from crawler.store.codec import PAIR, job_prefix, url_key
from crawler.store.jobs import announce_change, find_by_id, find_by_name, load_job, save_job
from crawler.store.layout import Unsettled, entry_of, lay_out, queue_again, take_unsettled, unsettle
from crawler.store.levels import begin_walk, start_from, walk_on
from crawler.store.links import note_stored_links
from crawler.store.membership import end_walk, list_of, replace_list, write_order
from crawler.store.tables import Store, Table, Transaction
from crawler.store.todo import fresh_item

_OF_ONE_CYCLE: tuple[Table, ...] = ("todo", "alarms", "runs", "waits", "answers", "holds", "lanes")


def import_list(
    store: Store,
    *,
    name: str,
    source: str,
    urls: Sequence[str],
    settings: Settings,
    now: float,
    origins: tuple[str, ...] = (),
    mapped: bool = False,
) -> Job:
    """Create the job, carry on its cycle with the list as it now is, or begin its next cycle. `urls` has no repeats."""
    digest = _digest(urls)
    with store.write() as txn:
        if (job := find_by_name(txn, name)) is None:
            number = int(txn.get("meta", b"last_job") or 0) + 1
            job = Job(id=number, name=name, source=source, settings=settings, cycle=0)
            txn.put("meta", b"last_job", b"%d" % job.id)
        # No checkpoint makes sense under another profile.
        afresh = job.finished or codec.encode(settings.profile) != codec.encode(job.settings.profile)
        edited, rescoped = digest != job.digest, settings.following != job.settings.following
        is_news = mapped and job.mapped and source == job.source
        job.source, job.settings, job.digest, job.paused = source, settings, digest, False
        job.origins, job.mapped = origins, mapped
        if afresh:
            _begin_cycle(txn, job, now)
        job.quiet |= rescoped or (edited and not is_news)
        if edited:
            replace_list(txn, job, urls, now, is_news=is_news)
        if afresh or edited or rescoped:
            _set_out(txn, job, urls, None if afresh else take_unsettled(txn, job))
        _hand_over(txn, job, now)
    return job


def next_cycle(store: Store, job: Job, urls: Sequence[str] | None, now: float) -> None:
    """Begin the cycle after `job`'s, with `urls` or else the list as it is, unless another process has been first."""
    with store.write() as txn:
        current = find_by_id(txn, job.id)
        if current is None or (current.layout, current.finished, current.paused) != (job.layout, True, False):
            return
        _begin_cycle(txn, current, now)
        if urls is None:
            urls = list_of(txn, current)
        elif (digest := _digest(urls)) != current.digest:
            current.digest, current.quiet = digest, not current.mapped
            replace_list(txn, current, urls, now, is_news=current.mapped)
        _set_out(txn, current, urls, None)
        _hand_over(txn, current, now)


def extend_list(store: Store, job: Job, urls: Iterable[str], now: float) -> Job:
    """Append those of `urls` that are not listed yet, within the present cycle, even if that has finished.

    The first call after an import indexes the list, so that only it costs more for a larger job.
    """
    with store.write() as txn:
        job = load_job(txn, job.id)
        if not any(txn.scan("found", job_prefix(job) + found.INDEX)):
            txn.put_all("found", sorted((found.key_of(job, found.INDEX, url), b"") for url in list_of(txn, job)))
        listed = job.listed
        for url in urls:
            if txn.get("found", key := found.key_of(job, found.INDEX, url)) is None:
                txn.put("found", key, b"")
                _append(txn, job, url)
        if job.listed > listed:
            # Reading the files again would drop what has been added.
            job.digest, job.origins, job.mapped, job.quiet = "", (), False, True
            if job.finished:  # all had been found by links already
                save_job(txn, job)
            else:
                _hand_over(txn, job, now)
    return job


def retry_failed(store: Store, job: Job, now: float, cause: Cause | None = None) -> int:
    """Queue this cycle's failed items again, or only those of one `cause`, and say how many.

    A workflow carries on from the step that failed.
    """
    failed = 0
    with store.write() as txn:
        job = load_job(txn, job.id)
        if not job.failed:
            return 0
        for position, (_, value) in enumerate(txn.scan("order", job_prefix(job))):
            url = value.decode()
            if (entry := entry_of(txn, job, url)) and entry.outcome == "failed" and cause in (None, entry.cause):
                failed += 1
                if found.level_of(txn, job, url):
                    unsettle(txn, job, url)  # the walk queues it when it comes to it
                else:
                    job.failed -= 1
                    queue_again(txn, job, fresh_item(txn, job, position, url))
        if not failed:
            return 0
        if job.settings.following.depth:  # a page that now loads may be a shorter way to others
            _set_out(txn, job, list_of(txn, job), take_unsettled(txn, job))
        _hand_over(txn, job, now)
    return failed


def join_more(store: Store, job: Job, now: float) -> None:
    """Queue the next part of the level that is joining."""
    with store.write() as txn:
        if (current := find_by_id(txn, job.id)) and current.joining:
            _hand_over(txn, current, now)


def move_on(txn: Transaction, job: Job, now: float) -> None:
    """The counts of a job that was under way have changed. The caller saves it."""
    if job.settings.following.depth:
        walk_on(txn, job)
    job.move_cursor(now)
    if job.finished:
        end_walk(txn, job, now)
        history.end_cycle(txn, job, now)
        outbox.end_cycle(txn, job, now)


def _digest(urls: Sequence[str]) -> str:
    return codec.digest("\n".join(urls)).hex()


def _hand_over(txn: Transaction, job: Job, now: float) -> None:
    job.layout += 1
    move_on(txn, job, now)
    save_job(txn, job)
    announce_change(txn)


def _begin_cycle(txn: Transaction, job: Job, now: float) -> None:
    job.cycle += 1
    job.began_at = now
    job.lanes = 0
    job.last_cut, job.quiet = job.cut, job.quiet and not job.finished
    for table in _OF_ONE_CYCLE:
        txn.clear(table, job_prefix(job))


def _set_out(txn: Transaction, job: Job, urls: Sequence[str], unsettled: Unsettled | None) -> None:
    """Lay out the list, and begin a walk from it. `unsettled` is None at the start of a cycle."""
    if job.total > job.listed:
        write_order(txn, job, urls)
    begin_walk(txn, job, urls)
    levels = _keep_under_way(txn, job, set(urls), unsettled) if unsettled else {}
    lay_out(txn, job, [*urls, *levels] if levels else urls, unsettled, levels)
    if unsettled is not None and job.settings.following.depth:
        for position, url in enumerate(urls):
            if entry := entry_of(txn, job, url):
                note_stored_links(txn, job, fresh_item(txn, job, position, url), entry)


def _keep_under_way(txn: Transaction, job: Job, listed: set[str], unsettled: Unsettled) -> dict[str, int]:
    """Found pages leave the queue until the walk comes to them, but for those in the middle of a workflow."""
    following, levels = job.settings.following, {}
    for url, runs in unsettled.items():
        if url in listed or (page := found.exact_page(txn, job, url)) is None:
            continue
        is_wanted = page.root in listed and page.level <= following.depth and not following.objection(URL(url))
        if is_wanted and any(item.turn or item.wait for item, _ in runs):
            page.walk, levels[url] = job.walk, page.level
            found.mark(txn, job, url, found.TAKEN)
            txn.put("order", PAIR.pack(job.id, job.total), url.encode())
            job.total += 1
            found.put_page(txn, job, page)
        else:
            txn.clear("runs", url_key(job, url))
    return levels


def _append(txn: Transaction, job: Job, url: str) -> None:
    page = found.exact_page(txn, job, url)
    start_from(txn, job, url)
    job.listed += 1
    if page and page.walk == job.walk:
        found.put_page(txn, job, replace(page, listed=True))
        return
    txn.put("order", PAIR.pack(job.id, job.total), url.encode())
    queue_again(txn, job, fresh_item(txn, job, job.total, url))
    job.total += 1
