"""What one record means for the watch on its URL."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from crawler.model.record import Entry, Record
from crawler.model.url import without_password
from crawler.model.watch import Change
from crawler.watch.changes import LONGEST_SUMMARY, fields_change, text_change
from crawler.watch.diffs import clipped
from crawler.watch.rules import Rules
from crawler.watch.text import TextPair
from crawler.watch.views import View, believed, is_empty

GONE_STATUSES = (404, 410)
_STUB = 200  # characters: an apology, or an application's empty frame

# "bad" is any trouble, "unread" is that which leaves nothing to compare, and the last two are kinds of that.
Trouble = Literal["bad", "unread", "gone", "stub"]
_UNREAD: tuple[Trouble, ...] = ("bad", "unread")


class Standing(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What the cache does not say of a URL. With a page in good order it is all defaults, and is not stored."""

    streaks: dict[Trouble, int] = {}  # cycles in a row
    counted: int = 0  # the last cycle in them, which a retry must not count again
    told: tuple[Trouble, ...] = ()
    removed: bool = False
    joined: bool = False  # its site has gained it, which is told once it has been read
    held: View | None = None  # what is believed, where the cache has something else
    blank: bool = False  # nothing is believed yet, though the cache has something


class Verdict(Struct, frozen=True):
    standing: Standing
    change: Change | None = None
    view: View | None = None  # if it begins a version


class Case(Struct, frozen=True, kw_only=True):
    record: Record
    standing: Standing
    old: View | None  # None if there is nothing to compare with
    rules: Rules
    baseline: bool
    known: bool  # it has had a good record
    listed: bool  # by a person, who would want to hear that it has never worked


def judge(case: Case) -> Verdict:
    entry, old, rules = case.record.entry, case.old, case.rules
    if entry.outcome != "ok":
        gone: tuple[Trouble, ...] = ("gone",) if entry.status in GONE_STATUSES else ()
        return _troubled(case, case.standing, (*_UNREAD, *gone), entry.error or str(entry.cause))
    new = View.of(case.record)
    holding = replace(case.standing, held=old, blank=old is None)
    if is_empty(new, rules) and (old is None or believed(old, new, rules)[1]):
        return _troubled(case, holding, _UNREAD, f"no field was found: {_reasons(case.record, list(new.fields))}")
    if old is None or (not old.fields and new.fields):
        return _arrived(case, Verdict(Standing(), None, new))
    if old.fields:
        return _arrived(case, _judge_fields(case, old, new))
    if old.text == new.text or (pair := TextPair(old.text, new.text)).same:
        whole = Standing(held=old if new.partial and not old.partial else None)
        return _arrived(case, Verdict(whole))
    if new.partial and pair.shrank:
        return _troubled(case, holding, _UNREAD, "the page did not load to its end, and a part of its text is missing")
    if old.partial and not new.partial and pair.grew:
        return _arrived(case, Verdict(Standing()))
    if len(new.text) <= _STUB and 4 * len(new.text) < len(old.text):
        waiting = _counted(holding, entry, (*_UNREAD, "stub"))
        if waiting.streaks["stub"] < rules.watch.broken_after:
            return Verdict(waiting)
    return _arrived(case, Verdict(Standing(), text_change(without_password(entry.url), old, new, pair, rules), new))


def _judge_fields(case: Case, old: View, seen: View) -> Verdict:
    new, lost = believed(old, seen, case.rules)
    change = (
        None
        if new.fields == old.fields
        else fields_change(without_password(case.record.entry.url), old, new, case.rules)
    )
    verdict = Verdict(Standing(held=None if new.fields == seen.fields else new), change, new if change else None)
    if not lost:
        return verdict
    standing = replace(case.standing, held=new, removed=False, joined=False)
    if change or case.standing.removed:  # one record raises one thing, so word of the fault waits for a quiet cycle
        return replace(verdict, standing=_counted(standing, case.record.entry, ("bad",)))
    return _troubled(case, standing, ("bad",), _reasons(case.record, lost))


def _arrived(case: Case, verdict: Verdict) -> Verdict:
    """A page that is new, or is back, raises that. Anything that changed while it was away is a part of it."""
    if case.baseline or not (case.standing.removed or case.standing.joined):
        return verdict
    summary = "The page is back" if case.standing.removed else "A new page"
    if verdict.change:
        return replace(
            verdict, change=replace(verdict.change, kind="added", summary=f"{summary}: {verdict.change.summary}")
        )
    title = clipped(case.record.content.title, LONGEST_SUMMARY)
    return replace(verdict, change=Change(kind="added", summary=f"{summary}: {title}" if title else summary))


def _troubled(case: Case, standing: Standing, troubles: tuple[Trouble, ...], reason: str) -> Verdict:
    entry, limit = case.record.entry, case.rules.watch.broken_after
    if not (case.known or case.listed) or standing.removed:
        return Verdict(standing)
    standing = _counted(standing, entry, troubles)
    due = [trouble for trouble in troubles if standing.streaks[trouble] >= limit and trouble not in standing.told]
    if case.baseline or not due:
        return Verdict(standing)
    if "gone" in troubles and case.known:
        if "gone" not in due:  # it is on its way to being removed, which says more than broken does
            return Verdict(standing)
        removal = Change(kind="removed", summary=f"The page is gone: HTTP {entry.status} for {_cycles(limit)}")
        return Verdict(Standing(removed=True, held=standing.held, blank=standing.blank), removal)
    if due == ["gone"]:
        return Verdict(standing)
    summary = f"This watch is broken, after {_cycles(standing.streaks['bad'])} in a row: {reason}"
    told = tuple(trouble for trouble in troubles if trouble != "gone")
    return Verdict(replace(standing, told=told), Change(kind="broken", summary=clipped(summary, 2 * LONGEST_SUMMARY)))


def _counted(standing: Standing, entry: Entry, troubles: tuple[Trouble, ...]) -> Standing:
    step = standing.counted != entry.cycle
    streaks = {trouble: max(standing.streaks.get(trouble, 0) + step, 1) for trouble in troubles}
    return replace(standing, streaks=streaks, counted=entry.cycle)


def _reasons(record: Record, names: list[str]) -> str:
    return "; ".join(f"{name} is missing ({record.content.missing.get(name, 'it was not read')})" for name in names[:5])


def _cycles(count: int) -> str:
    return f"{count:,} {'cycle' if count == 1 else 'cycles'}"
