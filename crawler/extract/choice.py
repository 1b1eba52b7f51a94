"""Decides which blocks of a page are its main content, from the model's chances, and removes the others."""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum
from itertools import accumulate

from turbohtml import Element

from crawler.extract.blocks import Box, outline_of
from crawler.extract.features import SENTENCE_ENDS, Page
from crawler.extract.looks import HEADINGS
from crawler.extract.model import Model, trained_model
from crawler.extract.pruning import prune
from crawler.model.page import Content

# Past this many blocks a page is a book or a table of data, and unlike any that the model has learnt from.
MAX_BLOCKS = 20_000
# Where the model is sure of a page's text, it is a little too sure of the lines around that. So a threshold
# above DOUBTFUL is raised, by CAUTION times its lead, as far as LIKELY.
DOUBTFUL, CAUTION, LIKELY = 0.25, 0.6, 0.65
CORE_SHARE = 0.85
MIN_CARDS = 4
PRICE = re.compile(r"[$€£¥₹] ?\d|\d ?[$€£円]|\b(USD|EUR|GBP|CHF) ?\d")
MAX_PRICE = 40  # characters
MAX_PRICE_DISTANCE = 6  # blocks after the headline
DECLARED = ("main", "article")
FEW_BLOCKS = 25
HOPELESS = 0.02


class Apart(IntEnum):
    """How far the markup sets a block apart from the running text around it."""

    NOT = 0
    NAMED = 1
    BESIDE = 2
    OUTSIDE = 3


APART_TAGS = {
    "figure": Apart.NAMED,
    **dict.fromkeys(("aside", "form", "header"), Apart.BESIDE),
    **dict.fromkeys(("nav", "footer"), Apart.OUTSIDE),
}


def keep_main_content(body: Element, about: Content, model: Model | None = None) -> bool:
    """Prune `body` to its main content. False if the page is not one to judge, and was left alone."""
    outline = outline_of(body)
    if not 1 < len(outline.blocks) <= MAX_BLOCKS:
        return False
    page = Page(outline, about)
    kept = choose(page, (model or trained_model()).chances(page))
    prune(outline, kept)
    return True


def choose(page: Page, chances: Sequence[float]) -> list[bool]:
    """The model judges blocks one by one, and for words. The rules after it keep a document in one piece."""
    least = _threshold(page.sizes, chances)
    least = min(least + max(least - DOUBTFUL, 0) * CAUTION, LIKELY, max(chances))
    kept = [chance >= least for chance in chances]
    core = _core(page, kept)
    _keep_running_text(page, kept, core, chances)
    _keep_whole_lists(page, kept)
    _keep_peers(page, kept, core)
    _keep_prices(page, kept, core)
    _keep_headings(page, kept, core)
    return kept


def _threshold(sizes: Sequence[int], chances: Sequence[float]) -> float:
    """The least chance worth keeping: the one that gives the best F1 if the chances are true."""
    expected = sum(size * chance for size, chance in zip(sizes, chances, strict=True))
    best, least, right, kept = 0.0, 0.0, 0.0, 0
    for chance, size in sorted(zip(chances, sizes, strict=True), reverse=True):
        right += chance * size
        kept += size
        if (score := right / (kept + expected)) > best:
            best, least = score, chance
    return least


def _core(page: Page, kept: Sequence[bool]) -> Box:
    """The smallest box of several blocks that holds nearly all of what is kept."""
    kept_to = [0, *accumulate(size * keep for size, keep in zip(page.sizes, kept, strict=True))]
    least = kept_to[-1] * CORE_SHARE
    holding = [box for box in page.boxes if kept_to[box.end] - kept_to[box.start] >= least and box.end - box.start > 1]
    return holding[-1] if holding else page.boxes[0]


def _keep_running_text(page: Page, kept: list[bool], core: Box, chances: Sequence[float]) -> None:
    """Keep the listings, tables and paragraphs of the core's region, unless their author set them apart."""
    trunk = [box for box in page.boxes if box.start <= core.start and core.end <= box.end]
    small_page = len(page.blocks) <= FEW_BLOCKS
    declared = (box for box in trunk if box.tag in DECLARED or box.element.attr("role") == "main")
    region = next(declared, trunk[0] if small_page else core)
    apart: dict[Box | None, Apart] = dict.fromkeys(trunk[trunk.index(region) :], Apart.NOT)
    for box in page.boxes:
        if box.parent in apart and box not in apart:
            own = APART_TAGS.get(box.tag, Apart.NAMED if box.element.attr("class") else Apart.NOT)
            apart[box] = max(apart[box.parent], own)
    # On a short page a stray line costs a reader next to nothing, and the model has little to go by.
    short = region.end - region.start <= FEW_BLOCKS
    for n in range(region.start, region.end):
        if kept[n]:
            continue
        block = page.blocks[n]
        tag, how = block.box.tag, apart.get(block.box, Apart.OUTSIDE)
        if tag == "pre":
            kept[n] = how < Apart.OUTSIDE
        elif block.is_link:
            kept[n] = short and tag == "p" and how is Apart.NOT
        elif tag == "table":
            kept[n] = how < Apart.BESIDE and (short or any(kept[max(n - 2, 0) : n + 3]))
        elif tag == "p" and how is Apart.NOT:
            kept[n] = True
        elif short and chances[n] > HOPELESS and n != page.headline:
            kept[n] = how is Apart.NOT or (how < Apart.OUTSIDE and block.text.endswith(SENTENCE_ENDS))


def _keep_whole_lists(page: Page, kept: list[bool]) -> None:
    """A list that lost a few of its items would look whole, and a numbered one would be counted anew."""
    items = defaultdict(list)
    for box in page.boxes:
        if box.tag in ("li", "dt", "dd"):
            items[box.parent].append(box.start)
    for firsts in items.values():
        if sum(kept[n] for n in firsts) * 2 >= len(firsts):
            for n in firsts:
                kept[n] = True


def _keep_peers(page: Page, kept: list[bool], core: Box) -> None:
    """In a run of cards or posts, a part that stays in most of them stays in all."""
    peers = defaultdict(list)
    for n in range(core.start, core.end):
        peers[page.paths[n]].append(n)
    for numbers in peers.values():
        repeated = len({page.blocks[n].box.parent for n in numbers}) >= MIN_CARDS
        if repeated and sum(kept[n] for n in numbers) * 2 >= len(numbers):
            for n in numbers:
                kept[n] = True


def _keep_prices(page: Page, kept: list[bool], core: Box) -> None:
    """A price is too short to count for much in a score, and is what a shop's page is watched for."""
    near = [
        n
        for n in range(min(core.start, page.headline), core.end)
        if page.sizes[n] <= MAX_PRICE and PRICE.search(page.blocks[n].text)
        if any(kept[max(n - 2, 0) : n + 3]) or 0 < n - page.headline <= MAX_PRICE_DISTANCE
    ]
    for n in near:
        kept[n] = True


def _keep_headings(page: Page, kept: list[bool], core: Box) -> None:
    for n in reversed(range(core.start, core.end - 1)):
        if kept[n + 1] and page.blocks[n].box.tag in HEADINGS:
            kept[n] = True
    # The model may drop a headline that stands apart from its text, if the title repeats it and this is no manual.
    headline = page.blocks[page.headline]
    if headline.box.tag == "h1" and page.headline < core.end and not headline.linked:
        technical = any(block.box.tag == "pre" for block in page.blocks[core.start : core.end])
        repeated = page.title_words.issuperset(page.words[page.headline])
        kept[page.headline] |= technical or not repeated or len(page.blocks) <= FEW_BLOCKS
