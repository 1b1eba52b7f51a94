"""Scores rows of numbers with boosted trees, in plain Python and without walking the trees.

Every leaf of every tree is one bit of a single integer. A test that fails rules out the leaves to its left, and the
first leaf of a tree that is not ruled out is the one a walk would reach (the QuickScorer method). So a row costs one
bisection and one AND for each feature, however many trees there are.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from math import exp
from operator import and_, getitem

from msgspec import Struct

LEAF_UNIT = 1 / 512


class Tree(Struct, frozen=True, array_like=True):
    leaves: list[int]  # log-odds in LEAF_UNITs, from left to right
    # A feature, a threshold, and the range of leaves that a row can reach only if it is not over that threshold.
    tests: list[tuple[int, float, int, int]]


class Forest:
    def __init__(self, trees: Sequence[Tree]) -> None:
        ruled_out: defaultdict[int, defaultdict[float, int]] = defaultdict(lambda: defaultdict(int))
        leaves: list[int] = []
        self._first_leaves = self._least = 0
        for tree in trees:
            self._first_leaves |= 1 << len(leaves)
            for feature, threshold, start, end in tree.tests:
                ruled_out[feature][threshold] |= ((1 << end - start) - 1) << len(leaves) + start
            self._least += (least := min(tree.leaves))
            leaves += [leaf - least for leaf in tree.leaves]
        self._all = (1 << len(leaves)) - 1
        # Plane n has a leaf's bit set if bit n of its value is, so that counting bits adds up the values.
        self._planes = [
            int("".join(["01"[leaf >> bit & 1] for leaf in reversed(leaves)]), 2)
            for bit in range(max(leaves, default=0).bit_length())
        ]
        self._thresholds = [sorted(ruled_out[feature]) for feature in range(max(ruled_out, default=-1) + 1)]
        self._possible: list[list[int]] = []
        for feature, thresholds in enumerate(self._thresholds):
            self._possible.append(possible := [self._all])
            for threshold in thresholds:
                possible.append(possible[-1] & ~ruled_out[feature][threshold])

    def chance(self, row: Sequence[float]) -> float:
        possible: int = reduce(and_, map(getitem, self._possible, map(bisect_left, self._thresholds, row)), self._all)
        # Each tree has a leaf left, so the subtraction borrows within trees only, up to their first such leaf.
        reached = possible ^ (possible & (possible - self._first_leaves))
        total = self._least + sum([(reached & plane).bit_count() << bit for bit, plane in enumerate(self._planes)])
        return 1 / (1 + exp(-total * LEAF_UNIT))
