"""Pages joining and leaving a job, and which of those are news."""

from collections.abc import Sequence

from crawler.model.job import Job
from crawler.store import codec, found, history
from crawler.store.codec import PAIR, job_prefix, url_key
from crawler.store.found import Page, key_of
from crawler.store.records import spelling_key
from crawler.store.spelling import normal
from crawler.store.tables import Transaction


def list_of(txn: Transaction, job: Job) -> list[str]:
    """The job's URLs, less those that links have led to."""
    urls = (value.decode() for _, value in txn.scan("order", job_prefix(job)))
    return [url for url in urls if not found.level_of(txn, job, url)]


def write_order(txn: Transaction, job: Job, urls: Sequence[str]) -> None:
    txn.clear("order", job_prefix(job))
    txn.put_all("order", ((PAIR.pack(job.id, position), url.encode()) for position, url in enumerate(urls)))
    job.total = job.listed = len(urls)


def replace_list(txn: Transaction, job: Job, urls: Sequence[str], now: float, *, is_news: bool) -> None:
    """`is_news` if the site has changed the list, and not a user."""
    if job.total:
        before, kept = list_of(txn, job), set(urls)
        follows = job.settings.following.depth
        if is_news:
            had = set(before)
            for url in urls:
                if url not in had and not (follows and found.get_page(txn, job, url)):
                    history.note_membership(txn, job, url, "added", now)
        for url in before:
            if url in kept:
                continue
            page = found.get_page(txn, job, url) if follows else None
            if follows and (page is None or page.url == url):  # a link may still lead to it
                found.put_page(txn, job, Page(url=url, level=0))
                continue
            if is_news:
                history.note_membership(txn, job, url, "removed", now)
            forget(txn, job, url)
        txn.clear("found", job_prefix(job) + found.INDEX)
    write_order(txn, job, urls)


def end_walk(txn: Transaction, job: Job, now: float) -> None:
    """Forget the pages that were not found again, and report what the site has gained and lost."""
    for key, value in found.rows(txn, job, found.PAGE):
        page = codec.decode(value, Page)
        was_good = txn.get("cache", url_key(job, page.url)) is not None
        is_sure = not (page.doubtful and job.trapped)
        if page.walk != job.walk:
            if was_good and is_sure and _has_left(txn, job, page):
                history.note_membership(txn, job, page.url, "removed", now)
            txn.delete("found", key)
            forget(txn, job, page.url)
        elif page.news == "due" and was_good:  # a broken link adds no page
            if is_sure:
                history.note_membership(txn, job, page.url, "added", now)
            page.news = "old"
            txn.put("found", key, codec.encode(page))
    for key, value in found.rows(txn, job, found.LEFT_OUT):
        if int(value) < job.cycle:
            txn.delete("found", key)


def _has_left(txn: Transaction, job: Job, page: Page) -> bool:
    """Whether the site no longer links to it, as against the job no longer going so far."""
    is_linked = txn.get("found", key_of(job, found.SEEN, normal(page.url))) is not None
    return not (job.quiet or is_linked or page.news == "due" or page.level > (job.cut or page.level))


def forget(txn: Transaction, job: Job, url: str) -> None:
    key = url_key(job, url)
    if txn.delete("results", key) and (spelling := spelling_key(job, url)):
        txn.delete("spellings", spelling)
    txn.clear("runs", key)
    txn.delete("found", key_of(job, found.GONE, url))
    drop_last_good(txn, job, url)


def drop_last_good(txn: Transaction, job: Job, url: str) -> None:
    key = url_key(job, url)
    txn.clear("bodies", key)
    history.forget(txn, job, url)
    if txn.delete("cache", key):
        txn.put("leftovers", key, url.encode())  # its files go next, whether or not we live that long
