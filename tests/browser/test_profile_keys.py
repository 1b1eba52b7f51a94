"""Each key of a profile does what it says, in the browser and without it."""

import base64
import struct

import pytest

from crawler.model.failure import Cause
from scripts.loopback import Answer

PUBLIC = 5
both_ways = pytest.mark.parametrize("render", [True, False], ids=["browser", "plain"])


@both_ways
def test_keep_and_drop_choose_the_content(render, visit, web, page):
    web.pages["/"] = page(body="<div class=fare>Nine pounds return. <b class=ad>Buy now</b></div>")
    profile = {"render": render, "keep": [".fare"], "drop": [".ad"]}
    assert visit.text(web.url(), profile=profile).strip() == "Nine pounds return."


def test_wait_for_holds_a_page_that_looks_finished_and_names_what_never_came(visit, web, page):
    late = "const stop = Date.now() + 900; setInterval(() => Date.now() > stop && (fare.className = 'known'), 20)"
    web.pages["/"] = page(late, body="<style>#fare:not(.known) {display: none}</style><p id=fare>Nine pounds</p>")
    assert "Nine pounds" in visit.text(web.url(), profile={"wait_for": ".known"})
    assert ".absent" in visit(web.url(), profile={"wait_for": ".absent"}, timeout=1.5).failure.message


def test_scroll_bounds_an_endless_list(visit, web, page):
    web.pages["/"] = page("""let n = 0;
        const more = () => document.body.insertAdjacentHTML('beforeend', `<p style=height:1000px>Sailing ${n++}</p>`);
        more(); addEventListener('scroll', () => scrollY + innerHeight > document.body.scrollHeight - 300 && more())""")
    none, few, many = (visit(web.url(), profile={"scroll": screens}).content for screens in (0, 3, 8))
    assert 1 == none.markdown.count("Sailing") < few.markdown.count("Sailing") < many.markdown.count("Sailing") <= 11
    assert few.cut and many.cut


@both_ways
def test_viewport_locale_and_user_agent_reach_the_host_and_its_scripts(render, visit, web, page):
    web.pages["/"] = page(
        "say([innerWidth, innerHeight, navigator.language, navigator.userAgent, (1.5).toLocaleString()])"
    )
    profile = {"viewport": {"width": 400, "height": 700}, "locale": "de-DE", "user_agent": "Pilot/1", "render": render}
    assert ("400,700,de-DE,Pilot/1,1,5" in visit.text(web.url(), profile=profile)) == render
    visit.text(web.url(), profile={"render": render})
    chosen, usual = (seen.headers for seen in web.log if seen.path != "/favicon.ico")
    assert (chosen["user-agent"], chosen["accept-language"][:5]) == ("Pilot/1", "de-DE")
    assert "crawler" in usual["user-agent"] and usual["accept-language"].startswith("en-US")


@both_ways
def test_headers_go_to_the_listed_origin_alone(render, visit, web, page):
    away = web.url("/away", 6)
    web.pages["/"] = Answer(status=302, headers={"Location": "/page"})
    web.pages["/page"] = page(f"fetch('/api'); fetch('/leave'); fetch('{away}')")
    web.pages["/leave"] = Answer(status=302, headers={"Location": away})
    web.pages["/away"] = page()
    headers = {"X-Key": "7", "Authorization": "Bearer 7", "Cookie": "key=7"}
    for path in ("/", "/leave"):
        options = {"obey_robots": True, "allow_private": False}
        visit.text(web.url(path, PUBLIC), profile={"headers": headers, "render": render}, **options)
    assert web.visits("/away") and bool(web.visits("/api")) == render
    for seen in web.log:
        sent = {name: seen.headers[name.lower()] for name in headers if name.lower() in seen.headers}
        assert sent == ({} if seen.host in away else headers), seen.path


@both_ways
@pytest.mark.parametrize("scheme", ["http", "socks5"])
def test_a_proxy_is_signed_in_to_and_no_site_learns_its_password(scheme, render, visit, web, page, proxy):
    web.pages["/"] = page()
    web.pages["/asks"] = Answer(status=401, headers={"WWW-Authenticate": "Basic realm=a"})
    profile = {"proxy": proxy.url(scheme), "render": render}
    assert "ferry" in visit.text(web.url("/", PUBLIC), profile=profile)
    assert visit(web.url("/asks", PUBLIC), profile=profile).status == 401
    assert "ferry" in visit.text(web.url(), profile=profile)
    assert set(proxy.asked_for) == {"127.0.0.6", "127.0.0.1"}
    assert not [name for seen in web.log for name in seen.headers if "authorization" in name]
    failure = visit(web.url(), profile=profile | {"proxy": proxy.url(scheme, "wrong")}).failure
    assert "proxy" in failure.message.lower() and "wrong" not in failure.message


