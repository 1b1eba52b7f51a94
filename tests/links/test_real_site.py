"""Following links with the real command and browser."""

import pytest
import trio

from crawler.model.failure import Cause
from crawler.model.profile import Profile
from crawler.model.visit import Progress, Request
from crawler.net.client import open_client
from crawler.visitor.local import open_visitor
from scripts.loopback import Answer


@pytest.fixture(autouse=True)
def no_threads():
    """These tests have real ones."""


def page(title, *links):
    return f"<title>{title}</title><main><p>About {title}." + "".join(f" <a href='{to}'>see</a>" for to in links)


def moved(to):
    return Answer(status=302, headers={"Location": to})


def test_a_site_is_followed_within_its_scope_and_exported_with_relative_links(web, crawler):
    menu = "<nav id=n></nav><script>n.innerHTML = '<a href=/in' + 'menu>Menu</a>'</script>"
    web.pages |= {
        "/robots.txt": Answer("User-agent: *\nDisallow: /secret", type="text/plain"),
        "/": page("Home", "/a", "/away", "/sly", "/leave", "/logout", "/scripted", web.url("/named", 1)) + menu,
        "/a": page("A", "/index.html?utm_source=a"),
        "/inmenu": page("Menu"),
        "/named": page("Named"),
        "/away": moved(web.url("/outside", 2)),
        "/scripted": f"<script>location = '{web.url('/outside', 2)}'</script>",
        "/sly": moved("/secret"),
        "/leave": moved("/logout"),
    }
    listed = web.url("/").replace("//", "//me:word@")
    crawler.output("start", listed, "--job", "urls", "--depth", "2", "--delay", "0", "--host", "127.0.0.2")
    causes = {record["url"].rpartition("/")[2]: record["cause"] for record in crawler.records()}
    outside = dict.fromkeys(["away", "leave", "scripted"], "out-of-scope")
    assert causes == dict.fromkeys(["", "a", "inmenu", "named"]) | outside | {"sly": "robots"}
    assert not [visit for visit in web.log if "127.0.0.3" in visit.host or visit.path in ("/secret", "/logout")]
    assert ["authorization" in web.visits(path)[0].headers for path in ("/inmenu", "/named")] == [True, False]

    crawler.output("export", "urls", "--format", "folder", "--relative-links", "--output", "site")
    files = {path.read_text().partition("About ")[2][:1]: path for path in (crawler.folder / "site").rglob("*.md")}
    assert f"]({files['A'].name})" in files["H"].read_text()
    assert f"]({files['H'].name})" in files["A"].read_text()
    assert (crawler.folder / "site/llms.txt").read_text().count("](") == 4


@pytest.mark.parametrize("render", [True, False])
def test_a_link_on_a_public_page_reaches_no_private_address(web, render):
    web.pages["/"] = page("Inside")
    inside, public = web.url("/"), web.url("", 1)

    async def causes():
        async with (
            open_client(public=lambda address: address == "127.0.0.2") as client,
            open_visitor(client) as visitor,
        ):
            request = Request(url=inside, listed=inside, led_by=(web.url(""), public), profile=Profile(render=render))
            refused = [(await visitor.visit(request, Progress())).failure, await visitor.ask(request.asking(inside))]
            assert ([failure.cause for failure in refused], web.log) == ([Cause.PRIVATE] * 2, [])
            request = Request(url=inside, listed=inside, led_by=(web.url(""),), profile=Profile(render=render))
            assert (await visitor.visit(request, Progress())).failure is None

    trio.run(causes)
