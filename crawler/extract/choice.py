"""Decides which blocks of a page are its main content, from the model's chances, and removes the others."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate

from turbohtml import Element

from crawler.extract.blocks import Block, Box, outline_of
from crawler.extract.features import Page
from crawler.extract.looks import FRAMED, HEADINGS
from crawler.extract.model import Model, trained_model
from crawler.extract.pruning import prune
from crawler.model.page import Content

# Past this many blocks a page is a book or a table of data, and unlike any that the model has learnt from.
MAX_BLOCKS = 20_000
# Where the model is sure of a page's text, it is a little too sure of the lines around that. So a threshold
# above DOUBTFUL is raised, by CAUTION times its lead, as far as LIKELY.
DOUBTFUL, CAUTION, LIKELY = 0.25, 0.6, 0.65
CORE_SHARE = 0.85
BESIDE = frozenset({"nav", "aside", "footer", "form", "header", "figure"})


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
    _keep_running_text(page, kept, core)
    _keep_whole_lists(page, kept)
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


def _keep_running_text(page: Page, kept: list[bool], core: Box) -> None:
    """Keep the core's listings and tables, and its paragraphs unless their author set them apart in some way."""
    aside: dict[Box | None, bool] = {core: False}
    named = dict(aside)
    for box in page.boxes:
        if box.parent in aside:
            aside[box] = aside[box.parent] or box.tag in BESIDE
            named[box] = named[box.parent] or (bool(box.element.attr("class")) and FRAMED not in box.element.attrs)
    for n in range(core.start, core.end):
        block = page.blocks[n]
        box = block.box
        if kept[n] or aside.get(box, True):
            continue
        if box.tag == "pre":
            kept[n] = True
        elif box.tag == "table":
            kept[n] = any(kept[max(n - 2, 0) : n + 3]) and not _is_link(block)
        elif box.tag == "p":
            kept[n] = not named[box] and not _is_link(block)


def _is_link(block: Block) -> bool:
    return block.linked * 2 > len(block.text)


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


def _keep_headings(page: Page, kept: list[bool], core: Box) -> None:
    for n in reversed(range(core.start, core.end - 1)):
        if kept[n + 1] and page.blocks[n].box.tag in HEADINGS:
            kept[n] = True
    # The model may drop a headline that stands apart from its text, but only if the record's title repeats it.
    headline = page.blocks[page.headline]
    if headline.box.tag == "h1" and page.headline < core.end and not headline.linked:
        kept[page.headline] |= not page.title_words.issuperset(page.words[page.headline])
