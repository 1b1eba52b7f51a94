"""Noting the links of a page as candidates for the next level."""

import functools
import struct

from ada_url import URL

from crawler.model.failure import Cause
from crawler.model.job import Item, Job
from crawler.model.page import Content
from crawler.model.record import Entry, Record
from crawler.model.scope import Following
from crawler.model.url import host_of, origin_of, without_fragment
from crawler.store import codec, found, traps
from crawler.store.codec import job_prefix, url_key
from crawler.store.found import CANDIDATE, Page, key_of
from crawler.store.records import read_content
from crawler.store.spelling import normal
from crawler.store.tables import Transaction

# Job, level, whether the link comes from another host, the parent's position, the link's place in the parent.
# A host's own link goes first because a public page's link to a private host is not honoured.
RANK = struct.Struct(">II?II")


def note_links(txn: Transaction, job: Job, item: Item, record: Record) -> None:
    """Called before the record replaces the last good one."""
    if not job.settings.following.depth:
        return
    key, entry = url_key(job, item.listed), record.entry
    cached = txn.get("cache", key)
    if entry.outcome == "ok":
        txn.delete("found", key_of(job, found.GONE, item.listed))
        never_seen = cached is None and txn.get("results", key) is not None
        if entry.url == item.listed and entry.final_url:
            _note_target(txn, job, item, entry.final_url)
        _note(txn, job, item, entry, record.content, never_seen=never_seen)
    elif cached and not _stays_gone(txn, job, entry):
        _note_last_good(txn, job, item, codec.decode(cached, Entry))


def note_stored_links(txn: Transaction, job: Job, item: Item, entry: Entry) -> None:
    """For an item that this cycle has settled already, as `entry`."""
    if entry.outcome == "ok":
        _note_last_good(txn, job, item, entry)
    else:
        note_links(txn, job, item, Record(entry))


def _note_last_good(txn: Transaction, job: Job, item: Item, entry: Entry) -> None:
    if entry.final_url:
        _note_target(txn, job, item, entry.final_url)
    if item.level < job.settings.following.depth:
        _note(txn, job, item, entry, read_content(txn, url_key(job, item.listed)), never_seen=False)


def _stays_gone(txn: Transaction, job: Job, entry: Entry) -> bool:
    """A page keeps its links through any failure, and through one cycle of not being there."""
    key = key_of(job, found.GONE, entry.url)
    if not (entry.outcome == "skipped" or (entry.cause is Cause.HTTP and entry.status in (404, 410))):
        return int(txn.get("found", key) or job.cycle) < job.cycle - 1
    if (since := txn.get("found", key)) is None:
        txn.put("found", key, since := b"%d" % job.cycle)
    return int(since) < job.cycle


def _note_target(txn: Transaction, job: Job, item: Item, final_url: str) -> None:
    """Of the pages that end at one URL, the first in the job's order has it, whichever was fetched first."""
    if not item.level:
        txn.put("found", key_of(job, found.HOST, host := host_of(final_url)), host.encode())
    if final_url == item.listed or normal(final_url) == normal(item.listed):
        return
    if found.is_had(txn, job, item, final_url):
        loser = item.listed if item.level else None
    else:
        before = txn.get("found", key_of(job, found.SEEN, normal(final_url))) or b""
        level, position = codec.PAIR.unpack(before[1:]) if before.startswith(found.TARGET) else (0, 0)
        is_other = level and position != item.position
        loser = txn.need("order", codec.PAIR.pack(job.id, position)).decode() if is_other else None
        found.mark(txn, job, final_url, found.target_mark(item))
    if loser:
        txn.put("found", key_of(job, found.DOUBLE, loser), loser.encode())


def _note(txn: Transaction, job: Job, item: Item, entry: Entry, content: Content, *, never_seen: bool) -> None:
    following = job.settings.following
    if item.level >= following.depth:
        return
    page = found.exact_page(txn, job, item.listed) if item.level else Page(url=item.listed, level=0, root=item.listed)
    assert page, "a found page has its row for as long as it is queued"
    here = entry.final_url or entry.url
    form, own_host, origin = traps.form_of(here), host_of(here), origin_of(here)
    gist = functools.cache(lambda: traps.gist(form, content))
    # What lies behind a page that could not be read before has not been added to the site.
    is_silent = page.news == "none" or (never_seen and page.news != "due")
    seen_rows = job_prefix(job) + found.SEEN
    for place, url in enumerate(dict.fromkeys(map(without_fragment, content.links))):
        if (judged := _judge(following, url)) is None:
            continue
        digest, host = judged
        seen = txn.get("found", seen_rows + digest)
        if seen and not seen.startswith(CANDIDATE):
            continue
        rank = RANK.pack(job.id, item.level + 1, host != own_host, item.position, place)
        # The hosts that listed URLs redirect to are not all known until the list is done.
        if (seen and seen[1:] <= rank) or (item.level and not found.is_own_host(txn, job, host)):
            continue
        if seen:
            txn.delete("frontier", seen[1:])
        child = Page(url=url, level=item.level + 1, root=page.root, parent=origin, news="none" if is_silent else "due")
        if traps.is_kin(form, link := traps.form_of(url)):
            child.gist = gist()
            child.narrowings = page.narrowings + traps.narrows(form, link) if link.path == form.path else 0
        txn.put("frontier", rank, codec.encode(child))
        txn.put("found", seen_rows + digest, CANDIDATE + rank)


@functools.lru_cache(maxsize=2**15)  # menus repeat on every page
def _judge(following: Following, url: str) -> tuple[bytes, str] | None:
    """The digest of a link's normal form, and its host. None if it is not to be followed on any host."""
    parsed = URL(url)
    if traps.leads_nowhere(parsed) or following.objection(parsed):
        return None
    return codec.digest(normal(url)), parsed.host
