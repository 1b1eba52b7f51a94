"""The rows of the found table: the pages that links have led to, and what a walk has seen.

A walk is one finding of a job's pages from its list. Each cycle makes one. An edit or a retry begins it again, and it
then goes over the pages that the cycle has settled without fetching them.
"""

import itertools
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from crawler.model.job import Item, Job
from crawler.model.scope import Scope
from crawler.model.url import host_of, origin_of
from crawler.model.visit import Lead
from crawler.store import codec
from crawler.store.codec import PAIR, job_prefix
from crawler.store.spelling import normal
from crawler.store.tables import Store, Transaction

# The kinds of row, each with what its key is a digest of. These last from one walk to the next.
PAGE = b"p"  # normal URL
LEFT_OUT = b"x"  # normal URL: the last cycle in which the cap or a bound turned it away
GONE = b"g"  # URL: the cycle since which the page has been gone
INDEX = b"i"  # URL: it is on the list. Kept only for a list that has been extended
# These belong to one walk.
SEEN = b"s"  # normal URL: one of the marks below
HOST = b"h"  # host: a listed URL is on it, or redirects to it
ORIGIN = b"o"  # origin: the first URL that is listed there
BUDGET = b"b"  # a bound on traps: what has been spent of it
DOUBLE = b"d"  # URL: it has redirected to the same page as one before it
SETTLED = b"e"  # no digest, but a position in the joining level: this cycle has its result, whose links are to be noted
OF_ONE_WALK = (SEEN, HOST, ORIGIN, BUDGET, DOUBLE, SETTLED)

TAKEN = b"t"
REFUSED = b"r"
CANDIDATE = b"c"  # and its key in the frontier table
TARGET = b"a"  # of a redirect, and the level and position of the page that has it

MOST_HOSTS_SENT = 500


class Page(Struct, kw_only=True, omit_defaults=True):
    """A page that a link has led to. In the frontier table, it is one that a link may yet lead to."""

    url: str
    level: int
    root: str = ""  # the listed URL that its chain of links began at
    parent: str = ""  # the origin of the page that links to it
    walk: int = 0  # that last found it
    gist: str = ""  # of its parent, if it is kin to that
    narrowings: int = 0  # how many filters its chain of kin has laid on
    doubtful: bool = False  # it was charged to a bound on traps
    news: Literal["due", "none", "old"] = "old"  # whether it is yet to be reported as added, or came in silence
    listed: bool = False  # it has been put on the list since it was found


def key_of(job: Job, kind: bytes, text: str) -> bytes:
    return job_prefix(job) + kind + codec.digest(text)


def get_page(txn: Transaction, job: Job, url: str) -> Page | None:
    """The page that `url` is a spelling of."""
    stored = txn.get("found", key_of(job, PAGE, normal(url)))
    return codec.decode(stored, Page) if stored else None


def exact_page(txn: Transaction, job: Job, url: str) -> Page | None:
    page = get_page(txn, job, url)
    return page if page and page.url == url else None


def put_page(txn: Transaction, job: Job, page: Page) -> None:
    txn.put("found", key_of(job, PAGE, normal(page.url)), codec.encode(page))


def delete_page(txn: Transaction, job: Job, page: Page) -> None:
    txn.delete("found", key_of(job, PAGE, normal(page.url)))


def rows(txn: Transaction, job: Job, kind: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Read in batches, so that the caller may change the table meanwhile."""
    start = b""
    while batch := list(itertools.islice(txn.scan("found", job_prefix(job) + kind, start), 1000)):
        yield from batch
        start = batch[-1][0] + b"\0"


def level_of(txn: Transaction, job: Job, url: str) -> int:
    """Of a URL in the order table."""
    page = exact_page(txn, job, url) if job.total > job.listed else None
    return page.level if page and not page.listed else 0


def is_own_host(txn: Transaction, job: Job, host: str) -> bool:
    return txn.get("found", key_of(job, HOST, host)) is not None or job.settings.following.names_host(host)


def mark(txn: Transaction, job: Job, url: str, how: bytes) -> None:
    """Settle how the walk has seen `url`, which is then no candidate."""
    key = key_of(job, SEEN, normal(url))
    if (before := txn.get("found", key)) and before.startswith(CANDIDATE):
        txn.delete("frontier", before[1:])
    txn.put("found", key, how)


def is_had(txn: Transaction, job: Job, item: Item, final_url: str) -> bool:
    """Whether `item` has redirected to a page that the job has under another URL."""
    if (target := normal(final_url)) == normal(item.listed):
        return False
    seen = txn.get("found", key_of(job, SEEN, target)) or b""
    return seen == TAKEN or (seen.startswith(TARGET) and seen < target_mark(item))


def target_mark(item: Item) -> bytes:
    return TARGET + PAIR.pack(item.level, item.position)


def doubles(store: Store, job: Job, item: Item, final_url: str) -> bool:
    with store.read() as txn:
        return is_had(txn, job, item, final_url)


def lead_to(store: Store, job: Job, item: Item) -> Lead | None:
    """On whose behalf `item` is visited, and within what bounds. None if it is stale."""
    if not item.level:
        return Lead(item.listed)
    with store.read() as txn:
        if (page := exact_page(txn, job, item.listed)) is None or not page.root:
            return None
        listed, origin, host = page.root, origin_of(page.url), host_of(page.url)
        if origin != origin_of(listed) and (stored := txn.get("found", key_of(job, ORIGIN, origin))):
            listed = stored.decode()
        near = (host, host.removeprefix("www."), f"www.{host}", host_of(page.root), host_of(page.parent))
        hosts = [name for name in near if is_own_host(txn, job, name)]
        others = itertools.islice(txn.scan("found", job_prefix(job) + HOST), MOST_HOSTS_SENT)
        hosts += (value.decode() for _, value in others)
    return Lead(listed, (origin_of(page.root), page.parent), Scope(job.settings.following, tuple(dict.fromkeys(hosts))))
