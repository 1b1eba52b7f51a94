"""Comparing two Markdown texts, line by line."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import groupby

from crawler.watch.aligning import gaps
from crawler.watch.noise import gist, squeezed

_MEMBER = re.compile(r" *(?:[-*+] |\|)")  # of a list with no numbers, or of a table
_FENCE = re.compile(r"(?:[ >]|[-*+] |\d+\. )*+(`{3,}+(?!.*`)|~{3,})")
_PLACEHOLDER = 60  # characters: enough for "Loading more comments…"


class Lines:
    def __init__(self, text: str, gist_of: Callable[[str], str]) -> None:
        self.lines = [line for line in text.split("\n") if line.strip()]
        self._gist_of = gist_of

    @cached_property
    def gists(self) -> list[str]:
        return list(map(self._gist_of, self.lines))

    def gist(self, stretch: range) -> str:
        return _joined([self._gist_of(self.lines[at]) for at in stretch])

    @cached_property
    def runs(self) -> list[str | None]:
        """For each line, the marker that it shares with the neighbours that it may swap places with."""
        markers: list[str | None] = []
        fence = ""
        for line, following in zip(self.lines, [*self.lines[1:], ""], strict=False):
            if (found := _FENCE.match(line)) and found[1].startswith(fence):  # a shorter one is a line of the listing
                fence = "" if fence else found[1]
            member = None if fence else _MEMBER.match(line)
            # An item with more lines under it stays put, or those lines could pass to another item unseen.
            markers.append(member[0] if member and _indent(following) <= _indent(line) else None)
        return markers

    def whole(self, *, in_order: bool) -> str:
        runs = groupby(zip(self.runs, self.gists, strict=True), key=lambda pair: pair[0])
        parts = ((marker, [each for _, each in run]) for marker, run in runs)
        return _joined([each for marker, run in parts for each in (run if in_order or not marker else sorted(run))])


class TextPair:
    def __init__(self, old: str, new: str) -> None:
        gist_of = cache(gist)
        self.old, self.new = Lines(old, gist_of), Lines(new, gist_of)

    @cached_property
    def same(self) -> bool:
        # A gist is dear, and as a rule the few lines that differ as written settle the matter.
        if all(self.old.gist(a) == self.new.gist(b) for a, b in gaps(self.old.lines, self.new.lines)):
            return True
        return any(self.old.whole(in_order=way) == self.new.whole(in_order=way) for way in (True, False))

    @cached_property
    def _lost_and_gained(self) -> tuple[int, int]:
        old, new = Counter(self.old.gists), Counter(self.new.gists)
        return sum(map(len, (old - new).elements())), sum(map(len, (new - old).elements()))

    @property
    def shrank(self) -> bool:
        """Whether the new text is a part of the old, with at most a placeholder for the rest."""
        return _is_part(*self._lost_and_gained)

    @property
    def grew(self) -> bool:
        return _is_part(*reversed(self._lost_and_gained))

    @cached_property
    def edits(self) -> list[tuple[str, str, str]]:
        """For each place that differs: the line above it, the old lines and the new."""
        found = [(a, b) for a, b in gaps(self.old.gists, self.new.gists) if self.old.gist(a) != self.new.gist(b)]
        gone = Counter(self.old.gists[i] for a, _ in found for i in a if self.old.runs[i])
        come = Counter(self.new.gists[k] for _, b in found for k in b if self.new.runs[k])
        return list(self._edits(found, gone & come)) or list(self._edits(found, Counter()))

    def _edits(self, found: list[tuple[range, range]], moved: Counter[str]) -> Iterator[tuple[str, str, str]]:
        left, arrived = moved.copy(), moved.copy()
        for a, b in found:
            old, new = _unmoved(self.old, a, left), _unmoved(self.new, b, arrived)
            if old or new:
                yield self.new.lines[b.start - 1] if b.start else "", old, new


def _is_part(lost: int, gained: int) -> bool:
    return gained <= _PLACEHOLDER and lost > 3 * gained


def _unmoved(side: Lines, stretch: range, moved: Counter[str]) -> str:
    kept = []
    for at in stretch:
        if moved[side.gists[at]]:
            moved[side.gists[at]] -= 1
        else:
            kept.append(side.lines[at])
    return "\n".join(kept)


def _joined(gists: list[str]) -> str:
    return squeezed(" ".join(gists))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))
