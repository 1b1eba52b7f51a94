"""A walk, level by level. Every choice is made between levels and in rank order, so that none depends on timing."""

import itertools
from collections.abc import Iterable

from msgspec.structs import replace

from crawler.model.failure import DOUBLE, Cause
from crawler.model.job import Job
from crawler.model.url import host_of, origin_of
from crawler.store import codec, found, traps
from crawler.store.codec import NUMBER, PAIR, job_prefix, url_key
from crawler.store.found import Page, key_of
from crawler.store.layout import entry_of, queue_again
from crawler.store.links import RANK, note_stored_links
from crawler.store.membership import drop_last_good, forget
from crawler.store.spelling import normal
from crawler.store.tables import Transaction
from crawler.store.todo import fresh_item

MOST_AT_ONCE = 4000  # links or pages for one transaction, which every other writer has to wait for


def begin_walk(txn: Transaction, job: Job, urls: Iterable[str]) -> None:
    had_pages = any(txn.scan("found", job_prefix(job) + found.PAGE))
    job.walk += 1
    job.level = job.joining = job.trapped = 0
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
    """Take in links until there is something to fetch, or no candidate is left. A large level is left joining."""
    while job.joining or _open_level(txn, job):
        _take_in_part(txn, job)
        if job.pending:
            return


def _open_level(txn: Transaction, job: Job) -> bool:
    if not job.pending:
        _skip_doubles(txn, job)
        job.joining = next((RANK.unpack(rank)[1] for rank, _ in txn.scan("frontier", job_prefix(job))), 0)
    return bool(job.joining)


def _take_in_part(txn: Transaction, job: Job) -> None:
    candidates = list(itertools.islice(txn.scan("frontier", PAIR.pack(job.id, job.joining)), MOST_AT_ONCE))
    for rank, value in candidates:
        txn.delete("frontier", rank)
        _consider(txn, job, codec.decode(value, Page), parent=RANK.unpack(rank)[3])
    # Only after the level's last candidate, as when they were fetched, may a redirect among these have any effect.
    room = MOST_AT_ONCE - len(candidates)
    settled = list(itertools.islice(txn.scan("found", job_prefix(job) + found.SETTLED), room))
    for key, value in settled:
        txn.delete("found", key)
        url, (position,) = value.decode(), NUMBER.unpack(key[-NUMBER.size :])
        if entry := entry_of(txn, job, url):
            note_stored_links(txn, job, fresh_item(txn, job, position, url, job.joining), entry)
    if len(settled) < room:
        job.joining = 0
    job.layout += 1


def _consider(txn: Transaction, job: Job, page: Page, *, parent: int) -> None:
    name = normal(page.url)
    seen = key_of(job, found.SEEN, name)
    if not found.is_own_host(txn, job, host_of(page.url)):
        txn.delete("found", seen)  # the list may yet gain its host
        return
    is_full = job.total >= (job.settings.following.max_pages or 2**32)
    if not is_full and _within_bounds(txn, job, page, parent):
        txn.put("found", seen, found.TAKEN)
        _admit(txn, job, page, name)
        _append(txn, job, page)
        return
    txn.put("found", seen, found.REFUSED)
    txn.put("found", key_of(job, found.LEFT_OUT, name), b"%d" % job.cycle)
    if is_full:
        job.cut = min(job.cut or page.level, page.level)
    else:
        job.trapped += 1


def _within_bounds(txn: Transaction, job: Job, page: Page, parent: int) -> bool:
    if not page.gist:
        return True
    budgets = []
    if page.narrowings > traps.FREE_NARROWINGS:
        budgets.append((traps.form_of(page.url).path, traps.MOST_NARROWED))
    first = key_of(job, found.BUDGET, f"first {page.gist}")
    if (owner := txn.get("found", first)) is None:
        txn.put("found", first, b"%d" % parent)
    elif int(owner) != parent:
        dated = traps.form_of(page.url).dated
        budgets.append((page.gist, traps.MOST_FROM_CALENDAR if dated else traps.MOST_FROM_ALIKE))
    for name, most in budgets:
        if (spent := int(txn.get("found", key := key_of(job, found.BUDGET, name)) or 0)) >= most:
            return False
        txn.put("found", key, b"%d" % (spent + 1))
    page.doubtful = bool(budgets)
    return True


def _admit(txn: Transaction, job: Job, page: Page, name: str) -> None:
    """`name` is the normal form of its URL."""
    if stored := txn.get("found", key := key_of(job, found.PAGE, name)):
        before = codec.decode(stored, Page)
        page.news = "due" if before.news == "due" else "old"
        # It keeps the spelling that its history is under, unless that has never worked.
        if txn.get("cache", url_key(job, before.url)) and host_of(before.url) == host_of(page.url):
            page.url = before.url
        elif before.url != page.url:
            forget(txn, job, before.url)
    else:
        was_left_out = txn.get("found", key_of(job, found.LEFT_OUT, name)) is not None
        if job.quiet or was_left_out or page.level > (job.last_cut or page.level):
            page.news = "none"
    page.walk, page.gist = job.walk, ""
    txn.put("found", key, codec.encode(page))


def _append(txn: Transaction, job: Job, page: Page) -> None:
    position, entry = job.total, entry_of(txn, job, page.url)
    txn.put("order", PAIR.pack(job.id, position), page.url.encode())
    job.total += 1
    job.level = max(job.level, page.level)
    # Those two causes tell of the walk that met them, and this is another.
    if entry and entry.cause not in (Cause.DOUBLE, Cause.OUT_OF_SCOPE):
        job.count(entry.outcome, 1)
        txn.put("found", job_prefix(job) + found.SETTLED + NUMBER.pack(position), page.url.encode())
    else:
        queue_again(txn, job, fresh_item(txn, job, position, page.url, page.level))


def _skip_doubles(txn: Transaction, job: Job) -> None:
    """A visit finds out most doubles itself. These were in flight together with the page that they double."""
    for key, value in found.rows(txn, job, found.DOUBLE):
        txn.delete("found", key)
        entry = entry_of(txn, job, url := value.decode())
        if entry and entry.outcome == "ok":
            skipped = replace(entry, outcome="skipped", cause=DOUBLE.cause, error=DOUBLE.message, attachments=())
            drop_last_good(txn, job, url)
            txn.put("results", url_key(job, url), codec.encode(skipped))
            job.ok -= 1
            job.skipped += 1
