"""Describing the change from one view to the next."""

from typing import Any

import orjson

from crawler.model.watch import Change
from crawler.watch.alerts import fired
from crawler.watch.diffs import clipped, diff, marked
from crawler.watch.rules import Rules
from crawler.watch.text import TextPair
from crawler.watch.values import less_columns, same, shown, turnover
from crawler.watch.views import View

LONGEST_SUMMARY = 200
LARGEST_VALUE = 8192  # bytes of JSON. A larger one is in the versions

_Edits = list[tuple[str, str, str]]


def text_change(url: str, old: View, new: View, pair: TextPair, rules: Rules) -> Change:
    hunks, left_out = diff(pair.edits)
    others = len(pair.edits) - 1
    summary = clipped(marked(hunks[0].pieces), LONGEST_SUMMARY) if hunks else "The text has changed"
    summary += f" (and {others:,} more {'place' if others == 1 else 'places'})" * (others > 0)
    lines = {
        "added": {"text": "\n".join(gained for _, _, gained in pair.edits if gained)},
        "removed": {"text": "\n".join(lost for _, lost, _ in pair.edits if lost)},
    }
    alerts = list(fired(rules.watch.alerts, url, old, new, lines))
    return Change(kind="changed", summary=summary, alerts=alerts, diff=hunks, left_out=left_out)


def fields_change(url: str, old: View, new: View, rules: Rules) -> Change | None:
    rows: dict[str, dict[str, Any]] = {"added": {}, "removed": {}}
    edits: _Edits = []
    told: dict[str, str] = {}
    for name, value in new.fields.items():
        was, columns = old.fields.get(name), rules.ignored_columns(name)
        is_list = all(side is None or isinstance(side, list) for side in (was, value))
        if is_list:
            rows["added"][name] = rows["removed"][name] = []
        if name in rules.watch.ignore_fields or same(less_columns(was, columns), less_columns(value, columns)):
            continue
        if not is_list:
            told[name] = f"{clipped(shown(was), 60)} → {clipped(shown(value), 60)}"
            edits += _edits(name, was, value)
            continue
        added, removed, edited = turnover(was or [], value or [], columns)
        rows["added"][name], rows["removed"][name] = added, removed
        counts = {"added": added, "removed": removed, "changed": edited}
        if said := ", ".join(f"{len(found):,} {word}" for word, found in counts.items() if found):
            told[name] = said
        edits += [(name, "", shown(row)) for row in added] + [(name, shown(row), "") for row in removed]
        edits += [(name, shown(before), shown(after)) for before, after in edited]
    if not told:
        return None
    hunks, left_out = diff(edits)
    small = [name for name in told if len(orjson.dumps([old.fields.get(name), new.fields[name]])) <= LARGEST_VALUE]
    return Change(
        kind="changed",
        summary=clipped("; ".join(f"{name}: {said}" for name, said in told.items()), LONGEST_SUMMARY),
        alerts=list(fired(rules.watch.alerts, url, old, new, rows)),
        old={name: old.fields.get(name) for name in small},
        new={name: new.fields[name] for name in small},
        diff=hunks,
        left_out=left_out,
    )


def _edits(name: str, old: Any, new: Any) -> _Edits:
    if isinstance(old, str) and isinstance(new, str) and "\n" in old + new and (edits := TextPair(old, new).edits):
        return [(name, lost, gained) for _, lost, gained in edits]
    return [(name, "" if old is None else shown(old), "" if new is None else shown(new))]
