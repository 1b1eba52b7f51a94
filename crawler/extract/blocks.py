"""Cuts a page into blocks, the paragraphs that are kept or dropped as one, and the boxes that hold them."""

from dataclasses import dataclass, field

from turbohtml import Element, Node, Text

from crawler.extract.looks import BLOCK_TAGS, holders_of

WHOLE = frozenset({"pre", "table"})
MENUS = frozenset({"ul", "nav"})
MIN_MENU_LINKS = 4
MAX_MENU_ENTRY = 32
MAX_MENU_DEPTH = 3


@dataclass(slots=True, eq=False)
class Box:
    """An element around blocks: those of the page from `start` up to `end`."""

    element: Element
    tag: str
    parent: "Box | None"
    start: int
    end: int = 0
    lists: int = 0  # how many of it and the boxes around it could be menus


@dataclass(slots=True, eq=False)
class Block:
    box: Box
    nodes: list[Node]  # a run of text between the box's other blocks. Empty if the block is all of its box
    text: str
    linked: int  # characters inside links
    links: int

    @property
    def is_link(self) -> bool:
        return self.linked * 2 > len(self.text)


@dataclass(slots=True)
class Outline:
    boxes: list[Box] = field(default_factory=list)  # parents before their children
    blocks: list[Block] = field(default_factory=list)
    # Those with no text beside them, each with the number of blocks before it.
    pictures: list[tuple[Box, list[Node], int]] = field(default_factory=list)


def outline_of(body: Element) -> Outline:
    outline = Outline()
    holders = holders_of(body.iter_elements(BLOCK_TAGS))
    pictured = holders_of(pictures := body.select("img"))
    pictured.update(pictures)
    linking = holders_of(links := body.select("a[href]"))
    linking.update(links)

    def add(box: Box, nodes: list[Node], in_link: bool) -> None:
        parts = nodes or [box.element]
        if box.tag == "table":
            text = " ".join(" ".join(box.element.strings).split())
        else:
            text = " ".join("".join([part.text for part in parts]).split())
        if text:
            found = [link for part in parts if part in linking for link in part.iter_elements("a", True)]
            linked = len(text) if in_link else sum([len(" ".join(link.text.split())) for link in found])
            outline.blocks.append(Block(box, nodes, text, min(linked, len(text)), len(found) + in_link))
        elif not pictured.isdisjoint(parts):
            outline.pictures.append((box, parts, len(outline.blocks)))

    # Each entry is an element to open, a run of inline nodes to add, or None to close the box.
    root = Box(body, "body", None, 0)
    outline.boxes.append(root)
    waiting: list[tuple[Box, Element | list[Node] | None, bool]] = [(root, None, False)]
    waiting += [(root, part, False) for part in reversed(_parts(body, holders))]
    while waiting:
        box, part, in_link = waiting.pop()
        if part is None:
            box.end = len(outline.blocks)
        elif isinstance(part, list):
            add(box, part, in_link)
        else:
            inner = Box(part, part.tag, box, len(outline.blocks))
            outline.boxes.append(inner)
            inner.lists = box.lists + (listing := inner.tag in MENUS)
            if listing and inner.lists <= MAX_MENU_DEPTH and part in linking and (menu := _menu(inner)):
                outline.blocks.append(menu)
                inner.end = len(outline.blocks)
            elif part in holders and inner.tag not in WHOLE:
                in_link = in_link or (inner.tag == "a" and part in linking)
                waiting.append((inner, None, False))
                waiting += [(inner, child, in_link) for child in reversed(_parts(part, holders))]
            else:
                add(inner, [], in_link)
                inner.end = len(outline.blocks)
    return outline


def _menu(box: Box) -> Block | None:
    """A list of short links as one block. Such links are most of a page's lines, and need only one verdict."""
    links = list(box.element.iter_elements("a"))
    if len(links) < MIN_MENU_LINKS:
        return None
    linked = len(" ".join(" ".join([link.text for link in links]).split()))
    text = " ".join(" ".join(box.element.strings).split())
    if not text or linked < len(text) * 0.85 or (box.tag != "nav" and len(text) > MAX_MENU_ENTRY * len(links)):
        return None
    return Block(box, [], text, min(linked, len(text)), len(links))


def _parts(element: Element, holders: set[Node]) -> list[Element | list[Node]]:
    parts: list[Element | list[Node]] = []
    run: list[Node] = []
    for child in element:
        if isinstance(child, Element):
            if child.tag in BLOCK_TAGS or child in holders:
                if run:
                    parts.append(run)
                    run = []
                parts.append(child)
            else:
                run.append(child)
        elif isinstance(child, Text) and (run or not child.data.isspace()):
            run.append(child)
    return [*parts, run] if run else parts
