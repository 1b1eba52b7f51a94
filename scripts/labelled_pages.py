"""Labelled pages for training and scoring extraction, loaded once in the browser and cached as snapshots."""

import gzip
import hashlib
import json
import lzma
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import CDPSession, Error, Page, sync_playwright

MARKS = Path(__file__).parent.parent / "crawler" / "browser" / "marks.js"
# Saved pages name real hosts. The policy keeps the browser from asking any of them for anything.
OFFLINE = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
FLAGS = ["--blink-settings=imagesEnabled=false", "--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"]
ADDRESS = "http://127.0.0.1/saved"


@dataclass(frozen=True)
class LabelledPage:
    collection: str
    url: str
    kind: str
    text: str  # the labelled main content
    html: str

    def file_in(self, cache: Path) -> Path:
        return cache / f"{hashlib.sha256(self.html.encode()).hexdigest()[:24]}.html.gz"

    def rendered(self, cache: Path) -> str:
        return gzip.decompress(self.file_in(cache).read_bytes()).decode()


def read_pages(files: list[Path]) -> Iterator[LabelledPage]:
    for file in files:
        with lzma.open(file, "rt", encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                yield LabelledPage(row["set"], row["url"], row["type"], row["text"], row["html"])


@contextmanager
def offline_tab() -> Iterator[tuple[Page, CDPSession]]:
    """A tab that can resolve no host."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium-headless-shell"), args=FLAGS)
        tab = browser.new_page(viewport={"width": 1280, "height": 900})
        yield tab, tab.context.new_cdp_session(tab)


def marked_html(session: CDPSession) -> str:
    session.send("Runtime.evaluate", {"expression": f"{MARKS.read_text()}\nmarkPage([document])"})
    root = session.send("DOM.getDocument", {"depth": 0})["root"]["nodeId"]
    return str(session.send("DOM.getOuterHTML", {"nodeId": root, "includeShadowDOM": True})["outerHTML"])


def render(pages: Iterable[LabelledPage], cache: Path) -> None:
    """Put a marked snapshot of each page into `cache`, unless it is there."""
    cache.mkdir(parents=True, exist_ok=True)
    body = [""]
    with offline_tab() as (tab, session):
        kind = "text/html; charset=utf-8"
        tab.route(ADDRESS, lambda route: route.fulfill(body=body[0], content_type=kind, headers=OFFLINE))
        for page in pages:
            if page.file_in(cache).exists():
                continue
            body[0] = page.html
            try:
                tab.goto(ADDRESS, wait_until="domcontentloaded")
            except Error as error:
                print(f"{page.url}: {error.message}", file=sys.stderr)
                continue
            page.file_in(cache).write_bytes(gzip.compress(marked_html(session).encode(errors="replace"), 1))
