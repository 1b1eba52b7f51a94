"""Comparing the values of fields, and lists of rows."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable
from typing import Any, NamedTuple

import orjson

from crawler.model.fields import Price
from crawler.watch.noise import gist

Row = dict[str, Any]


def identity(value: Any) -> Hashable:
    """Equal for two values that say the same. The order of a list says nothing."""
    if isinstance(value, str):
        return gist(value)
    if price := Price.from_json(value):
        return price
    if isinstance(value, list):
        return "list", frozenset(Counter(map(identity, value)).items())
    if isinstance(value, dict):
        return "table", frozenset((key, identity(item)) for key, item in value.items())
    return isinstance(value, bool), value


def same(old: Any, new: Any) -> bool:
    return bool(old == new or identity(old) == identity(new))


def shown(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return "nothing"
    if price := Price.from_json(value):
        return str(price)
    if isinstance(value, list):
        return "; ".join(map(shown, value))
    if isinstance(value, dict):
        return ", ".join(f"{key}: {shown(item)}" for key, item in value.items() if item is not None)
    return orjson.dumps(value).decode()


def is_row(value: Any) -> bool:
    return isinstance(value, dict) and not Price.from_json(value)


def less_columns(value: Any, columns: Collection[str]) -> Any:
    if not (columns and isinstance(value, list)):
        return value
    return [{key: cell for key, cell in row.items() if key not in columns} if is_row(row) else row for row in value]


class Turnover(NamedTuple):
    added: list[Any]
    removed: list[Any]
    edited: list[tuple[Row, Row]]


def turnover(old: list[Any], new: list[Any], ignored: Collection[str] = ()) -> Turnover:
    """A row whose price has moved is the same row, and not a new one."""
    before, after = (list(map(identity, less_columns(rows, ignored))) for rows in (old, new))
    removed, added = _unmatched(old, before, Counter(after)), _unmatched(new, after, Counter(before))
    pairs = partners(removed, added, naming_columns(old, new, ignored))
    taken = set(pairs.values())
    return Turnover(
        [row for at, row in enumerate(added) if at not in pairs],
        [row for at, row in enumerate(removed) if at not in taken],
        [(removed[was], added[at]) for at, was in pairs.items()],
    )


def naming_columns(old: list[Any], new: list[Any], ignored: Collection[str] = ()) -> list[str]:
    """What tells one row from another: its first link and its first words, where no two rows share them."""
    if not (old and new and all(map(is_row, [*old, *new]))):
        return []
    links, words = [], []
    for column in new[0]:
        sides = [[row[column] for row in rows if row.get(column) is not None] for rows in (old, new)]
        cells = sides[0] + sides[1]
        if column in ignored or not cells or not all(isinstance(cell, str) for cell in cells):
            continue
        if all(len(set(side)) == len(side) for side in sides):
            if all(cell.startswith(("http://", "https://")) for cell in cells):
                links.append(column)
            elif all(any(map(str.isalpha, cell)) for cell in cells):
                words.append(column)
    return links[:1] + words[:1]


def partners(old: list[Row], new: list[Row], columns: list[str]) -> dict[int, int]:
    """For each place in `new`, the place in `old` of the row that shares a name with it."""
    pairs: dict[int, int] = {}
    for column in columns:
        taken = set(pairs.values())
        free: defaultdict[Hashable, list[int]] = defaultdict(list)
        for was, row in enumerate(old):
            if was not in taken and row.get(column) is not None:
                free[identity(row[column])].append(was)
        for at, row in enumerate(new):
            if at not in pairs and (found := free.get(identity(row.get(column)))):
                pairs[at] = found.pop()
    return pairs


def _unmatched(rows: list[Any], identities: list[Hashable], others: Counter[Hashable]) -> list[Any]:
    found = []
    for row, key in zip(rows, identities, strict=True):
        others[key] -= 1
        if others[key] < 0:
            found.append(row)
    return found
