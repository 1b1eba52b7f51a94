"""What a job's cycles have seen: the part of the chunk transaction that raises changes.

The cache is what a page is compared with, so a page in good order has no row here until it changes.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from crawler.model.duration import parse_duration
from crawler.model.job import Item, Job
from crawler.model.notice import Notice
from crawler.model.record import Entry, Record
from crawler.model.url import without_password
from crawler.model.watch import Change, Cycle, Version
from crawler.store import codec, outbox
from crawler.store.changes import Ledger, add_change, badge_faults, load_ledger, save_ledger
from crawler.store.codec import job_prefix, url_key
from crawler.store.jobs import find_by_id
from crawler.store.records import read_content
from crawler.store.tables import Store, Table, Transaction
from crawler.store.versions import add_version, find_cycle, has_versions, put_cycle
from crawler.watch.diffs import as_text, clipped
from crawler.watch.judging import Case, Standing, Verdict, judge
from crawler.watch.rules import Rules, basis_of
from crawler.watch.views import View

UNSETTLED_SECOND_LOOK = 5.0
BASELINE = "Baseline"

_BY_URL: tuple[Table, ...] = ("watched", "versions")


class Judged(NamedTuple):
    case: Case
    verdict: Verdict


def judge_ahead(store: Store, records: Iterable[tuple[Item, Record]]) -> dict[Item, Judged]:
    """Comparing two texts can take seconds, so it is done before the write that every other writer has to wait for."""
    with store.read() as txn:
        cases = {
            item: _case(txn, job, record, _ledger(txn, job).since)
            for item, record in records
            if item.cycle > 1 and (job := find_by_id(txn, item.job))
        }
    return {item: Judged(case, judge(case)) for item, case in cases.items()}


def judged(txn: Transaction, job: Job, record: Record, ahead: Judged | None) -> Judged:
    """What was judged `ahead` stands, unless another write has changed the case since."""
    save_ledger(txn, job, ledger := _ledger(txn, job))
    case = _case(txn, job, record, ledger.since)
    return ahead if ahead and ahead.case == case else Judged(case, judge(case))


def second_look(job: Job, item: Item, judged: Judged, now: float) -> float | None:
    """When to look again before this record is believed, or None to take it."""
    entry, asked, change = judged.case.record.entry, judged.case.rules.watch.second_look, judged.verdict.change
    if item.looked or job.settings.profile.steps:  # a workflow may have acted, and must not do so twice
        return None
    if change is None or change.kind != "changed" or not (asked or entry.unsettled):
        return None
    return now + (parse_duration(asked) if asked else UNSETTLED_SECOND_LOOK)


def observe(txn: Transaction, job: Job, judged: Judged, now: float) -> None:
    """Called before the record replaces the last good one. The caller saves the job."""
    case, verdict = judged
    record, url = case.record, case.record.entry.url
    key = url_key(job, url)
    _save_standing(txn, key, verdict.standing)
    change = verdict.change
    if change:
        title = record.content.title or (case.old.title if case.old else "")
        quiet = bool(case.rules.watch.alerts) and change.kind == "changed" and not change.alerts
        change = _raise(txn, job, url, replace(change, title=clipped(title, 200)), now, quiet=quiet)
    if view := verdict.view:
        begun = has_versions(txn, key)
        if case.old and not begun:
            add_version(txn, key, version_of(case.old))
        # Until a text changes, the cache is its one version.
        if begun or case.old or view.fields:
            add_version(txn, key, version_of(view, change))


def note_membership(txn: Transaction, job: Job, url: str, kind: Literal["added", "removed"], now: float) -> None:
    """A site has gained or lost a page. A removal is noted before the page is forgotten. The caller saves the job."""
    ledger = load_ledger(txn, job)
    if ledger.basis != _basis(job) or ledger.surveyed in (0, job.cycle):
        return
    key = url_key(job, url)
    standing, known = _standing(txn, key), txn.get("cache", key) is not None
    if kind == "added" and not known:  # it may yet prove to be a dead link
        _save_standing(txn, key, replace(standing, joined=True))
    elif known and not (kind == "removed" and standing.removed):
        summary = "A new page" if kind == "added" else "The site no longer lists or links to this page"
        title = clipped(read_content(txn, key).title, 200)
        _raise(txn, job, url, Change(kind=kind, summary=summary, title=title), now)


def forget(txn: Transaction, job: Job, url: str) -> None:
    """The URL has left the job. Its changes stay, since the badge counts them."""
    for table in _BY_URL:
        txn.clear(table, url_key(job, url))


def end_cycle(txn: Transaction, job: Job, now: float) -> None:
    """The cycle has settled its last item. After a retry, that happens a second time."""
    ledger, earlier = _ledger(txn, job), find_cycle(txn, job)
    ledger.surveyed = ledger.surveyed or job.cycle
    cycle = Cycle(
        cycle=job.cycle, began_at=job.began_at, ended_at=now, total=job.total, ok=job.ok, failed=job.failed,
        skipped=job.skipped, changes=ledger.last - ledger.counted + (earlier.changes if earlier else 0),
        baseline=job.cycle == ledger.since,
    )  # fmt: skip
    ledger.counted = ledger.last
    put_cycle(txn, job, cycle)
    save_ledger(txn, job, ledger)


def faults(txn: Transaction, job: Job) -> Iterator[str]:
    """For the audit."""
    yield from badge_faults(txn, job)
    prefix, length = job_prefix(job), len(url_key(job, ""))
    keys = {key[:length] for key, _ in txn.scan("versions", prefix)}
    if strays := sum(txn.get("cache", key) is None for key in keys):
        yield f"{strays} URLs have versions, but no good record"


def version_of(view: View, change: Change | None = None) -> Version:
    return Version(
        cycle=view.cycle, at=view.at, summary=change.summary if change else BASELINE,
        change=change.id if change else None, fields=view.fields, text=None if view.fields else view.text,
    )  # fmt: skip


def _basis(job: Job) -> str:
    return codec.digest(basis_of(job.settings).decode()).hex()


def _ledger(txn: Transaction, job: Job) -> Ledger:
    """With a baseline begun, if the settings call for one. The caller saves it."""
    ledger = load_ledger(txn, job)
    if ledger.basis != (basis := _basis(job)):
        ledger.basis, ledger.since, ledger.surveyed = basis, job.cycle, 0
    return ledger


def _case(txn: Transaction, job: Job, record: Record, since: int) -> Case:
    entry = record.entry
    key = url_key(job, entry.url)
    standing, cached = _standing(txn, key), txn.get("cache", key)
    if standing.counted and standing.counted < since:
        standing = Standing(removed=standing.removed)
    if standing.held and standing.held.cycle < since:
        standing = replace(standing, held=None)
    old = standing.held
    if cached and not old and not standing.blank and (last := codec.decode(cached, Entry)).cycle >= since:
        old = View.of(Record(last, read_content(txn, key)))
    by_hand = not (job.mapped or job.settings.following.depth) and entry.outcome != "skipped"
    return Case(
        record=record, standing=standing, old=old, rules=Rules.of(job.settings.profile, entry.url),
        baseline=job.cycle == since, known=cached is not None, listed=by_hand,
    )  # fmt: skip


def _standing(txn: Transaction, key: bytes) -> Standing:
    stored = txn.get("watched", key)
    return codec.decode(codec.decompress(stored), Standing) if stored else Standing()


def _save_standing(txn: Transaction, key: bytes, standing: Standing) -> None:
    if standing == Standing():
        txn.delete("watched", key)
    else:
        txn.put("watched", key, codec.compress(codec.encode(standing)))


def _raise(txn: Transaction, job: Job, url: str, change: Change, now: float, *, quiet: bool = False) -> Change:
    if change.alerts and change.kind == "changed":
        change = replace(change, kind="alert")
    change = add_change(txn, job, replace(change, url=without_password(url), cycle=job.cycle, at=now))
    if not quiet:
        data = {"change": change.id, "cycle": change.cycle, "title": change.title, "old": change.old, "new": change.new}
        summary = "; ".join(change.alerts) or change.summary
        notice = Notice(kind=change.kind, url=change.url, summary=summary, detail=as_text(change.diff), data=data)
        outbox.post(txn, job, notice, now)
    return change
