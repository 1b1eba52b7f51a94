"""Compares text with a labelled page: which blocks its label holds, and the two benchmarks' scores."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import mean

WORD = re.compile(r"\w+")
RUN = 4
ADDRESS = r"\((?:\\.|\([^()\n]*\)|[^()\\\n])*\)"
MARKUP = re.compile(
    rf"!\[(?:\\.|[^\]\\])*\]{ADDRESS}|(?<=\]){ADDRESS}|</?(?:br|sup|sub)>|^[ >]*```.*$|^[ >]*\d+\. ", re.MULTILINE
)


def block_labels(texts: Sequence[str], label: str) -> list[float]:
    """For each block, the share of its words that stand in the label among the same neighbours."""
    wanted = WORD.findall(label.lower())
    runs, joined = set(_runs(wanted)), f" {' '.join(wanted)} "
    lines = {" ".join(WORD.findall(line)) for line in label.lower().splitlines()}
    blocks = [WORD.findall(text.lower()) for text in texts]
    covered = [False] * sum(map(len, blocks))
    for start, run in enumerate(_runs([word for words in blocks for word in words])):
        if run in runs:
            covered[start : start + RUN] = [True] * RUN
    shares: list[float] = []
    copies = defaultdict(list)
    start = 0
    for number, words in enumerate(blocks):
        line = " ".join(words)
        if words:
            shares.append(1.0 if line in lines else sum(covered[start : start + len(words)]) / len(words))
            copies[line].append(number)
        else:
            shares.append(shares[-1] if shares else 0.0)
        start += len(words)
    # Of blocks that read the same, as a heading and its menu entry do, those among labelled text were meant.
    around = [sum(shares[max(number - 2, 0) : number + 3]) for number in range(len(shares))]
    for line, numbers in copies.items():
        if len(numbers) > 1 and any(shares[number] for number in numbers):
            numbers.sort(key=lambda number: -around[number])
            for number in numbers[max(joined.count(f" {line} "), 1) :]:
                shares[number] = 0.0
    return shares


def plain_text(markdown: str) -> str:
    return html.unescape(re.sub(r"\\(\W|_)", r"\1", MARKUP.sub(" ", markdown)))


def word_f1(pairs: Sequence[tuple[str, str]]) -> float:
    """WCXB's measure, for pairs of text and label: the mean F1 of their bags of words."""
    bags = [[Counter(WORD.findall(text.lower())) for text in pair] for pair in pairs]
    return mean(2 * (got & label).total() / (got.total() + label.total()) if got or label else 1 for got, label in bags)


def shingle_f1(pairs: Sequence[tuple[str, str]]) -> float:
    """The article benchmark's measure: the F1 of mean precision and mean recall, on runs of four words."""
    bags = [[Counter(_runs(WORD.findall(text))) for text in pair] for pair in pairs]
    precision = mean((got & label).total() / got.total() for got, label in bags if got)
    recall = mean((got & label).total() / label.total() for got, label in bags if label)
    return 2 * precision * recall / (precision + recall)


def _runs(words: list[str]) -> list[tuple[str, ...]]:
    return list(zip(*(words[offset:] for offset in range(RUN)), strict=False))
