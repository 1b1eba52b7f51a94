"""What reaches receivers on loopback, and what a profile may say of them."""

import base64
import hashlib
import hmac
import sys

import orjson
import pytest

from crawler.model.errors import BadInput
from crawler.model.job import Job, Settings
from crawler.model.notice import Message, Notice, Target
from crawler.net.client import open_client
from crawler.notify import send
from scripts.command import Command
from scripts.loopback import Answer, open_web

pytestmark = pytest.mark.filterwarnings("ignore:'imghdr':DeprecationWarning")  # apprise imports it

KEY = b"twenty-four bytes or more"


async def sent(target, *, summary="hello", **settings):
    job = Job(id=1, name="shop", source="", settings=Settings(out="", **settings))
    notice = Notice(kind="changed", url="https://a.test/@everyone", summary=summary)
    async with open_client() as client:
        return await send(
            client, job, target, Message(id="msg_1", at=0, cycle=1, notices=[notice], counts={"changed": 1})
        )


def test_a_run_says_what_is_left_and_resume_sends_it_signed(tmp_path):
    page = "<title>Tides</title><p>The tide comes in twice a day, and goes out as often.</p>"
    busy = Answer("", 503)
    with open_web({"/a": page, "/hook/t0ken": busy, "/chat/t0ken": "ok"}) as web, Command(tmp_path) as command:
        command.environment["HOOK_SECRET"] = secret = "whsec_" + base64.b64encode(KEY).decode()
        (tmp_path / "tell.toml").write_text(f"""
            render = false
            headers = {{ x-for-pages = "1" }}
            steps = [{{ id = "page", do = "visit" }}, {{ do = "notify", say = "Read {{{{ page.title }}}}" }}]
            notify = [
                {{ webhook = "{web.url("/hook/t0ken")}", secret = "env:HOOK_SECRET" }},
                {{ apprise = "{web.url("/chat/t0ken").replace("http", "json")}" }},
            ]
        """)
        first = command.run("start", web.url("/a"), "--job", "j", "--profile", "tell.toml", "--log", "json")
        assert first.returncode == 0
        assert "1 notification not delivered yet: HTTP 503" in first.stderr
        assert (status := command.json("status", "j"))["undelivered"] == 1
        assert not any(word in f"{first.stderr} {status}" for word in ("t0ken", secret))
        web.pages["/hook/t0ken"] = "ok"
        command.output("resume")
        assert command.json("status", "j")["undelivered"] == 0

    tries, (chat,) = web.visits("/hook"), web.visits("/chat")
    assert len(tries) > 1
    assert len({(one.headers["webhook-id"], one.body) for one in tries}) == 1
    headers, body = tries[-1].headers, tries[-1].body
    signed = b".".join([headers["webhook-id"].encode(), headers["webhook-timestamp"].encode(), body])
    assert (
        headers["webhook-signature"]
        == "v1," + base64.b64encode(hmac.new(KEY, signed, hashlib.sha256).digest()).decode()
    )
    assert "x-for-pages" not in headers
    assert orjson.loads(body)["data"]["summary"] == "Read Tides"
    assert orjson.loads(chat.body)["title"] == "j: 1 workflow message"


async def test_a_job_that_may_not_reach_private_addresses_sends_nothing_there(monkeypatch):
    monkeypatch.setenv("HOOK_SECRET", "s")
    with open_web({"/": "ok"}) as web:
        for target, said in [
            (Target(webhook=web.url()), "private"),
            (Target(apprise=web.url().replace("http", "json")), "apprise"),
            (Target(webhook=web.url(), secret="env:HOOK_SECRET"), "environment"),
        ]:
            failure = await sent(target, allow_private=False)
            assert (failure.blame, said in failure.error) == ("rules", True)
        assert web.log == []


async def test_a_redirect_is_not_followed_and_retry_after_is_passed_on():
    pages = {
        "/moved": Answer("", 307, headers={"Location": "/"}),
        "/busy": Answer("", 429, headers={"Retry-After": "7"}),
    }
    with open_web(pages) as web:
        assert "no redirect" in (await sent(Target(webhook=web.url("/moved")))).error
        assert (await sent(Target(webhook=web.url("/busy")))).retry_after == "7"
        assert len(web.log) == 2


@pytest.mark.parametrize("form", ["text", "html", "markdown"])
async def test_page_text_mentions_nobody_and_is_no_markup(form):
    markup = ["@everyone", "<!channel>", "<@123>", "<img src=x>", "](https://b.test)", "\x1b"]
    with open_web({"/": "ok"}) as web:
        target = Target(apprise=web.url(f"/?format={form}").replace("http", "json"))
        assert await sent(target, summary=" ".join(["plain", *markup])) is None
    body = orjson.loads(web.log[0].body)["message"]
    assert "plain" in body
    assert [one for one in markup if one in body] == []


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("notify = [{}]", "either webhook or apprise"),
        ('notify = [{ webhook = "a.test/t0ken" }]', "not an http or https URL"),
        ('notify = [{ webhook = "https://a.test", secret = "whsec_t0ken!" }]', "not base64"),
        ('notify = [{ webhook = "https://a.test", secret = "" }]', "empty"),
        ('notify = [{ webhook = "env:CRAWLER_NO_SUCH" }]', "CRAWLER_NO_SUCH is not set"),
        ('notify = [{ webhook = "https://a.test", kinds = ["alerts"] }]', 'Did you mean "alert"'),
        ('notify = [{ webhook = "https://a.test" }, { webhook = "https://a.test" }]', "earlier target"),
        ('notify = [{ apprise = "nothing://t0ken" }]', "cannot use this address"),
        ('steps = [{ do = "notify", say = "hello" }]', "would tell nobody"),
        ('steps = [{ do = "notify", say = "{{ prise }}" }]', 'no name "prise"'),
    ],
)
def test_mistakes_are_named_and_no_secret_is_quoted(world, text, said):
    with pytest.raises(BadInput, match=said) as raised:
        world.profile(text)
    assert "t0ken" not in str(raised.value).partition(".toml")[2]


def test_a_missing_extra_is_named(world, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    with pytest.raises(BadInput, match="notify extra"):
        world.profile('notify = [{ apprise = "json://a.test" }]')
