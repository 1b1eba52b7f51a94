"""Small pages to extract from, and a reader for what comes out."""

from typing import Any

from markdown_it import MarkdownIt
from turbohtml import Document, parse

from crawler.extract import extract
from crawler.model.page import Content, Frame, Snapshot
from crawler.model.profile import Profile

URL = "https://orchard.example/notes/today"
PROSE = (
    "<p>The orchard was planted on a slope, so that cold air drains away from the blossom in spring. "
    "Most of its trees are now older than the people who prune them.</p>"
    "<p>Picking starts in the lowest row and works uphill, since the fruit there ripens first. "
    "A good year fills the barn twice over, and the press runs until December.</p>"
)
MENU = "<ul class=menu>" + "".join(f"<li><a href=/part/{n}>Department {n}</a>" for n in range(12)) + "</ul>"


def read(html: str | bytes, frames: dict[str, Frame] | None = None, **settings: Any) -> Content:
    content = extract(Snapshot(url=URL, body=html, frames=frames or {}), Profile(**settings))
    assert isinstance(content, Content), content
    return content


def whole(html: str | bytes, frames: dict[str, Frame] | None = None) -> str:
    return read(html, frames, content="all").markdown


def read_back(markdown: str) -> Document:
    return parse(MarkdownIt("commonmark", {"maxNesting": 200}).enable(["table", "strikethrough"]).render(markdown))


def news_page(article: str) -> str:
    """An article amid enough furniture that the model has to choose."""
    teasers = "".join(f"<li><a href=/story/{n}>Another story that you may like, number {n}</a>" for n in range(5))
    return (
        f"<title>Apple harvest</title><header class=site-header>{MENU}</header><main>"
        f"<article class=post><h1>Apple harvest</h1><div class=entry-content>{PROSE}{article}{PROSE.upper()}</div>"
        "<div class=share-buttons><a href=/share>Share on Facebook</a></div></article>"
        f"<aside class=related><h2>Related stories</h2><ul>{teasers}</ul></aside></main>"
        "<footer><p>© 2020 Orchard News. All rights reserved.</p></footer>"
    )
