"""marks.js in a real browser, read through the Markdown that it leads to."""

import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import crawler
from tests.extract.sample_pages import whole

MARKS = (Path(crawler.__file__).parent / "browser" / "marks.js").read_text()
CASES = {
    "display": ("display: none", "a<p class=x>b</p>", "a"),
    "visibility": ("visibility: hidden", "<p class=x>a <b style='visibility: visible'>b</b>", "**b**"),
    "off-screen": ("position: absolute; left: -9999px", "a<p class=x>b</p>", "a"),
    "no-size": ("width: 1px; height: 1px; overflow: hidden", "a<p class=x>b</p>", "a"),
    "no-font": ("", "a<p style='font-size: 0'>b</p>", "a"),
    "floating": ("position: fixed", "<p>The page itself</p><p class=x>Chat</p>", "The page itself"),
    "block": ("display: block", "<span class=x>a</span><span class=x>b</span>", "a\n\nb"),
    "flex": ("display: flex", "<div class=x><span>one</span><span>two</span></div>", "one two"),
    "inline": ("display: inline", "<div>a <div class=x>b</div> c</div>", "a b c"),
    "code": ("white-space: pre; font-family: monospace", "<div class=x>a\n  b</div>", "```\na\n  b\n```"),
    "shadowing": ("display: none", "<form>a<input name=firstElementChild><p class=x>b</p></form>", "a"),
}


@pytest.fixture(scope="module")
def marked() -> Iterator[Callable[[str], str]]:
    with sync_playwright() as playwright:
        path = shutil.which("chromium-headless-shell")
        if not path and not Path(playwright.chromium.executable_path).exists():
            pytest.skip("no browser is installed")
        tab = playwright.chromium.launch(executable_path=path).new_page()

        def mark(html: str) -> str:
            tab.set_content(html)
            tab.evaluate(f"() => {{ {MARKS}; markPage([document]) }}")
            return tab.content()

        yield mark


@pytest.mark.parametrize(("style", "html", "markdown"), CASES.values(), ids=CASES)
def test_styles_decide_what_is_read(marked: Callable[[str], str], style: str, html: str, markdown: str) -> None:
    assert whole(marked(f"<style>.x {{ {style} }}</style>{html}")) == markdown
