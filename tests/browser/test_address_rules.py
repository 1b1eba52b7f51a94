"""Nothing private gets into a result from a public page. Every server here is on loopback: see `Visits`."""

import pytest

from crawler.model.failure import Cause
from scripts.command import wait_for
from scripts.loopback import Answer

PUBLIC, OTHER_PUBLIC = 5, 6
both_ways = pytest.mark.parametrize("render", [True, False], ids=["browser", "plain"])


def redirect(url):
    return Answer(status=302, headers={"Location": url})


@pytest.fixture(autouse=True)
def secret(web, page):
    web.pages["/secret*"] = Answer(page(body="Classified"), headers={"Access-Control-Allow-Origin": "*"})


def reached(web, host):
    return [seen.path for seen in web.log if seen.host == web.url("", host).removeprefix("http://")]


@both_ways
@pytest.mark.parametrize("name", ["127.0.0.1", "localhost", "a.localhost", "0x7f.1", "[::ffff:127.0.0.1]"])
def test_a_public_page_cannot_redirect_to_a_private_one(name, render, visit, web):
    web.pages["/"] = redirect(web.url("/secret").replace("127.0.0.1", name))
    result = visit(web.url("/", PUBLIC), profile={"render": render}, obey_robots=True)
    assert result.failure.cause is Cause.PRIVATE
    assert not reached(web, 0)


@pytest.mark.parametrize("way", ["<script>location = '{}'</script>", "<meta http-equiv=refresh content='0;url={}'>"])
@pytest.mark.parametrize("obey_robots", [True, False])
def test_a_public_page_cannot_navigate_to_a_private_one(way, obey_robots, visit, web):
    web.pages["/"] = way.format(web.url("/secret"))
    assert visit(web.url("/", PUBLIC), obey_robots=obey_robots).failure.cause is Cause.PRIVATE
    assert not reached(web, 0)


@pytest.mark.parametrize("scheme", [None, "http", "socks5"])
def test_a_public_page_can_load_from_public_hosts_alone(scheme, visit, web, page, proxy):
    script = """for (const url of URLS) {
        fetch(url + 'fetch').then((r) => r.text()).catch(() => {});
        fetch('/bounce?' + url + 'bounce').catch(() => {});
        new WebSocket(url.replace('http', 'ws') + 'socket');
        new Worker(URL.createObjectURL(new Blob([`fetch('${url}worker').catch(() => {}).then(() => postMessage(1))`])));
        document.body.insertAdjacentHTML('beforeend', `<iframe src="${url}frame"></iframe>`);
    }"""
    urls = [web.url("/secret/"), web.url("/secret/").replace("127.0.0.1", "localhost"), web.url("/open/", OTHER_PUBLIC)]
    web.pages["/"] = page(script.replace("URLS", str(urls)) + "fetch('/slow')")
    web.pages["/slow"] = lambda _: wait_for(lambda: len(reached(web, OTHER_PUBLIC)) >= 5, 10) and ""
    web.pages["/bounce"] = lambda seen: redirect(seen.path.partition("?")[2])
    web.pages["/open/*"] = page(body="Open to all")
    text = visit.text(web.url("/", PUBLIC), profile={"proxy": scheme and proxy.url(scheme)})
    assert set(reached(web, OTHER_PUBLIC)) == {
        f"/open/{way}" for way in ("fetch", "bounce", "socket", "worker", "frame")
    }
    assert "Open to all" in text
    assert not reached(web, 0)


@both_ways
def test_a_redirect_cannot_lead_to_a_local_file(render, visit, web, tmp_path):
    (file := tmp_path / "own.html").write_text("<p>Classified, and meant to stay so.</p>")
    web.pages["/"] = redirect(file.as_uri())
    assert visit(web.url("/", PUBLIC), profile={"render": render}).failure.cause is Cause.REDIRECT


def test_a_page_cannot_show_a_local_file(visit, web, page, tmp_path):
    (file := tmp_path / "own.html").write_text(page(body="Classified"))
    url = file.as_uri()
    web.pages["/bounce"] = redirect(url)
    frames = f"<iframe src={url}></iframe><iframe src=/bounce></iframe><object data={url}></object>"
    web.pages["/"] = page(
        f"fetch('{url}').then((r) => r.text()).then(say, () => {{}}); location = '{url}'", body=frames
    )
    assert "Classified" not in visit.text(web.url("/", PUBLIC))


@both_ways
def test_a_private_page_is_open_to_whoever_listed_it_unless_that_is_forbidden(render, visit, web):
    web.pages["/"] = redirect(web.url("/secret", 1))
    assert visit(web.url(), profile={"render": render}, allow_private=False).failure.cause is Cause.PRIVATE
    assert not web.log
    assert "Classified" in visit.text(web.url(), profile={"render": render})


@both_ways
def test_the_way_back_is_shut_once_a_private_page_has_led_to_a_public_one(render, visit, web, page):
    web.pages |= {"/out": redirect(web.url("/page", PUBLIC)), "/page": page(body="Open to all")}
    web.pages |= {"/round": redirect(web.url("/back", PUBLIC)), "/back": redirect(web.url("/secret", 1))}
    options = {"profile": {"render": render}, "obey_robots": True}
    assert "Open to all" in visit.text(web.url("/out"), **options)
    assert visit(web.url("/round"), **options).failure.cause is Cause.PRIVATE
    assert not reached(web, 1)


@pytest.mark.parametrize(("way", "render"), [("http", True), ("http", False), ("script", True), ("meta", True)])
@pytest.mark.parametrize("host", [PUBLIC, OTHER_PUBLIC])
def test_robots_txt_holds_across_redirects(way, render, host, visit, web):
    target = web.url("/secret", host)
    web.pages["/robots.txt"] = Answer("User-agent: *\nDisallow: /secret", type="text/plain")
    web.pages["/"] = {
        "http": redirect(target),
        "script": f"<script>location = '{target}'</script>",
        "meta": f"<meta http-equiv=refresh content='0;url={target}'>",
    }[way]
    assert visit(web.url("/", PUBLIC), profile={"render": render}, obey_robots=True).failure.cause is Cause.ROBOTS
    assert not web.visits("/secret")
