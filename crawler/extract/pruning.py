"""Removes the blocks that were not chosen, and the pictures and rules that went with them."""

import re
from collections.abc import Sequence
from itertools import accumulate

from turbohtml import Element

from crawler.extract.blocks import Box, Outline
from crawler.extract.looks import name_of

FIGURE_NAME = re.compile("caption|figure|image|photo|media")
FURNITURE = frozenset({"nav", "aside", "footer", "form", "button"})
MAX_CAPTION_BLOCKS = 3


def prune(outline: Outline, kept: Sequence[bool]) -> None:
    kept_to = [0, *accumulate(kept)]

    def any_kept(start: int, end: int) -> bool:
        return kept_to[min(end, len(kept))] > kept_to[max(start, 0)]

    staying = {box for box in outline.boxes if any_kept(box.start, box.end)}
    # For each box whose pictures may stay, the stretch of text that they belong to.
    reach: dict[Box | None, tuple[int, int]] = {}
    for box in outline.boxes:
        if box in staying:
            reach[box] = box.start, box.end
        elif box.parent in reach and box.tag not in FURNITURE and (box.start == box.end or _is_figure(box, outline)):
            reach[box] = reach[box.parent]
    rules = {box for box in reach if box and box.tag == "hr" and 0 < box.start < len(kept)}
    staying |= {rule for rule in rules if kept[rule.start - 1] and kept[rule.start]}
    for box, nodes, place in outline.pictures:
        start, end = reach.get(box, (place, place))
        # A caption and a credit may stand between a picture and the text. Before all text they may be a site's header.
        ahead = 1 + MAX_CAPTION_BLOCKS if kept_to[place] or box.start == place else 1
        if any_kept(max(start, place - 2), min(end, place + ahead)):
            holder: Box | None = box
            while holder and holder not in staying:
                staying.add(holder)
                holder = holder.parent
        else:
            for node in nodes:
                node.extract()
    for box in outline.boxes:
        if box not in staying and box.parent in staying:
            box.element.extract()
    for block, keep in zip(outline.blocks, kept, strict=True):
        if not keep and block.box in staying:
            for node in block.nodes:
                node.extract()


def _is_figure(box: Box, outline: Outline) -> bool:
    """Whether the text of this box is only a caption, without which its picture can stay."""
    if box.end - box.start > MAX_CAPTION_BLOCKS:
        return False
    if any(block.is_link for block in outline.blocks[box.start : box.end]):
        return False
    return box.tag == "figure" or bool(FIGURE_NAME.search(name_of(box.element))) or _wraps_figure(box)


def _wraps_figure(box: Box) -> bool:
    return any(isinstance(child, Element) and child.tag == "figure" for child in box.element)
