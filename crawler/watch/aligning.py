"""Where two sequences differ, in time that grows little faster than their length.

difflib alone is quadratic or worse, and this runs inside the chunk transaction. So items that occur once on each side
pin the two together, as in patience diff, and difflib sees only the small gaps between them.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

_SMALL_GAP = 2500  # the product of its two lengths
_DEEPEST = 4


def gaps(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[range, range]]:
    """The stretches of `old` that have given way to stretches of `new`, in order. Either may be empty."""
    return _gaps(old, new, range(len(old)), range(len(new)), _DEEPEST)


def _gaps(old: Sequence[str], new: Sequence[str], a: range, b: range, depth: int) -> Iterator[tuple[range, range]]:
    most = min(len(a), len(b))
    head = next((n for n in range(most) if old[a[n]] != new[b[n]]), most)
    tail = next((n for n in range(most - head) if old[a[~n]] != new[b[~n]]), most - head)
    a, b = a[head : len(a) - tail], b[head : len(b) - tail]
    if not (a and b):
        if a or b:
            yield a, b
    elif len(a) * len(b) <= _SMALL_GAP:
        matcher = SequenceMatcher(None, old[a.start : a.stop], new[b.start : b.stop], autojunk=False)
        yield from ((a[i:j], b[k:m]) for tag, i, j, k, m in matcher.get_opcodes() if tag != "equal")
    elif depth and (pins := _pins(old, new, a, b)):
        i, k = a.start, b.start
        for j, m in [*pins, (a.stop, b.stop)]:
            if i < j or k < m:
                yield from _gaps(old, new, range(i, j), range(k, m), depth - 1)
            i, k = j + 1, m + 1
    else:
        yield a, b


def _pins(old: Sequence[str], new: Sequence[str], a: range, b: range) -> list[tuple[int, int]]:
    """The longest run of items that occur once on each side, and in the same order."""
    in_old, in_new = Counter(old[a.start : a.stop]), Counter(new[b.start : b.stop])
    places = {new[k]: k for k in b if in_new[new[k]] == 1 == in_old[new[k]]}
    ends: list[int] = []  # the lowest place in `new` at which a run of each length ends
    before: dict[int, int | None] = {}
    partner = {places[old[i]]: i for i in a if old[i] in places}
    for k in partner:
        length = bisect_left(ends, k)
        before[k] = ends[length - 1] if length else None
        ends[length : length + 1] = [k]
    run = []
    last = ends[-1] if ends else None
    while last is not None:
        run.append((partner[last], last))
        last = before[last]
    return run[::-1]
