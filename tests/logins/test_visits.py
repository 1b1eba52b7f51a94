"""Logins and fields on real visits, with and without the browser."""

import itertools

import pytest

from crawler.logins.files import read_state
from crawler.logins.lapse import came_before_acting
from crawler.model.failure import Cause
from crawler.model.fields import Field
from crawler.model.visit import Action, Login
from scripts.loopback import Answer
from tests.browser.conftest import PROSE, visit  # noqa: F401

INSIDE = f"<title>Orders</title><a class=account href=/me>Me</a><main><p>{PROSE}</p></main>"
FORM = f"<title>Sign in</title><p>{PROSE}</p><form id=enter><input type=password></form>"
OWNERS = itertools.count()


@pytest.fixture(params=[True, False], ids=["browser", "plain"])
def signed_in(request, visit, web):  # noqa: F811
    def go(path, rule=None, *, cookies="127.0.0.1\tFALSE\t/\tFALSE\t0\tsid\tone", **options):
        login = Login(f"job{next(OWNERS)}", 1.0, read_state(cookies, 0))
        profile = {"render": request.param, "login": {"name": "shop"} | (rule or {})}
        return visit(web.url(path), login=login, profile=profile, **options)

    return go


def test_cookies_are_sent_and_renewed_ones_come_back(signed_in, web):
    web.pages |= {"/same": INSIDE, "/renews": Answer(INSIDE, headers={"Set-Cookie": "sid=two; Path=/; SameSite=odd"})}
    same = signed_in("/same", {"signed_in": ".account"})
    assert (same.failure, same.login_state) == (None, None)
    assert web.visits("/same")[0].headers["cookie"] == "sid=one"
    [cookie] = signed_in("/renews").login_state["cookies"]
    assert (cookie["value"], cookie["sameSite"]) == ("two", "Lax")


def test_odd_cookies_of_other_sites_do_not_spoil_a_login(signed_in, web):
    web.pages["/"] = INSIDE
    lines = [".127.0.0.1 TRUE / FALSE 99999999999999999999 sid one", ".a.example TRUE / FALSE 0 __Host-a é"]
    lines += ["::1 FALSE / FALSE 0 a b", ".localhost TRUE / FALSE 0 a b", "a.example FALSE /x FALSE 0 __Host-b c"]
    assert signed_in("/", cookies="\n".join(lines)).failure is None
    assert web.visits("/")[0].headers["cookie"] == "sid=one"


def to(path):
    return Answer(status=302, headers={"Location": path, "Set-Cookie": "sid=; Max-Age=0"})


@pytest.mark.parametrize(
    ("answer", "rule", "cause"),
    [
        (Answer(status=401), {}, Cause.LOGIN),
        (Answer("{}", 401, "application/json"), {}, Cause.LOGIN),
        (Answer(FORM, 403), {"signed_in": ".account"}, Cause.LOGIN),
        (Answer(FORM), {"signed_out": "#enter"}, Cause.LOGIN),
        (Answer(FORM), {}, Cause.LOGIN),
        (Answer("<title>Shop</title><body>"), {"signed_in": ".account"}, Cause.LOGIN),
        (to("/door?next=/orders"), {"sign_in_url": "/do*r"}, Cause.LOGIN),
        (to("/users/sign_in"), {}, Cause.LOGIN),
        (to("/door?next=/gate"), {"sign_in_url": "/gate"}, None),
        (Answer(f"{INSIDE}<div hidden>{FORM}</div>"), {"signed_out": "#enter"}, None),
        (Answer("{}", type="application/json"), {"signed_in": ".account"}, None),
        (Answer("<h1>Forbidden</h1>", 403), {"signed_in": ".account"}, Cause.HTTP),
        (Answer(FORM, 404), {"signed_in": ".account"}, Cause.HTTP),
        (Answer(FORM, 503), {"signed_in": ".account"}, Cause.SERVER),
    ],
)
def test_a_sign_in_page_is_a_lapse_and_an_error_page_is_not(signed_in, web, answer, rule, cause):
    web.pages |= {"/orders": answer, "/door": f"<p>{PROSE}", "/users/sign_in": f"<p>{PROSE}"}
    result = signed_in("/orders", rule, timeout=5)
    assert (result.failure and result.failure.cause) == cause
    if cause is Cause.LOGIN:
        assert (result.content, result.login_state) == (None, None)


def test_a_sign_in_page_that_robots_txt_disallows_is_a_lapse(signed_in, web):
    web.pages |= {"/robots.txt": Answer("User-agent: *\nDisallow: /login", type="text/plain"), "/orders": to("/login")}
    assert signed_in("/orders", {"signed_in": ".account"}, obey_robots=True).failure.cause is Cause.LOGIN
    assert not web.visits("/login")


def drawn_late(html):
    return f"<title>Shop</title><body><script>setTimeout(() => document.body.innerHTML = `{html}`, 3300)</script>"


TYPING = (Action(kind="fill", selector="input", value="secret"), Action(kind="press", selector="input", value="Enter"))


@pytest.mark.parametrize("signed_in", [True], indirect=True)
@pytest.mark.parametrize(
    ("answer", "rule"),
    [
        (FORM, {"signed_in": ".account"}),
        (to("/login"), {}),
        (Answer(status=401), {}),
        (drawn_late(FORM), {"signed_out": "#enter"}),
    ],
    ids=["no mark", "redirect", "401", "drawn late"],
)
def test_no_action_is_taken_on_a_sign_in_page(signed_in, web, answer, rule):
    web.pages |= {"/orders": answer, "/login": FORM}
    assert came_before_acting(signed_in("/orders", rule, actions=TYPING).failure)
    assert not [seen for seen in web.log if "?" in seen.path]


@pytest.mark.parametrize("signed_in", [True], indirect=True)
def test_a_late_mark_is_waited_for_and_a_lapse_after_an_action_is_told_apart(signed_in, web):
    web.pages |= {"/orders": drawn_late(f"{INSIDE}<form action=/sent><input name=q></form>"), "/sent": FORM}
    failure = signed_in("/orders", {"signed_in": ".account"}, actions=TYPING).failure
    assert failure.cause is Cause.LOGIN and not came_before_acting(failure)
    assert len(web.visits("/sent?q=secret")) == 1


def test_a_stylesheet_can_strike_or_hide_a_price_and_scripts_give_fields(visit, web):  # noqa: F811
    style = "<style>.a { text-decoration: line-through } .b { display: none }</style>"
    web.pages["/"] = f"{style}{INSIDE}<p id=p><span class=a><b>$20</b></span> <i class=b>$9</i> <b>$15</b>"
    fields = {"now": Field(css="#p", type="price"), "was": Field(css="#p", type="price", struck=True)}
    content = visit(web.url(), fields=fields, actions=(Action(kind="evaluate", script="6 * 7", name="n"),)).content
    assert content.fields == {
        "now": {"amount": "15", "currency": "USD"},
        "was": {"amount": "20", "currency": "USD"},
        "n": 42,
    }
