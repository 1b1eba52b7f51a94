"""Counts the listings, tables and headings of installed manuals that survive extraction, and what a page costs.

Usage: python scripts/manual_survival.py [--content docs] [--pages 60] [--verbose] FOLDER...
"""

import argparse
import random
import re
import time
from collections import Counter
from pathlib import Path

from labelled_pages import marked_html, offline_tab
from markdown_it import MarkdownIt

from crawler.extract import extract
from crawler.model.page import Content, Snapshot
from crawler.model.profile import Profile

# What the browser shows outside the page's own menus. A table counts if it has a head or two rows and two columns.
WANTED = """() => {
  for (const copy of document.querySelectorAll("pre button")) copy.remove();
  const menus = "nav, [role=navigation], [role=dialog], .navheader, .navfooter, " +
    ".sphinxsidebar, #quickview, #column2, .navigation";
  const shown = (selector) =>
    [...document.querySelectorAll(selector)].filter((one) => one.checkVisibility() && !one.closest(menus));
  const grid = (table) => table.rows.length > 1 && [...table.rows].some((row) => row.cells.length > 1);
  return {
    listings: shown("pre").map((pre) => pre.innerText).filter((text) => /[^\\s\\d]/.test(text)),
    tables: shown("table:not(:has(table))").filter(grid).map((table) => table.innerText),
    headings: shown("h1, h2, h3, h4, h5, h6").map((heading) => heading.innerText),
  };
}"""


def found_in(markdown: str) -> dict[str, list[str]]:
    """The text of each listing, table and heading, as a CommonMark parser reads it back."""
    found: dict[str, list[str]] = {"listings": [], "tables": [], "headings": []}
    inside = None
    for token in MarkdownIt("commonmark", {"maxNesting": 100}).enable("table").parse(markdown):
        if token.type == "fence":
            found["listings"].append(token.content)
        elif token.type in ("table_open", "heading_open"):
            inside = found["tables" if token.tag == "table" else "headings"]
            inside.append("")
        elif token.type in ("table_close", "heading_close"):
            inside = None
        elif inside is not None:
            inside[-1] += "".join(part.content for part in token.children or [] if part.type in ("text", "code_inline"))
    return found


def survives(kind: str, text: str, found: list[str]) -> bool:
    if kind == "listings":
        return _lines(text) in map(_lines, found)
    wanted = Counter(re.findall(r"\w", text))
    return any(wanted <= Counter(other) for other in found) if wanted else True


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.replace("\xa0", " ").strip("\n").rstrip().split("\n")]


def measure(folder: Path, profile: Profile, count: int, verbose: bool) -> None:
    files = sorted(file for file in folder.rglob("*.html") if file.is_file())
    random.Random(0).shuffle(files)
    files = files[:count]
    wanted, kept, seconds = Counter[str](), Counter[str](), 0.0
    with offline_tab() as (tab, session):
        for file in files:
            tab.goto(file.resolve().as_uri())
            snapshot = Snapshot(url=f"http://localhost/{file.name}", body=marked_html(session))
            parts = tab.evaluate(WANTED)  # after the snapshot, as it changes the page
            began = time.process_time()
            content = extract(snapshot, profile)
            seconds += time.process_time() - began
            found = found_in(content.markdown if isinstance(content, Content) else "")
            for kind, texts in parts.items():
                lost = [text for text in texts if not survives(kind, text, found[kind])]
                wanted[kind] += len(texts)
                kept[kind] += len(texts) - len(lost)
                if verbose and lost:
                    print(f"  {file}: {len(lost)} {kind}, such as {lost[0][:70]!r}")
    counts = ", ".join(f"{kept[kind]}/{wanted[kind]} {kind}" for kind in wanted)
    print(f"{folder}: {len(files)} pages, {counts}, {seconds / len(files) * 1000:.1f} ms a page", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--content", choices=["main", "docs", "all"], default="main")
    parser.add_argument("--pages", type=int, default=60)
    parser.add_argument("--verbose", action="store_true")
    arguments = parser.parse_args()
    for manual in arguments.folders:
        measure(manual, Profile(content=arguments.content), arguments.pages, arguments.verbose)
