"""Pointing the links between a job's pages at each other's files."""

import posixpath
import re
from collections.abc import Callable, Iterable
from urllib.parse import quote

from ada_url import URL
from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll

from crawler.export.names import file_name
from crawler.model.record import Entry
from crawler.store.spelling import normal

# The parser tells prose from code blocks. It keeps no positions within a line, so links are found by `_INLINE`.
_BLOCKS = MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").disable(["inline", "text_join"])
_LINE_END = re.compile(r"(?<=\n)|(?<=\r)(?!\n)")
_INLINE = re.compile(
    r"""
    \\. | (?P<ticks>`++) (?: (?: [^`]++ | (?!(?P=ticks)(?!`)) `++ )*+ (?P=ticks) )?
    | < (?P<autolink> https?://[^\s<>]++ ) >
    | (?P<opening> !?\[ )
    | (?P<closing> \] )
      (?: \( (?P<target> <[^<>\n]*+> | (?: \\. | [^\s()] | \( (?: \\. | [^\s()] )*+ \) )++ ) (?=[\s)]) )?
    """,
    re.VERBOSE | re.DOTALL,
)
_MARKUP = re.compile(r"[\\`*_\[\]<>&|]")


def link_text(text: str) -> str:
    """`text` on one line, with nothing left in it that Markdown acts on."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def link_target(path: str) -> str:
    return quote(path, safe="/+=,@")


class Pages:
    """The good pages of a job, by every URL that leads to one."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        listed: dict[str, str] = {}
        redirected: dict[str, str] = {}
        self._spelled: dict[str, str] = {}
        for entry in entries:
            listed[_normal(entry.url)] = entry.url
            if entry.final_url and entry.final_url != entry.url and URL.can_parse(entry.final_url):
                redirected[_normal(entry.final_url)] = entry.url
        self._urls = redirected | listed
        # Links are followed under one of a page's spellings, and the others must lead to its file too.
        for known, url in sorted(self._urls.items()):
            if "#" not in known:
                self._spelled.setdefault(normal(known), url)

    def with_relative_links(self, markdown: str, url: str) -> str:
        """The Markdown of the page at `url`, with its links to the others as paths from its own file."""
        here = "/" + posixpath.dirname(file_name(url))
        known: dict[str, str | None] = {}

        def path_to(target: str) -> str | None:
            if target not in known:
                known[target] = self._path(target, here)
            return known[target]

        lines = _LINE_END.split(markdown)
        spans = {tuple(token.map) for token in _BLOCKS.parse(markdown) if token.type == "inline" and token.map}
        for start, end in spans:
            if "://" in (prose := "".join(lines[start:end])):
                lines[start:end] = [_relink(prose, path_to), *[""] * (end - start - 1)]
        return "".join(lines)

    def _path(self, target: str, here: str) -> str | None:
        if not (target.lower().startswith(("http:", "https:")) and URL.can_parse(target)):
            return None
        whole = _normal(target)
        page, mark, fragment = whole.partition("#")
        # A page listed with a fragment, such as an app's `#/route`, is a page of its own.
        if (url := self._urls.get(whole) or self._urls.get(page) or self._spelled.get(normal(page))) is None:
            return None
        path = link_target(posixpath.relpath("/" + file_name(url), here))
        return path + mark + quote(fragment, safe="%/:?=+,;@!$'*")


def _normal(url: str) -> str:
    href = URL(url).href
    return url if href == url else href  # one string in memory where they are the same


def _relink(prose: str, path_to: Callable[[str], str | None]) -> str:
    openings: list[str] = []

    def replacement(match: re.Match[str]) -> str:
        if match["opening"]:
            openings.append(match["opening"])
        elif match["closing"]:
            is_link = bool(openings) and openings.pop() == "["
            if is_link and match["target"] and (path := path_to(unescapeAll(match["target"].strip("<>")))):
                return f"]({path}"
        elif match["autolink"] and not openings and (path := path_to(match["autolink"])):
            return f"[{link_text(match['autolink'])}]({path})"
        return match[0]

    return _INLINE.sub(replacement, prose)
