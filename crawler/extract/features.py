"""Describes each block in numbers, for the model. Only markup and text are used, so a plain fetch scores alike."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate

from crawler.extract.blocks import Box, Outline
from crawler.extract.looks import HEADINGS
from crawler.extract.metadata import kinds_of
from crawler.model.page import Content

Row = list[float]
Weights = Mapping[str, float]

TAGS = ("p", "li", "dd", "dt", "blockquote", "pre", "table", "figcaption", "summary", *HEADINGS, "ul", "nav")
TAG_NUMBERS = {tag: number for number, tag in enumerate(TAGS, 1)}
LANDMARKS = ("main", "article", "nav", "aside", "footer", "header", "form", "li", "figure", "blockquote")
LANDMARK_BITS = {tag: 1 << bit for bit, tag in enumerate(LANDMARKS)}
LANDMARK_BITS |= {"navigation": 4, "complementary": 8, "contentinfo": 16, "banner": 32}
NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}")
TEXT_WORD = re.compile(r"[^\W\d_]+|[©$€£@|»→]")
DIGITS = re.compile(r"\d")
SENTENCE_ENDS = tuple('.!?。！？”"’)')
PROSE_LENGTH = 80
SAMPLE_WORDS = 12
PAGE_KINDS = ("Article", "News", "Product", "Discussion|QAPage", "ItemList|Collection")
# The parts of a first row that a second one repeats: the block and its place, its lineage, and the kind of page.
OWN, LINEAGE, KIND = slice(27), slice(53, 61), slice(-len(PAGE_KINDS), None)


@lru_cache(maxsize=4096)
def _name_words(tag: str, name: str) -> tuple[str, ...]:
    return (f"<{tag}>", *dict.fromkeys(word.lower() for word in NAME_WORD.findall(name)))


def box_words(box: Box) -> tuple[str, ...]:
    """The tag of a box, and the words in the names that its author gave it."""
    if box.parent is None:
        return ()
    attr = box.element.attr
    name = f"{attr('id') or ''} {attr('role') or ''} {attr('itemprop') or ''} {attr('class') or ''}"
    return _name_words(box.tag, name[:160])


def text_words(text: str) -> list[str]:
    return TEXT_WORD.findall(text[:90].lower())[:SAMPLE_WORDS]


class Page:
    """What is known of a page's blocks before any scoring. Sums over a box are differences of running totals."""

    def __init__(self, outline: Outline, about: Content) -> None:
        self.outline = outline
        self.blocks = blocks = outline.blocks
        self.boxes = [box for box in outline.boxes if box.end > box.start]
        self.names = {box: box_words(box) for box in self.boxes}
        self.words = [text_words(block.text) for block in blocks]
        self.sizes = [len(block.text) for block in blocks]
        self.size_to = [0, *accumulate(self.sizes)]
        self.title_words = set(TEXT_WORD.findall(about.title[:300].lower()))
        self._summary_words = set(TEXT_WORD.findall((about.description or "")[:500].lower()))
        kinds = " ".join(kinds_of(about.json_ld))
        self._kind = [bool(re.search(kind, kinds)) for kind in PAGE_KINDS]
        # The nearest box above that holds more, which passes over wrappers.
        self.above: dict[Box, Box] = {}
        for box in self.boxes:
            parent = box.parent or box
            same = parent.end - parent.start == box.end - box.start
            self.above[box] = self.above.get(parent, parent) if same else parent
        self.groups = [
            block.box if block.nodes and _count(block.box) > 1 else self.above[block.box] for block in blocks
        ]
        # Blocks at the same path of tags and classes play the same part, as the posts of a thread do.
        paths: dict[tuple[int, str, str], int] = {}
        path_of: dict[Box | None, int] = {None: -1}
        for box in self.boxes:
            first_class = DIGITS.sub("", (box.element.attr("class") or "").partition(" ")[0])
            path_of[box] = paths.setdefault((path_of[box.parent], box.tag, first_class), len(paths))
        self.paths = [path_of[block.box] for block in blocks]
        self.box_paths = path_of
        self.headline = self._headline()

    def rows(self, name_weights: Weights, word_weights: Weights) -> list[Row]:
        """One row for each block, from the block, its neighbours, the boxes around it and the page."""
        blocks, sizes, size_to = self.blocks, self.sizes, self.size_to
        prose = [
            size - b.linked if size - b.linked >= PROSE_LENGTH else 0 for b, size in zip(blocks, sizes, strict=True)
        ]
        prose_to = [0, *accumulate(prose)]
        linked_to = [0, *accumulate(block.linked for block in blocks)]
        wording = [[word_weights.get(word, 0.0) for word in words] or [0.0] for words in self.words]
        mean_wording = [sum(weights) / len(weights) for weights in wording]
        wording_to = [0.0, *accumulate(mean_wording)]
        total, all_prose, count = size_to[-1], prose_to[-1] + 1, len(blocks)
        headline = self.headline
        alike = Counter(self.box_paths.values())

        def stretch(start: int, end: int) -> Row:
            size = size_to[end] - size_to[start] + 1
            return [
                (prose_to[end] - prose_to[start]) / all_prose,
                (linked_to[end] - linked_to[start]) / size,
                size / (end - start + 1),
                (wording_to[end] - wording_to[start]) / (end - start + 1),
            ]

        stretches: dict[Box, Row] = {}
        for box in {*self.groups, *self.above.values()}:
            holds_headline = box.start <= headline < box.end
            stretches[box] = [*stretch(box.start, box.end), _count(box), holds_headline, alike[self.box_paths[box]]]
        lineage = self._lineage(name_weights, prose_to, headline)
        path_count, path_size = Counter(self.paths), Counter[int]()
        for path, size in zip(self.paths, sizes, strict=True):
            path_size[path] += size
        copies, seen = Counter(block.text for block in blocks), set()
        landmarks = {box.tag for box in self.boxes}
        whole = [total, all_prose / total, linked_to[-1] / total, "main" in landmarks, max(path_size.values()) / total]
        whole += self._kind
        pictures = Counter(place for _, _, place in self.outline.pictures)
        pictures_to = [0, *accumulate(pictures.get(n, 0) for n in range(count + 1))]
        rows, heading = [], 0
        for n, block in enumerate(blocks):
            text, size, group, path = block.text, sizes[n], self.groups[n], self.paths[n]
            before, after = max(n - 1, 0), min(n + 1, count - 1)
            words = self.words[n]
            rows.append(
                [
                    *(size, block.linked / size, block.links, TAG_NUMBERS.get(block.box.tag, 0)),
                    *(text.endswith(SENTENCE_ENDS), text.endswith(("...", "…", "…]")), text.isupper()),
                    *(len(DIGITS.findall(text, 0, 60)) / min(size, 60), copies[text], text in seen),
                    len(self.title_words.intersection(words)) / (len(words) + 1),
                    len(self._summary_words.intersection(words)) / (len(words) + 1),
                    pictures.get(n, 0),
                    (pictures_to[group.end] - pictures_to[group.start]) / (group.end - group.start),
                    text.count(", ", 0, 400) + text.count(". ", 0, 400),
                    *(mean_wording[n], min(wording[n]), mean_wording[heading], n - heading),
                    *(size_to[n] / total, prose_to[n] / all_prose, n - headline),
                    *(sizes[before], sizes[after], path_count[path], path_size[path] / total),
                    path_size[path] / path_count[path],
                    *stretch(max(n - 4, 0), n),
                    *stretch(n + 1, min(n + 5, count)),
                    *stretches[group],
                    *stretches[outer := self.above[group]],
                    *stretches[self.above[outer]][:2],
                    *lineage[block.box],
                    *whole,
                ]
            )
            seen.add(text)
            if block.box.tag in HEADINGS:
                heading = n
        return rows

    def _headline(self) -> int:
        """The number of the heading that is most like the page's title."""
        headings = [n for n, block in enumerate(self.blocks) if block.box.tag in ("h1", "h2")]

        def likeness(n: int) -> float:
            return len(self.title_words.intersection(self.words[n])) + 3 * (self.blocks[n].box.tag == "h1")

        return max(headings, key=likeness, default=0)

    def _lineage(self, weights: Weights, prose_to: Sequence[int], headline: int) -> dict[Box | None, Row]:
        """What the names and tags of a box and of those above it say."""
        lineage: dict[Box | None, Row] = {None: [0.0] * 10}
        all_prose = prose_to[-1] + 1
        opinions: dict[tuple[str, ...], tuple[float, float, float]] = {}
        for box in self.boxes:
            if (names := self.names[box]) not in opinions:
                found = [weights[word] for word in names if word in weights] or [0.0]
                opinions[names] = sum(found) / len(found), min(found), max(found)
            mean, least, most = opinions[names]
            _, near, worst, best, branch_worst, branch_sum, depth, off_trunk, off_headline, bits, *_ = lineage[
                box.parent
            ]
            # The trunk is the chain of boxes that hold most of the prose. A bad name on it means little.
            on_trunk = prose_to[box.end] - prose_to[box.start] > all_prose * 0.6
            marks = int(bits) | LANDMARK_BITS.get(box.tag, 0) | LANDMARK_BITS.get(box.element.attr("role") or "", 0)
            lineage[box] = [
                *(mean, near * 0.6 + mean, min(worst, least), max(best, most)),
                *((0.0, 0.0) if on_trunk else (min(branch_worst, least), branch_sum + mean)),
                *(depth + 1, 0 if on_trunk else off_trunk + 1),
                0 if box.start <= headline < box.end else off_headline + 1,
                marks,
                *_landmark_flags(marks),
            ]
        return lineage

    def rows_in_context(self, rows: list[Row], chances: Sequence[float]) -> list[Row]:
        """The rows again, each with what a first scoring made of the blocks around it and like it."""
        size_to, count = self.size_to, len(chances)
        kept_to = [0.0, *accumulate(chance * size for chance, size in zip(chances, self.sizes, strict=True))]
        chance_to = [0.0, *accumulate(chances)]
        all_kept = kept_to[-1] + 1

        def density(start: int, end: int) -> float:
            return (kept_to[end] - kept_to[start]) / (size_to[end] - size_to[start] + 1)

        shares = {
            box: (
                density(box.start, box.end),
                (kept_to[box.end] - kept_to[box.start]) / all_kept,
                (chance_to[box.end] - chance_to[box.start]) / _count(box),
            )
            for box in {*self.groups, *self.above.values()}
        }
        # The core is the smallest box with most of what was kept. Its children are the page's sections.
        core = [box for box in shares if shares[box][1] > 0.7] or self.boxes[:1]
        heart = min(core, key=_count)
        section: dict[Box | None, float] = {None: 0.0}
        for box in self.boxes:
            on_trunk = box.start <= heart.start and heart.end <= box.end
            section[box] = (
                -1 if on_trunk else density(box.start, box.end) if section[box.parent] < 0 else section[box.parent]
            )
        path_sum, path_count = dict.fromkeys(self.paths, 0.0), Counter(self.paths)
        for path, chance in zip(self.paths, chances, strict=True):
            path_sum[path] += chance
        padded = [0.0, 0.0, *chances, 0.0, 0.0]
        whole = (all_kept, all_kept / size_to[-1], max(chances), shares.get(heart, (0.0,))[0])
        return [
            [
                *padded[n : n + 5],
                *(density(max(n - 3, 0), n), density(n + 1, min(n + 4, count))),
                *(density(max(n - 12, 0), n), density(n + 1, min(n + 13, count))),
                *(kept_to[n] / all_kept, 1 - kept_to[n + 1] / all_kept, path_sum[path] / path_count[path]),
                *shares[group],
                *shares[outer := self.above[group]],
                *shares[self.above[outer]],
                *(heart.start <= n < heart.end, section[block.box]),
                *whole,
                *row[OWN],
                *row[LINEAGE],
                *row[KIND],
            ]
            for n, (block, row, group, path) in enumerate(zip(self.blocks, rows, self.groups, self.paths, strict=True))
        ]


def _count(box: Box) -> int:
    return box.end - box.start


@lru_cache(maxsize=1 << len(LANDMARKS))
def _landmark_flags(marks: int) -> tuple[int, ...]:
    return tuple(marks >> bit & 1 for bit in range(len(LANDMARKS)))
