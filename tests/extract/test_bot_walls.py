import pytest

from crawler.extract import wall
from crawler.model.failure import Cause
from crawler.model.page import Snapshot
from tests.extract.sample_pages import PROSE, URL


@pytest.mark.parametrize(
    "page",
    [
        "<title>Just a moment...</title><p>Enable JavaScript and cookies to continue",
        "<title>shop.example</title><div id=challenge-stage></div>",
        "<title>Attention Required! | Cloudflare</title><h1>Sorry, you have been blocked</h1>",
        "<iframe src='https://geo.captcha-delivery.com/captcha/'></iframe>",
        "<div id=px-captcha></div><p>Press &amp; Hold",
        "<title>Access Denied</title><h1>Access Denied</h1>You don't have permission. Reference&#32;&#35;18.1",
        "<h1>Please verify you are human</h1><div class=h-captcha></div>",
    ],
)
@pytest.mark.parametrize("status", [200, 403])
def test_walls_are_recognised_whatever_the_status(page: str, status: int) -> None:
    for body in (page, page.encode()):
        failure = wall(Snapshot(url=URL, status=status, body=body))
        assert failure is not None
        assert failure.cause is Cause.BOT_WALL


def test_a_header_can_declare_a_wall() -> None:
    assert wall(Snapshot(url=URL, headers={"cf-mitigated": "challenge"}))


@pytest.mark.parametrize(
    "page",
    [
        f"<title>Just a moment...</title><article><p>It says: verify you are human.</p>{PROSE}</article>",
        f"<title>Walls</title>{PROSE * 2}<p>Checking your browser before accessing, it said.",
        "<title>Walls</title><pre>&lt;div id=challenge-form&gt;</pre>",
        "<title>Contact</title><form><input name=a><p>Confirm you are not a robot<div class=g-recaptcha></div></form>",
        "<title>Shop</title><p>Open.<script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js></script>",
        "<title>Access denied</title><p>This folder belongs to another member.",
    ],
)
def test_pages_that_only_mention_or_embed_a_check_pass(page: str) -> None:
    assert wall(Snapshot(url=URL, body=page)) is None
