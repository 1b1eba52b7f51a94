"""Diffs for people: word by word, and of bounded size."""

import re
from collections.abc import Iterable

from crawler.model.watch import Hunk, Piece
from crawler.watch.aligning import gaps

MOST_HUNKS = 40
MOST_CHARACTERS = 12_000

_LONGEST_PIECE = 600
_MOST_PIECES = 60
_CONTEXT = 60
_MOST_COMPARED = 100_000  # characters of one hunk. No more than a fraction of them could be shown
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"(?:https?://[^\s()]+|[^\W{_UNSPACED}]+(?:(?<=\d)[.,]\d+)*|\S)\s*|\s+")


def diff(edits: list[tuple[str, str, str]]) -> tuple[list[Hunk], int]:
    """A hunk for each (where, old, new), and the number for which there was no room."""
    hunks: list[Hunk] = []
    room = MOST_CHARACTERS
    for where, old, new in edits[:MOST_HUNKS]:
        if room <= 0:
            break
        pieces: list[Piece] = []
        for piece in _pieces(old, new):
            if room <= 0 or len(pieces) == _MOST_PIECES:
                pieces.append(("=", " …"))
                break
            pieces.append(piece)
            room -= len(piece[1])
        hunks.append(Hunk(clipped(where, 80), pieces))
    return hunks, len(edits) - len(hunks)


def clipped(text: str, length: int) -> str:
    """As one line."""
    line = " ".join(text[: 4 * length].split())
    return line if len(line) <= length and len(text) <= 4 * length else line[: length - 1] + "…"


def marked(pieces: Iterable[Piece]) -> str:
    """In plain text, with the marks of wdiff."""
    return "".join({"=": "{}", "-": "[-{}-]", "+": "{{+{}+}}"}[sign].format(text) for sign, text in pieces)


def as_text(hunks: Iterable[Hunk]) -> str:
    return "\n".join((f"@ {hunk.where}\n" if hunk.where else "") + marked(hunk.pieces) for hunk in hunks)


def _pieces(old: str, new: str) -> Iterable[Piece]:
    old, new = _from_first_difference(old, new)
    before, after = _WORD.findall(old[:_MOST_COMPARED]), _WORD.findall(new[:_MOST_COMPARED])
    done = 0
    for a, b in _joined(gaps([word.strip() for word in before], [word.strip() for word in after])):
        if kept := "".join(after[done : b.start]):
            yield "=", _shortened(kept, head=_CONTEXT if done else 0, tail=_CONTEXT)
        lost, gained = "".join(before[a.start : a.stop]), "".join(after[b.start : b.stop])
        if lost.strip():
            yield "-", _shortened(lost.rstrip(), head=_LONGEST_PIECE, tail=0)
        if gained.strip():
            yield "+", _shortened(gained.rstrip(), head=_LONGEST_PIECE, tail=0)
        if space := (gained or lost)[len((gained or lost).rstrip()) :]:
            yield "=", space[-1]
        done = b.stop
    if kept := "".join(after[done:]):
        yield "=", _shortened(kept, head=_CONTEXT, tail=0)


def _from_first_difference(old: str, new: str) -> tuple[str, str]:
    """So that a change deep in one huge line is among the characters that are compared."""
    step, start = _MOST_COMPARED // 4, 0
    while start + 2 * step < len(old) and old[start : start + 2 * step] == new[start : start + 2 * step]:
        start += step
    return old[start:], new[start:]


def _joined(found: Iterable[tuple[range, range]]) -> list[tuple[range, range]]:
    """A rewritten sentence shares a word here and there by chance, and reads better in one piece."""
    joined: list[tuple[range, range]] = []
    for a, b in found:
        if joined and a.start - joined[-1][0].stop <= 1 and len(a) + len(b) + sum(map(len, joined[-1])) > 4:
            first, second = joined.pop()
            a, b = range(first.start, a.stop), range(second.start, b.stop)
        joined.append((a, b))
    return joined


def _shortened(text: str, *, head: int, tail: int) -> str:
    return text if len(text) <= head + tail + 1 else f"{text[:head]}…{text[len(text) - tail :]}"
