import pytest

from crawler.extract.assembly import Assembly
from crawler.model.page import Frame, Snapshot
from tests.extract.sample_pages import PROSE, URL, read, whole

NONE = "data-crawler-look=none"


def shadow(markup: str) -> str:
    return f"<template shadowrootmode=open>{markup}</template>"


def test_slots_are_filled_once_and_in_reading_order() -> None:
    inner = f"<x-b>{shadow('<p>2</p><slot></slot>')}<slot name=a></slot></x-b>"
    root = shadow(f"<p>1</p>{inner}<slot></slot><slot name=z><p>5</p></slot>")
    assert whole(f"<x-a>{root}<p>4</p><p slot=a>3</p><p slot=unused>9</p></x-a>").split() == list("12345")


def test_frames_stand_in_their_places_with_their_own_addresses() -> None:
    frames = {
        "a": Frame("https://other.example/in/", "<a href=x>2</a><iframe data-crawler-frame=b></iframe>"),
        "b": Frame("about:srcdoc", "<p>3</p><img data-src=p.png><iframe data-crawler-frame=a></iframe>"),
    }
    assert whole("<p>1</p><iframe data-crawler-frame=a></iframe><p>4</p>", frames).split() == [
        *("1", "[2](https://other.example/in/x)", "3", "![](https://other.example/in/p.png)", "4")
    ]


def test_an_advert_frame_is_in_the_assembled_tree_but_not_in_the_text() -> None:
    page = "<p>Text</p><script>go()</script><iframe class=ad data-crawler-frame=a></iframe>"
    frames = {"a": Frame("https://other.example/", "<p id=offer>Buy</p>")}
    assert whole(page, frames) == "Text"
    assert len(Assembly(Snapshot(url=URL, body=page, frames=frames)).document.select("#offer, script")) == 2


@pytest.mark.parametrize(
    "part",
    [
        "<details><summary>More</summary><p>quince</p></details>",
        f"<div role=tabpanel {NONE}>quince</div>",
        f"<button aria-controls=x>Open</button><p>Or not.</p><div id=x {NONE}>quince</div>",
        f"<div class=accordion-body {NONE}>quince</div>",
        "<div class=cmp-container>quince</div>",
        "<section id=cookie-notice><h2>Cookie notices</h2><p>quince</p></section>",
        "<div data-crawler-look=invisible><p data-crawler-look=visible>quince</p></div>",
    ],
)
def test_what_a_reader_can_reach_stays(part: str) -> None:
    assert "quince" in whole(PROSE + part)


@pytest.mark.parametrize(
    "part",
    [
        f"<p {NONE}>quince</p>",
        f"<div {NONE}>{'<p>quince and more quince</p>' * 200}</div>",
        "<p style='display:none'>quince</p>",
        "<p data-crawler-look=clipped>quince</p>",
        "<div class=cookie-banner>quince</div>",
        f"<div role=dialog>{'We use cookies and quince. ' * 99}<button>Accept</button></div>",
        "<noscript>quince</noscript>",
    ],
)
def test_what_no_reader_meets_goes(part: str) -> None:
    assert "quince" not in whole(f"<h1>Notes</h1>{PROSE}{part}")


def test_a_page_hidden_as_a_whole_is_read() -> None:
    assert "cold air" in read(f"<main><div style='display:none'><h1>Notes</h1>{PROSE}</div></main>").markdown


def test_streamed_parts_take_the_place_of_their_spinners() -> None:
    page = "<p>1</p><!--$?--><template id=B:0></template><p>Wait</p><!--/$--><p>3</p><div hidden id=S:0><p>2</p></div>"
    assert whole(page.encode()).split() == list("123")


def test_an_empty_application_gives_its_version_for_readers_without_scripts() -> None:
    assert "cold air" in whole(f"<div id=app></div><noscript>{PROSE * 2}</noscript>")