@both_ways
def test_a_proxy_that_is_down_is_named_and_not_gone_round(render, visit, web, proxy):
    url = proxy.url()
    proxy.shutdown()
    proxy.server_close()
    failure = visit(web.url("/", PUBLIC), profile={"proxy": url, "render": render}).failure
    assert (failure.cause, failure.message) == (Cause.UNREACHABLE, "the proxy could not be reached")
    assert not web.log


def test_block_decides_what_is_loaded_and_save_what_is_kept(visit, web, page, proxy):
    body = """<img src=/picture alt=Quay><video src=/media preload=auto></video>
        <style>@font-face {font-family: Own; src: url(/font)} h1 {font-family: Own}</style>"""
    web.pages["/"] = page("document.body.offsetTop; say('Drawn by script'); fetch('/slow')", body=body)
    web.pages["/slow"] = Answer(delay=0.3)
    assert f"![Quay]({web.url('/picture')})" in visit.text(web.url())
    assert {seen.path for seen in web.log} - {"/favicon.ico"} == {"/", "/slow"}
    saved = visit(web.url(), profile={"block": [], "save": ["html", "screenshot", "pdf"]}).attachments
    assert {seen.path for seen in web.log} - {"/favicon.ico"} == {"/", "/slow", "/picture", "/media", "/font"}
    assert b"> Drawn by script <" in saved[".html"] and saved[".pdf"].startswith(b"%PDF")
    assert struct.unpack(">II", saved[".png"][16:24]) == (1280, 900)


@both_ways
@pytest.mark.parametrize(("status", "cause"), [(404, Cause.HTTP), (503, Cause.SERVER), (429, Cause.RATE_LIMITED)])
def test_an_http_error_is_failed_with_or_without_a_body(status, cause, render, visit, web, page):
    web.pages |= {
        "/full": Answer(page(), status),
        "/bare": Answer("", status),
        "/json": Answer("{}", status, "application/json"),
    }
    for path in web.pages:
        result = visit(web.url(path), profile={"render": render})
        assert (result.failure.cause, result.status) == (cause, status)


@both_ways
def test_a_self_signed_certificate_is_a_certificate_failure(render, visit, self_signed):
    assert visit(self_signed, profile={"render": render}).failure.cause is Cause.CERTIFICATE


def test_a_crawl_follows_host_overrides_and_keeps_a_password_to_itself(crawler, web, page):
    def guarded(answer):
        token = "Basic " + base64.b64encode(b"ann:open sesame").decode()
        refusal = Answer(status=401, headers={"WWW-Authenticate": "Basic realm=a"})
        return lambda seen: answer if seen.headers.get("authorization") == token else refusal

    script = "fetch('/api').then((r) => r.text()).then(say)"
    web.pages["/page*"] = guarded(page(script, body="<a href=next>Next</a><img src=a.png alt=Quay>"))
    web.pages["/api"] = guarded("Drawn by script")
    web.pages["/page.txt"] = guarded(Answer("Plain words.", type="text/plain"))
    signed = [web.url("/page"), web.url("/page", 1), web.url("/page.txt"), web.url("/absent")]
    crawler.write_list([*(url.replace("//", "//ann:open%20sesame@") for url in signed), web.url("/page2")])
    (crawler.folder / "own.toml").write_text('content = "all"\nsave = "html"\n[hosts."127.0.0.2"]\nrender = false\n')
    done = crawler.run("start", "urls.txt", "--profile", "own.toml", "--tabs", "1", "--delay", "0")
    records = crawler.records()
    assert [record["status"] for record in records] == [200, 200, 200, 404, 401]
    assert ["Drawn by script" in record["markdown"] for record in records[:2]] == [True, False]
    files = [path for path in (crawler.folder / "out").rglob("*") if path.is_file()]
    assert sum(path.suffix == ".html" for path in files) == 2
    assert "sesame" not in str([done.stdout, done.stderr, records, files, [path.read_bytes() for path in files]])
