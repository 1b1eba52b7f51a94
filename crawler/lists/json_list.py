"""URLs in JSON and JSON Lines, the bookmark files of Chrome and Firefox included."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from crawler.lists import limits
from crawler.lists.address import looks_like_url, trimmed
from crawler.lists.columns import Fit, choose_column, fit_of
from crawler.lists.table import read_table
from crawler.lists.values import Entry, Unreadable, shown

# Not orjson: it refuses a whole file for one NaN, or for half an emoji in a bookmark's title.
_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"\s*")
_TOO_DEEP = f"nests more than {limits.NESTING} levels of JSON. Flatten it to an array of URLs."


class _Item(Struct, gc=False):
    """An element of an outermost array, or a line of JSON Lines."""

    line: int | None
    part: str
    value: object


def read_json(text: str, *, as_lines: bool) -> Iterator[Entry]:
    if (as_lines and not text.lstrip().startswith("[")) or _has_a_value_a_line(text):
        lines = enumerate(text.split("\n"), 1)
        return _read_items([_Item(number, "", _parse_line(line)) for number, line in lines if line.strip()])
    documents = list(_parse_documents(text))
    return _read_document(documents[0] if len(documents) == 1 else documents)


def _has_a_value_a_line(text: str) -> bool:
    first, _, rest = text.strip().partition("\n")
    return bool(rest) and not isinstance(_parse_line(first), Entry)


def _parse_line(line: str) -> object:
    try:
        return _DECODER.decode(line.lstrip("\ufeff").rstrip(", "))
    except (ValueError, RecursionError):
        return Entry(None, line.strip(), "is not valid JSON")


def _parse_documents(text: str) -> Iterator[object]:
    """One value, or several in a row as jq prints them."""
    end = 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        try:
            value, end = _DECODER.raw_decode(text, space.end())
        except ValueError as error:
            raise Unreadable(f"is not valid JSON ({error}). Mend it, or export it again.") from None
        except RecursionError:
            raise Unreadable(_TOO_DEEP) from None
        yield value


def _read_document(document: object) -> Iterator[Entry]:
    if isinstance(document, dict) and isinstance(roots := document.get("roots"), dict):
        document = list(roots.values())  # Chrome's folders
    elif isinstance(document, dict) and "children" in document:
        document = [document]  # Firefox's
    elif isinstance(document, dict):
        document = _from_columns(document) or document
    arrays: list[tuple[str, list[object]]] = []
    loose: list[tuple[str, str]] = []
    _open_objects(document, "", 0, arrays, loose)
    items = []
    for key, array in arrays:
        part = key and f"[{shown(key)}]"
        items += [_Item(None, f"{part}[{at}]", value) for at, value in enumerate(array)]
    if items:
        yield from _read_items(items)
        yield from (Entry(None, url, "is outside the array of URLs", f"[{shown(key)}]") for key, url in loose)
        return
    # Either names with a URL each, or one record with its URL among other fields.
    named = [(key, url) for key, url in loose if fit_of(key) >= Fit.LINK]
    repeated = len(named) > 1 or any(fit_of(key) is Fit.URL for key, _ in named)
    yield from (Entry(None, url, part=f"[{shown(key)}]") for key, url in (named if repeated else loose))


def _from_columns(document: dict[str, object]) -> list[dict[str, object]]:
    """The records of a data frame that was saved by column, if `document` is one with a column `url`."""
    if len(document) < 2 or "url" not in map(str.lower, document):
        return []
    columns = [dict(enumerate(value)) if isinstance(value, list) else value for value in document.values()]
    even = [column for column in columns if isinstance(column, dict)]
    if len(even) < len(columns) or any(column.keys() != even[0].keys() for column in even):
        return []
    return [{key: column[row] for key, column in zip(document, even, strict=True)} for row in even[0]]


def _open_objects(
    value: object, key: str, depth: int, arrays: list[tuple[str, list[object]]], loose: list[tuple[str, str]]
) -> None:
    """Gather the outermost arrays that hold URLs, and the URLs that are in no array."""
    if depth > limits.NESTING:
        raise Unreadable(_TOO_DEEP)
    if isinstance(value, list):
        if not depth or any(looks_like_url(text) for _, text in _fields(value, "", depth)):
            arrays.append((key, value))
    elif isinstance(value, dict):
        for name, inner in value.items():
            if "/" in name and looks_like_url(name):
                loose.append(("url", name))
            elif fit_of(name) is not Fit.ASIDE:
                _open_objects(inner, name, depth + 1, arrays, loose)
    elif isinstance(value, str) and looks_like_url(trimmed(value)):
        loose.append((key, value))


def _fields(value: object, name: str, depth: int) -> Iterator[tuple[str, str]]:
    """Every string in a record, under a dotted name. A folder's `children` are records like their parent."""
    if depth > limits.NESTING:
        raise Unreadable(_TOO_DEEP)
    if isinstance(value, str):
        yield name, trimmed(value)
    elif isinstance(value, list):
        for inner in value:
            yield from _fields(inner, name, depth + 1)
    elif isinstance(value, dict):
        for key, inner in value.items():
            inner_name = name if key == "children" else (f"{name}.{key}" if name else key)[:200]
            if isinstance(inner, str):
                yield inner_name, trimmed(inner)
            else:
                yield from _fields(inner, inner_name, depth + 1)


def _read_items(items: list[_Item]) -> Iterator[Entry]:
    if rows := _as_rows(items):
        yield from read_table(rows)
        return
    values = defaultdict(list)
    for item in items:
        if isinstance(item.value, dict):
            for name, text in _fields(item.value, "", 0):
                values[name].append(text)
    place = choose_column(list(values.items()), "field")
    field = None if place is None else list(values)[place]
    for item in items:
        value = item.value
        if isinstance(value, Entry):
            yield Entry(item.line, value.text, value.problem)
            continue
        if isinstance(value, dict) and isinstance(url := value.get(field), str) and url and "children" not in value:
            yield Entry(item.line, url, part=item.part)
            continue
        wanted = field if isinstance(value, dict) else ""
        urls = [text for name, text in _fields(value, "", 0) if name in (wanted, field) and text]
        yield from (Entry(item.line, url, part=item.part) for url in urls)
        if not urls and not (isinstance(value, dict) and "children" in value) and not _is_empty_folder(value):
            problem = f'has nothing in the field "{shown(field)}"' if wanted and field else "is not a URL"
            yield Entry(item.line, json.dumps(value, ensure_ascii=False), problem, item.part)


def _is_empty_folder(value: object) -> bool:
    return isinstance(value, dict) and value.get("type") in ("folder", "text/x-moz-place-container")


def _as_rows(items: list[_Item]) -> list[tuple[int, list[str]]]:
    """Arrays of plain values are a table's rows, unless they are only groups of URLs."""
    rows = []
    for number, item in enumerate(items, 1):
        if not isinstance(item.value, list) or any(isinstance(cell, dict | list) for cell in item.value):
            return []
        rows.append((item.line or number, ["" if cell is None else str(cell) for cell in item.value]))
    return [] if all(looks_like_url(cell) for _, cells in rows for cell in cells) else rows
