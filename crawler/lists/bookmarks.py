"""The links of an HTML file, which is what browsers export their bookmarks as."""

from collections.abc import Iterator

from turbohtml import TokenType, tokenize

from crawler.lists.values import Entry


def read_bookmarks(html: str) -> Iterator[Entry]:
    # Tokens and not a tree: exports leave most tags unclosed, and only tokens know their line.
    for token in tokenize(html):
        if token.type == TokenType.START_TAG and token.tag == "a" and (href := token.attr("href")):
            yield Entry(token.line, href)
