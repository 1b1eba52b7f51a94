"""A walk, level by level. Every choice is made between levels and in rank order, so that none depends on timing."""

import itertools
from collections.abc import Iterable

from msgspec.structs import replace

from crawler.model.failure import DOUBLE, Cause
from crawler.model.job import Job
from crawler.model.url import host_of, origin_of
from crawler.store import codec, found, traps
from crawler.store.codec import PAIR, job_prefix, url_key
from crawler.store.found import Page, key_of
from crawler.store.layout import entry_of, queue_again
from crawler.store.links import RANK, note_stored_links
from crawler.store.membership import drop_last_good, forget
from crawler.store.spelling import normal
from crawler.store.tables import Transaction
from crawler.store.todo import fresh_item


def begin_walk(txn: Transaction, job: Job, urls: Iterable[str]) -> None:
    had_pages = any(txn.scan("found", job_prefix(job) + found.PAGE))
    job.walk += 1
    job.level = job.trapped = 0
    job.cut = None
    txn.clear("frontier", job_prefix(job))
    for kind in found.OF_ONE_WALK:
        txn.clear("found", job_prefix(job) + kind)
    if had_pages or job.settings.following.depth:
        for url in urls:
            start_from(txn, job, url)


def start_from(txn: Transaction, job: Job, url: str) -> None:
    """`url` is listed."""
    if (page := found.get_page(txn, job, url)) and page.walk != job.walk:
        found.delete_page(txn, job, page)
        if page.url != url and not page.listed:
            forget(txn, job, page.url)
    if job.settings.following.depth:
        found.mark(txn, job, url, found.TAKEN)
        txn.put("found", key_of(job, found.HOST, host := host_of(url)), host.encode())
        if txn.get("found", key := key_of(job, found.ORIGIN, origin_of(url))) is None:
            txn.put("found", key, url.encode())


def walk_on(txn: Transaction, job: Job) -> None:
    """Take in levels until there is something to fetch, or no candidate is left."""
    _skip_doubles(txn, job)
    while not job.pending and (first := next(txn.scan("frontier", job_prefix(job)), None)):
        level = RANK.unpack(first[0])[1]
        position = job.total
        while batch := list(itertools.islice(txn.scan("frontier", PAIR.pack(job.id, level)), 1000)):
            for rank, value in batch:
                _consider(txn, job, codec.decode(value, Page), parent=RANK.unpack(rank)[3])
        # Only now, as when they were fetched, may a redirect among them have any effect.
        for place in range(position, job.total):
            _take_up(txn, job, place)
        _skip_doubles(txn, job)
        job.layout += 1


def _consider(txn: Transaction, job: Job, page: Page, *, parent: int) -> None:
    is_own = found.is_own_host(txn, job, host_of(page.url))
    is_full = job.total >= (job.settings.following.max_pages or 2**32)
    if is_own and not is_full and _within_bounds(txn, job, page, parent):
        found.mark(txn, job, page.url, found.TAKEN)
        _admit(txn, job, page)
        return
    found.mark(txn, job, page.url, found.REFUSED)
    if not is_own:
        txn.delete("found", key_of(job, found.SEEN, normal(page.url)))  # the list may yet gain its host
        return
    txn.put("found", key_of(job, found.LEFT_OUT, normal(page.url)), b"%d" % job.cycle)
    if is_full:
        job.cut = min(job.cut or page.level, page.level)
    else:
        job.trapped += 1


def _within_bounds(txn: Transaction, job: Job, page: Page, parent: int) -> bool:
    if not page.gist:
        return True
    form = traps.form_of(page.url)
    budgets = []
    if page.narrowings > traps.FREE_NARROWINGS:
        budgets.append((form.path, traps.MOST_NARROWED))
    first = key_of(job, found.BUDGET, f"first {page.gist}")
    if (owner := txn.get("found", first)) is None:
        txn.put("found", first, b"%d" % parent)
    elif int(owner) != parent:
        budgets.append((page.gist, traps.MOST_FROM_CALENDAR if form.dated else traps.MOST_FROM_ALIKE))
    for name, most in budgets:
        if (spent := int(txn.get("found", key := key_of(job, found.BUDGET, name)) or 0)) >= most:
            return False
        txn.put("found", key, b"%d" % (spent + 1))
    page.doubtful = bool(budgets)
    return True


def _admit(txn: Transaction, job: Job, page: Page) -> None:
    if before := found.get_page(txn, job, page.url):
        page.news, page.again = "due" if before.news == "due" else "old", before.again
        # It keeps the spelling that its history is under, unless that has never worked.
        if txn.get("cache", url_key(job, before.url)) and host_of(before.url) == host_of(page.url):
            page.url = before.url
        elif before.url != page.url:
            forget(txn, job, before.url)
    else:
        was_left_out = txn.get("found", key_of(job, found.LEFT_OUT, normal(page.url))) is not None
        if job.quiet or was_left_out or page.level > (job.last_cut or page.level):
            page.news = "none"
    page.walk, page.gist = job.walk, ""
    found.put_page(txn, job, page)
    txn.put("order", PAIR.pack(job.id, job.total), page.url.encode())
    job.total += 1
    job.level = max(job.level, page.level)


def _take_up(txn: Transaction, job: Job, position: int) -> None:
    url = txn.need("order", PAIR.pack(job.id, position)).decode()
    page, entry = found.get_page(txn, job, url), entry_of(txn, job, url)
    assert page
    item = replace(fresh_item(txn, job, position, url), level=page.level)
    # Those two causes tell of the walk that met them, and this is another.
    if entry and not page.again and entry.cause not in (Cause.DOUBLE, Cause.OUT_OF_SCOPE):
        job.count(entry.outcome, 1)
        note_stored_links(txn, job, item, entry)
        return
    queue_again(txn, job, item)
    if page.again:
        found.put_page(txn, job, replace(page, again=False))


def _skip_doubles(txn: Transaction, job: Job) -> None:
    """A visit finds out most doubles itself. These were in flight together with the page that they double."""
    if job.pending:
        return
    for key, value in found.rows(txn, job, found.DOUBLE):
        txn.delete("found", key)
        entry = entry_of(txn, job, url := value.decode())
        if entry and entry.outcome == "ok":
            skipped = replace(entry, outcome="skipped", cause=DOUBLE.cause, error=DOUBLE.message, attachments=())
            drop_last_good(txn, job, url)
            txn.put("results", url_key(job, url), codec.encode(skipped))
            job.ok -= 1
            job.skipped += 1
