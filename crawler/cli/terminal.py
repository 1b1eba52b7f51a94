"""Writing to standard output and standard error. What pages and lists say stays text on a terminal."""

import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import orjson

from crawler.model.errors import translating_disk_errors

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: str) -> str:
    return _CONTROLS.sub("\ufffd", text)


def say(message: str) -> None:
    print(harmless(message), file=sys.stderr, flush=True)


def write(pieces: Iterable[bytes]) -> None:
    """Data is UTF-8 in any locale, and exact unless a person is looking at it."""
    on_terminal = sys.stdout.isatty()
    with translating_disk_errors(Path("standard output")):
        for piece in pieces:
            sys.stdout.buffer.write(harmless(piece.decode().replace("\r\n", "\n")).encode() if on_terminal else piece)
        sys.stdout.buffer.flush()


def write_line(text: str) -> None:
    write([harmless(text).encode(errors="backslashreplace") + b"\n"])


def write_json(value: object) -> None:
    write([orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)])


def write_table(rows: Sequence[Sequence[object]]) -> None:
    cells = [[f"{cell:,}" if isinstance(cell, int) else str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    write_line("\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells))


def short_path(path: str | Path) -> str:
    path = Path(path).absolute()
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def counted(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
