"""URLs that lead elsewhere, to a wall, or to something other than HTML in UTF-8."""

from scripts.loopback import Answer
from tests.browser.awkward.case import LATE, PROSE, Case, article, bare, data, failing, shell

THERE = {"there": article(LATE)}
ARRIVED = {"final_url": "/there$"}
RUSSIAN = "В саду за стеной растёт мушмула, и никто не знает, кто её посадил много лет тому назад."
JAPANESE = "果樹園の壁の向こうに西洋花梨の木があり、誰が植えたのかは誰も知りません。"
FRENCH = "Derrière le mur pousse un néflier, et personne ne sait qui l’a planté là l’été dernier."


def gated(gate, cookie):
    return lambda visit: article(LATE) if cookie in visit.headers.get("cookie", "") else gate


def encoded(text, charset, *, head="", type="text/html"):
    return Case(Answer(bare(f"<p>{text}</p>" + PROSE, head=head).encode(charset), type=type), has=(text,))


REDIRECTS = {
    "replaced-at-once": Case(shell("location.replace('there')"), THERE, record=ARRIVED),
    "moved-after-a-notice": Case(
        shell("setTimeout(()=>location='OTHER/there',3000)", "<p>This page has moved. We will take you there.</p>"),
        THERE,
        record=ARRIVED,
    ),
    "full-page-that-moves": Case(article("", "setTimeout(()=>location='there',300)"), THERE, record=ARRIVED),
    "slow-target": Case(shell("location='there'", PROSE), {"there": Answer(article(LATE), delay=1.5)}, record=ARRIVED),
    "refresh-header": Case(Answer("<p>Moved.</p>", headers={"Refresh": "1; url=there"}), THERE, record=ARRIVED),
    "refresh-chain": Case(
        "<meta http-equiv=refresh content='0;URL=a'>",
        THERE | {"a": "<meta http-equiv=Refresh content=\"0; url='there'\">"},
        record=ARRIVED,
    ),
    "periodic-refresh": Case(article(LATE, head="<meta http-equiv=refresh content=2>")),
    "posted-form": Case(shell("document.forms[0].submit()", "<form method=post action=there></form>"), THERE),
    "cookie-gate": Case(gated(shell("document.cookie='a=1';location.reload()", "One moment"), "a=1")),
    "cookie-gate-with-an-error-status": Case(
        gated(Answer(shell("document.cookie='b=1';setTimeout(()=>location.reload(),1500)", "One moment"), 403), "b=1")
    ),
    "storage-gate": Case(shell("sessionStorage.seen?put(ALL):(sessionStorage.seen=1,location.reload())")),
    "hash-route": Case(shell("fill(location.hash.slice(3))"), {"data": data()}, suffix="#!/data"),
    "default-hash-route": Case(
        shell("onhashchange=()=>fill('data');location.hash='/home'", "Orchard"), {"data": data()}
    ),
    "pushed-state": Case(
        shell("history.pushState(0,'','deep/there');put(ALL+'<p>See <a href=next>the next</a>.')"),
        has=(r"/deep/next\)",),
        record=ARRIVED,
    ),
    "moved-to-nothing": failing(shell("location='gone'"), cause="http-error"),
    "moved-to-a-file": Case(shell("location='data'", "<p>Your file is on its way.</p>"), {"data": data("medlar")}),
    "reloads-for-ever": failing(shell("setTimeout(()=>location.reload(),200)"), cause=""),
}

WALLS = {
    "challenge": failing(
        Answer(
            "<title>Just a moment...</title><p>Checking your browser before you go on.<form id=challenge-form>", 403
        ),
        cause="bot-wall",
    ),
    "challenge-that-says-ok": failing(
        "<title>Security check</title><h1>Verify you are human</h1><div class=g-recaptcha></div>", cause="bot-wall"
    ),
    "article-on-challenges": Case(article(LATE + "<p>Some sites say: verify you are human. Just a moment...</p>")),
}

FILES = {
    "json": Case(data('{"tree":"medlar"}', 0, "application/ld+json"), has=('```json\n{\n  "tree": "medlar"',)),
    "text": Case(data("a <b>medlar</b>\n  tree", 0), has=("a <b>medlar</b>\n  tree",)),
    "attached-page": Case(Answer(article(LATE), headers={"Content-Disposition": "attachment"})),
    "xhtml": Case(
        data(
            f"<html xmlns='http://www.w3.org/1999/xhtml'><head><title/><script src='a.js'/></head><body>{PROSE}{LATE}"
            "</body></html>",
            0,
            "application/xhtml+xml",
        )
    ),
    "page-of-no-type": Case(data(article(LATE), 0, "")),
    "picture": failing(data(b"\x89PNG\r\n", 0, "image/png"), cause="file-type", outcome="skipped"),
    "archive": failing(data(b"PK\3\4", 0, "application/zip"), cause="file-type", outcome="skipped"),
    "charset-in-the-header": encoded(RUSSIAN, "koi8-r", type="text/html; charset=KOI8-R"),
    "charset-in-the-page": encoded(
        JAPANESE, "euc-jp", head="<meta http-equiv=content-type content='a;charset=euc-jp'>"
    ),
    "byte-order-mark": encoded(JAPANESE, "utf-16"),
    "undeclared-utf-8": encoded(FRENCH, "utf-8"),
    "undeclared-western": encoded(FRENCH, "cp1252"),
    "undeclared-cyrillic": encoded(RUSSIAN, "cp1251"),
    "undeclared-japanese": encoded(JAPANESE, "shift_jis"),
}

CASES = REDIRECTS | WALLS | FILES
