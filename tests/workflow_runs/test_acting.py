"""Workflows that submit a form."""

from pathlib import Path

from scripts.command import wait_for
from scripts.loopback import Answer

EXAMPLE = Path(__file__).parents[2] / "docs/examples/price-drop.toml"
FORM = "<form method=post action=/reserved><input id=comment name=comment><button type=submit>Reserve</button></form>"


def test_the_worked_example_waits_for_a_low_price_and_reserves_at_the_cheapest_seller(
    crawler, web, page, start, approvals
):
    prices = iter(["$12.00", "$9.50"])
    sellers = "<a class=seller href=/dear>One</a> <a class=seller href=/cheap>Another</a>"
    web.pages |= {
        "/lamp": lambda _: page(f"<p class=price>{next(prices)}</p>{sellers}"),
        "/dear": page("<p class=price>$9.90</p>"),
        "/cheap": page("<p class=price>$8.75</p>"),
        "/cheap/reserve": page(FORM),
        "/reserved": page("<p class=confirmation>R-17</p>"),
    }
    supervisor = start(EXAMPLE.read_text().replace('every = "1d"', 'every = "0.1s"'), [web.url("/lamp")])
    [question] = approvals(1)
    assert question["ask"] == f"Lamp costs 8.75 USD at {web.url('/cheap')}. Reserve it?"
    assert not web.visits("/cheap/reserve")
    crawler.output("approve", question["key"], "--note", "in green")
    assert supervisor.wait(60) == 0
    [record] = crawler.records()
    assert (record["steps"]["watch"]["rounds"], record["fields"]["confirmation"]) == (2, "R-17")
    assert [visit.body for visit in web.visits("/reserved")] == [b"comment=in+green"]


def test_a_kill_while_a_form_is_sent_asks_a_person_and_sends_nothing_again(crawler, web, page, start, approvals):
    web.pages |= {"/form": page(FORM), "/reserved": Answer(delay=120)}
    profile = """steps = [{ do = "visit", once = true, actions = [{ click = "button" }], fields.code.css = "b" }]"""
    supervisor = start(profile, [web.url("/form")])
    wait_for(lambda: web.visits("/reserved"))
    supervisor.kill()
    supervisor.wait()
    supervisor = crawler.spawn("resume")
    [question] = approvals(1)
    assert "not safe to repeat" in question["ask"] and web.url("/form") in question["ask"]
    crawler.output("approve", question["key"])
    assert supervisor.wait(60) == 0
    [record] = crawler.records()
    assert (record["outcome"], record["fields"]) == ("ok", {"code": None})
    assert (len(web.visits("/form")), len(web.visits("/reserved"))) == (1, 1)
