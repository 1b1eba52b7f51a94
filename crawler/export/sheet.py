"""Records as CSV that a spreadsheet opens as it should."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from crawler.model.fields import Price
from crawler.model.record import Entry, Record

Column = tuple[str, str]  # a value's name, such as before.price, and the part of it if it is a price

CELL_UNITS = 32_767  # of UTF-16. Excel spills a longer cell over the rows below
_CUT_MARK = "… [cut]"
_PRICE = ("amount", "currency")
_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f]*+[=+\-@＝＋－＠]")
_NEGATIVE_NUMBER = re.compile(r"-[0-9]+(?:\.[0-9]+)?")
_BLANK = Record(Entry(url="", cycle=0, outcome="ok", fetched_at=0))


def field_columns(records: Iterable[Record]) -> list[Column]:
    """The columns that the records' fields, steps and variables need, in the order first met."""
    parts: dict[str, dict[str, None]] = {}
    for record in records:
        for name, value in _named_values(record.public()).items():
            needed = () if value is None else _PRICE if Price.from_json(value) else ("",)
            parts.setdefault(name, {}).update(dict.fromkeys(needed))
    return [(name, part) for name, needed in parts.items() for part in needed or [""]]


def csv_rows(records: Iterable[Record], columns: list[Column]) -> Iterator[bytes]:
    keys = [key for key in _BLANK.public() if key not in ("fields", "steps", "variables")]
    headings = [f"{name}.{part}" if part else name for name, part in columns]
    yield codecs.BOM_UTF8 + _row([*keys, *headings])  # without the mark, Excel reads UTF-8 as a legacy code page
    for record in records:
        public = record.public()
        public["missing"] = public["missing"] or None
        values = _named_values(public)
        yield _row([*(public[key] for key in keys), *(_part(values.get(name), part) for name, part in columns)])


def _named_values(public: dict[str, Any]) -> dict[str, Any]:
    groups = [("fields", public["fields"]), *public["steps"].items(), ("variables", public["variables"])]
    return {f"{group}.{name}": value for group, values in groups for name, value in (values or {}).items()}


def _part(value: Any, part: str) -> object:
    if Price.from_json(value):
        return value.get(part)
    return None if part else value


def _row(values: list[object]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, values))
    return line.getvalue().encode()


def _cell(value: object) -> str:
    if value is None:
        return ""
    if not isinstance(value, str):
        text = orjson.dumps(value).decode()
    else:
        text = f"'{value}" if _FORMULA.match(value) and not _NEGATIVE_NUMBER.fullmatch(value) else value
    if 2 * len(text) > CELL_UNITS and len(units := text.encode("utf-16-le")) > 2 * CELL_UNITS:
        return units[: 2 * (CELL_UNITS - len(_CUT_MARK))].decode("utf-16-le", errors="ignore") + _CUT_MARK
    return text
