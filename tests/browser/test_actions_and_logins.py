"""What a workflow can do to a page, and the logins that it can do it with."""

import pytest

from crawler.model.failure import Cause
from crawler.model.visit import Action, Login
from scripts.loopback import Answer

FORM = """<form method=post action=/book><input name=who><select name=deck><option value=a>Lower<option value=b>Upper
    </select><button>Book</button></form><a href=/fares.txt>Fares</a>"""


@pytest.mark.parametrize(
    "submit",
    [
        Action(kind="click", selector="button"),
        Action(kind="press", selector="input", value="Enter"),
        Action(kind="evaluate", script="document.forms[0].submit()"),
        Action(kind="evaluate", script="new Promise(() => document.forms[0].submit())"),
    ],
    ids=["click", "press", "script", "script that is cut short"],
)
def test_a_form_is_filled_in_and_its_answer_is_the_result(submit, visit, web, page):
    web.pages["/"] = page(body=FORM)
    web.pages["/book"] = lambda seen: Answer(
        status=303, headers={"Location": f"/booked?{seen.body.decode()}"}, delay=0.2
    )
    web.pages["/booked"] = page("fetch('/').then(() => say('Booked'))")
    filling = (
        Action(kind="fill", selector="input", value="Ann"),
        Action(kind="select", selector="select", value="Upper"),
    )
    result = visit(web.url(), actions=(*filling, submit))
    assert result.failure is None
    assert result.final_url == web.url("/booked?who=Ann&deck=b") and "Booked" in result.content.markdown
    assert len(web.visits("/book")) == 2


def test_scrolling_waiting_and_scripts_give_values(visit, web, page):
    script = "new IntersectionObserver(([e]) => e.isIntersecting && (end.className = 'seen')).observe(end)"
    web.pages["/"] = page(script, body="<p id=end style='margin-top: 5000px'>The end</p>")
    actions = (
        Action(kind="scroll", selector="#end"),
        Action(kind="wait_for", selector=".seen"),
        Action(kind="evaluate", script="(given) => ({given, far: scrollY > 4000})", value="7", name="found"),
    )
    assert visit.load(web.url(), actions=actions).values == {"found": {"given": "7", "far": True}}


def test_a_click_can_lead_to_a_file(visit, web, page):
    web.pages |= {"/": page(body=FORM), "/fares.txt": Answer("Nine pounds return.", type="text/plain")}
    assert "Nine pounds" in visit.text(web.url(), actions=(Action(kind="click", selector="a"),))


@pytest.mark.parametrize(
    ("action", "says"),
    [
        (Action(kind="click", selector="#absent"), "#absent"),
        (Action(kind="click", selector="a[["), "selector"),
        (Action(kind="fill", selector="h1", value="sesame"), "not an <input>"),
        (Action(kind="press", value="sesame"), "key"),
        (Action(kind="evaluate", script="null.length"), "TypeError"),
    ],
)
def test_a_failed_action_is_named_without_what_was_typed(action, says, visit, web, page):
    web.pages["/"] = page(body=FORM)
    failure = visit(web.url(), actions=(action,), timeout=3 if says == "#absent" else 20).failure
    assert failure.cause is Cause.ACTION
    assert (
        f"action 1 ({action.kind})" in failure.message and says in failure.message and "sesame" not in failure.message
    )


@pytest.mark.parametrize("render", [True, False], ids=["browser", "plain"])
def test_a_login_goes_in_comes_back_refreshed_and_is_its_owners_alone(render, visit, web, page):
    def login(owner):
        cookie = {"name": "who", "value": owner, "domain": "127.0.0.1", "path": "/", "expires": -1}
        cookie |= {"httpOnly": True, "secure": False, "sameSite": "Lax"}
        origin = {"origin": web.url(""), "localStorage": [{"name": "token", "value": owner}]}
        return Login(owner, 1.0, {"cookies": [cookie], "origins": [origin]})

    def account(seen):
        renewed = {"Set-Cookie": f"{seen.headers['cookie']}2; HttpOnly"} if "cookie" in seen.headers else {}
        return Answer(page("if (localStorage.token) localStorage.token += 2"), headers=renewed)

    web.pages["/"] = account
    for owner in ("ann", "bob"):
        loaded = visit.load(web.url(), login=login(owner), profile={"render": render})
        assert [(cookie["value"], cookie["httpOnly"]) for cookie in loaded.cookies] == [(f"{owner}2", True)]
        assert loaded.storage == ([{"name": "token", "value": f"{owner}2"}] if render else None)
    assert visit.load(web.url(), profile={"render": render}).cookies is None
    assert [seen.headers.get("cookie") for seen in web.log if seen.path == "/"] == ["who=ann", "who=bob", None]
