"""The view of a record: the part of it that is watched. And how much of a new view to believe."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from crawler.model.fields import Price
from crawler.model.record import Record
from crawler.watch.rules import Rules
from crawler.watch.values import is_row, naming_columns, partners


class View(Struct, frozen=True, kw_only=True, omit_defaults=True):
    cycle: int
    at: float
    title: str = ""
    text: str = ""  # only where there are no fields
    fields: dict[str, Any] = {}
    partial: bool = False  # the page was unsettled or cut

    @classmethod
    def of(cls, record: Record) -> "View":
        entry, content, masked = record.entry, record.content, record.content.masked
        text, fields = content.markdown, content.fields
        if masked:
            text = text if masked.markdown is None else masked.markdown
            fields = fields | {name: less for name, (read, less) in masked.fields.items() if fields.get(name) == read}
        return cls(
            cycle=entry.cycle, at=entry.fetched_at, title=content.title, text="" if fields else text, fields=fields,
            partial=entry.unsettled or content.cut,
        )  # fmt: skip


def is_empty(view: View, rules: Rules) -> bool:
    """Whether it has fields that must be there, and nothing but the answers that any other page would give."""
    needed = {name: value for name, value in view.fields.items() if name not in rules.optional}
    return None in needed.values() and all(
        value is None or (name in rules.probes and not value) for name, value in needed.items()
    )


def believed(old: View, new: View, rules: Rules) -> tuple[View, list[str]]:
    """`new` with the last good value for each field that it lacks, and the names of those that it should have had."""
    lost = [
        name
        for name, value in old.fields.items()
        if value is not None and new.fields.get(name) is None and name not in rules.optional
    ]
    doubtful = new.partial or bool(lost)
    fields = dict(new.fields)
    for name, was in old.fields.items():
        value = fields.get(name)
        if name in lost or (value is None and doubtful):
            fields[name] = was
        elif isinstance(value, list) and isinstance(was, list):
            shorter = new.partial and len(value) < len(was)
            fields[name] = was if shorter else _with_lost_cells(name, was, value, rules)
        elif (price := Price.from_json(value)) and not price.currency and (known := Price.from_json(was)):
            fields[name] = Price(price.amount, known.currency).to_json()
    return replace(new, fields=fields), [name for name in lost if name not in rules.watch.ignore_fields]


def _with_lost_cells(name: str, old: list[Any], new: list[Any], rules: Rules) -> list[Any]:
    if not any(is_row(row) and None in row.values() for row in new):
        return new
    rows = list(new)
    for at, was in partners(old, new, naming_columns(old, new)).items():
        lost = [key for key, cell in new[at].items() if cell is None and f"{name}.{key}" not in rules.optional]
        rows[at] = new[at] | {key: old[was].get(key) for key in lost}
    return rows
