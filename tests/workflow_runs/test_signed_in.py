"""Crawls with a login, from its import to its lapse and renewal."""

import pytest

from scripts.command import kill, wait_for
from scripts.faults.processes import Role, open_census
from scripts.loopback import Answer

LOGIN = 'login = { name = "shop", signed_in = ".account" }\n'
ACCOUNT = "<a class=account href=/me>Me</a>"
SIGN_IN = Answer(status=302, headers={"Location": "/login"})


@pytest.fixture
def sign_in(crawler, web, page):
    web.pages["/login"] = page("<form method=post>Your password <input type=password><button>Go</button></form>")

    def with_cookie(value):
        lines = "".join(f"127.0.0.{host}\tFALSE\t/\tFALSE\t0\tsid\t{value}\n" for host in (1, 2))
        assert crawler.run("login", "shop", "--from", "-", input=lines).returncode == 0

    return with_cookie


def test_a_lapse_holds_one_host_until_a_new_login(crawler, web, page, start, approvals, sign_in):
    def orders(visit):
        lapsed = visit.host.startswith("127.0.0.1:") and visit.path != "/orders/0"
        return SIGN_IN if lapsed and visit.headers["cookie"] != "sid=new" else page(ACCOUNT + visit.headers["cookie"])

    web.pages["/orders/*"] = orders
    sign_in("old")
    supervisor = start(LOGIN, [web.url(f"/orders/{n}", host) for host in (0, 1) for n in range(3)], "--tabs", "1")
    [question] = approvals(1)
    assert f"crawler login shop {web.url('')}" in question["ask"]
    wait_for(lambda: len(list(crawler.folder.glob("out/**/*.md"))) == 4)
    sign_in("new")
    assert supervisor.wait(60) == 0
    cookies = [record["markdown"].rpartition("sid=")[2].strip() for record in crawler.records()]
    assert cookies == ["old", "new", "new", "old", "old", "old"]
    assert not any("password" in path.read_text() for path in crawler.folder.glob("out/**/*.md"))


def test_a_renewed_cookie_outlives_the_browser_and_no_other_job_sees_it(crawler, web, page, start, sign_in):
    def second(_):
        if len(web.visits("/second")) == 1:
            kill(census.find(supervisor, Role.CHROMIUM))
        return page(ACCOUNT)

    renewing = Answer(page(ACCOUNT), headers={"Set-Cookie": "sid=renewed; HttpOnly"})
    web.pages |= {"/first": renewing, "/second": second, "/other": page(ACCOUNT)}
    sign_in("imported")
    with open_census(crawler) as census:
        steps = f'steps = [{{ do = "visit" }}, {{ do = "visit", url = "{web.url("/second")}" }}]'
        supervisor = start(LOGIN + steps, [web.url("/first")])
        assert supervisor.wait(60) == 0
        assert start(LOGIN, [web.url("/other")], "--job", "other").wait(60) == 0
    sent = [visit.headers["cookie"] for visit in web.log if visit.path in web.pages]
    assert sent == ["sid=imported", "sid=renewed", "sid=renewed", "sid=imported"]


def test_once_steps_that_meet_a_sign_in_page_are_held_and_then_act_once(crawler, web, page, start, approvals, sign_in):
    form = page(f"{ACCOUNT}<form method=post action=/sent><button>Send</button></form>")
    web.pages["/form/*"] = lambda visit: form if visit.headers["cookie"] == "sid=new" else SIGN_IN
    web.pages["/sent"] = page(ACCOUNT)
    sign_in("old")
    steps = 'steps = [{ do = "visit", once = true, actions = [{ click = "button" }] }]'
    supervisor = start(LOGIN + steps, [web.url(f"/form/{n}") for n in range(4)])
    assert "has lapsed on" in approvals(1)[0]["ask"]
    sign_in("new")
    assert supervisor.wait(60) == 0
    assert [visit.path for visit in web.log if visit.method == "POST"] == ["/sent"] * 4
