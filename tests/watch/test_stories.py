"""What cycles raise, through the engine and the store."""

import pytest
import trio

from crawler.model.page import Content
from crawler.model.scope import Following
from crawler.model.visit import Result
from crawler.operations.changes import acknowledge, cycles_of, history_of, page_of_changes
from crawler.store import changes, history, versions
from crawler.store.cycles import retry_failed
from crawler.store.jobs import save_job
from tests.engine.harness import pages

SHOP = """
[fields]
name = { css = "h1" }
price = { css = ".price", type = "price" }
former = { css = ".price", type = "price", struck = true }
"""
SERIES = """
[fields.volumes]
css = "li"
type = "rows"
fields = { title = { css = "b" }, price = { css = "i", type = "price" } }
"""
LONG = "\n\n".join(f"Paragraph {number} says a fair amount about the tides." for number in range(9))


def usd(amount):
    return amount and {"amount": amount, "currency": "USD"}


def item(price, former=None, name="Tea"):
    return {"name": name, "price": usd(price), "former": usd(former)}


def volumes(*rows):
    return {"volumes": [{"title": title, "price": usd(price)} for title, price in rows]}


def unsettled(text):
    return Result(status=200, content=Content(markdown=text), unsettled=True)


def alert(when, say=""):
    return f'[[watch.alerts]]\nwhen = "{when}"\nsay = "{say}"\n'


def test_each_turn_of_a_page_that_flaps_is_one_change(watch):
    assert watch.story("a", "a", "b", "b", "a") == ["", "", "changed", "", "changed"]
    assert watch.world.job().badge == len(watch.notices) == 2
    assert watch.notices[0].detail == "[-a-]{+b+}"


def test_an_outage_keeps_the_last_good_value(watch):
    assert watch.story("a", 403, 404, "a", 403, "b") == ["", "", "", "", "", "changed"]


def test_several_bad_cycles_raise_one_broken_notice_each_time(watch):
    assert watch.story("a", *[403] * 5, "a", *[403] * 3) == ["", "", "", "broken", "", "", "", "", "", "broken"]


def test_a_page_that_stays_gone_is_removed_once_and_comes_back_once(watch):
    told = watch.story("a", 403, 404, 410, 404, 404, 403, 403, 403, "b", "b")
    assert told == ["", "", "", "", "removed", "", "", "", "", "added", ""]
    assert watch.changes()[-1]["summary"] == "The page is back: [-a-]{+b+}"


@pytest.mark.parametrize(("depth", "told"), [(0, ["", "", "broken", ""]), (1, [""] * 4)])
def test_a_page_that_never_worked_is_broken_only_if_a_person_listed_it(watch, depth, told):
    watch.settings["following"] = Following(depth=depth)
    assert watch.story(*[404] * 4) == told


def test_a_retry_counts_neither_the_cycle_nor_the_change_twice(watch):
    world = watch.world
    watch.story("a", 403)
    for _ in range(3):
        retry_failed(world.store, world.job(), world.now())
        world.run()
    assert watch.changes() == []
    world.web.result = lambda _: Result(content=Content(markdown="b"))
    retry_failed(world.store, world.job(), world.now())
    world.run()
    assert [(one["cycle"], one["changes"], one["baseline"]) for one in cycles_of(world.store, world.job())] == [
        (1, 0, True),
        (2, 1, False),
    ]


@pytest.mark.parametrize(
    ("edit", "raised"),
    [
        ('drop = ".ad"', ""),
        ('watch.ignore = ".ad"', ""),
        ('headers.accept-language = "de"', ""),
        ('description = "Tea"', "changed"),
        ('headers.authorization = "Bearer new"', "changed"),
        ("watch.broken_after = 9", "changed"),
    ],
)
def test_only_an_edit_that_bears_on_content_makes_a_baseline(watch, edit, raised):
    watch.story("a")
    watch.use(edit)
    assert watch.story("b", "c") == [raised, "changed"]


def test_a_page_that_misses_the_baseline_makes_its_own_later(watch):
    watch.story("a")
    watch.use('drop = ".ad"')
    assert watch.story(403, "b", "c") == ["", "", "changed"]


def test_a_respelled_price_is_no_change(watch):
    watch.use(SHOP)
    bare = item("19") | {"price": {"amount": "19", "currency": None}}
    assert watch.story(item("19.0"), item("19.00"), bare, item("91")) == ["", "", "", "changed"]
    assert watch.changes()[0]["summary"] == "price: 19 USD → 91 USD"


def test_a_missing_field_keeps_its_value_while_the_others_are_watched(watch):
    watch.use(SHOP)
    told = watch.story(item("5", "9"), *[item(None)] * 4, item(None, name="Pot"), item("5", "9", "Pot"))
    assert told == ["", "", "", "broken", "", "changed", ""]
    assert watch.changes()[1]["new"] == {"name": "Pot"}


def test_a_page_with_none_of_its_fields_is_no_baseline(watch):
    watch.use(SHOP)
    assert watch.story(item(None, name=None), 403, item("5"), item("6")) == ["", "", "", "changed"]


def test_selling_out_is_a_change_even_if_the_price_goes_too(watch):
    watch.use('fields = { price = { css = "i", type = "price" }, stock = { css = "b", type = "bool" } }')
    assert watch.story({"price": usd("5"), "stock": True}, {"price": None, "stock": False}) == ["", "changed"]


def test_an_alert_fires_on_the_edge_and_other_changes_are_kept_but_not_sent(watch):
    watch.use(SHOP + alert("new.price < 10", "{{ new.name }} is {{ new.price }}"))
    told = watch.story(*map(item, ["20", "15", "9", "8", None, "8", "12", "7"]))
    assert told == ["", "changed", "alert", "changed", "", "", "changed", "alert"]
    assert [notice.summary for notice in watch.notices] == ["Tea is 9 USD", "Tea is 7 USD"]
    assert watch.world.job().badge == 5


def test_each_sale_starts_anew(watch):
    watch.use(SHOP + alert("new.former"))
    sale, plain = item("5", "9"), item("9")
    assert watch.story(plain, sale, *[plain] * 4, sale) == ["", "alert", "changed", "", "", "", "alert"]


def test_an_alert_that_cannot_be_worked_out_says_so(watch):
    watch.use(SHOP + alert("new.name < 10"))
    watch.story(item("5"), item("6"))
    assert "cannot be worked out" in watch.notices[0].summary


def test_a_new_row_alerts_and_a_moved_or_repriced_one_does_not(watch):
    watch.use(SERIES + alert("added.volumes", "New: {{ added.volumes | map(attribute='title') | join }}"))
    one, two, cheap = ("One", "5"), ("Two", "6"), ("Two", "4")
    told = watch.story(
        volumes(one, two), volumes(two, one), volumes(one, ("Two", None)), volumes(one, cheap),
        volumes(("Three", "7"), one, cheap), volumes(("Four", "7"), one, cheap),
    )  # fmt: skip
    assert told == ["", "", "", "changed", "alert", "alert"]
    assert [notice.summary for notice in watch.notices] == ["New: Three", "New: Four"]


def test_ignored_fields_and_columns_are_no_change(watch):
    watch.use('watch.ignore_fields = ["volumes.price"]' + SERIES)
    assert watch.story(volumes(("One", "5")), volumes(("One", "6")), volumes(("Uno", "6"))) == ["", "", "changed"]


def test_an_alert_can_look_for_words_in_what_was_added(watch):
    watch.use(alert("'sale' in added.text"))
    assert watch.story("a", "a\n\nb", "a\n\nb\n\nA sale") == ["", "changed", "alert"]


def test_a_workflow_is_compared_on_its_fields(watch):
    watch.use(SHOP + '[[steps]]\ndo = "visit"\n[[steps]]\ndo = "sleep"\nfor = "1s"\n')
    assert watch.story(item("5"), item("5.0"), item("6")) == ["", "", "changed"]


def test_a_second_look_decides(watch):
    watch.use('watch.second_look = "30s"')
    watch.story("a", "a")
    assert len(watch.world.web.visits) == 2
    assert watch.cycle("b", "a") == []
    assert len(watch.cycle("b", "b")) == 1
    first, second = watch.world.web.visits[-2:]
    assert second.at - first.at >= 30 and first.session != second.session


def test_a_page_that_is_half_loaded_is_no_change_either_way(watch):
    half = unsettled(LONG[: LONG.index("Paragraph 6")] + "Loading…")
    assert watch.story(half, LONG, half, LONG) == [""] * 4


def test_a_page_that_never_settles_can_still_change(watch):
    assert watch.story(unsettled("It is 100"), unsettled("It is 99")) == ["", "changed"]


def test_a_stub_in_place_of_a_page_is_believed_only_if_it_stays(watch):
    assert watch.story(LONG, "Back soon", LONG, *["Closed"] * 4) == ["", "", "", "", "", "changed", ""]


def note(world, url, kind):
    with world.store.write() as txn:
        job = world.job()
        history.note_membership(txn, job, url, kind, world.now())
        save_job(txn, job)


def test_a_page_that_is_gone_and_then_unlinked_is_removed_once(watch):
    watch.story("a", 404, 404, 404)
    note(watch.world, watch.url, "removed")
    assert [change["kind"] for change in watch.changes()] == ["removed"]


def test_a_new_page_is_told_of_once_it_has_been_read(watch):
    watch.use("watch.broken_after = 9")
    watch.story(404, 404)
    note(watch.world, watch.url, "added")
    assert watch.story(404, "a", "a") == ["", "added", ""]


def test_a_baseline_raises_no_gain_or_loss_of_pages(watch):
    watch.story("a")
    note(watch.world, watch.url, "added")
    watch.settings["following"] = Following(depth=1)
    watch.story("a")
    note(watch.world, watch.url, "removed")
    assert watch.changes() == []


def test_kills_neither_drop_nor_double_a_change(world):
    urls = pages("a.test", 30)
    for cycle in range(4):
        world.web.result = lambda request, cycle=cycle: Result(content=Content(markdown=f"{request.url} {cycle}"))
        world.add(urls)
        while world.run_until_killed(lambda seen=len(world.web.visits): len(world.web.visits) > seen + 13):  # noqa: B008
            pass
    found = page_of_changes(world.store, world.job())["changes"]
    assert sorted((one["cycle"], one["url"]) for one in found) == sorted((n, url) for n in (2, 3, 4) for url in urls)
    assert world.job().badge == 90


def test_changes_are_paged_and_acknowledged_by_id(watch, monkeypatch):
    monkeypatch.setattr(changes, "KEPT_ACKNOWLEDGED", 2)
    watch.story(*"abcdef")
    store, job = watch.world.store, watch.world.job()

    def ids(**options):
        page = page_of_changes(store, job, **options)
        return [change["id"] for change in page["changes"]], page["next"]

    assert [ids(limit=2), ids(after=4), ids(after=2**70)] == [([1, 2], 2), ([5], None), ([], None)]
    assert [acknowledge(store, job, up_to=number)["badge"] for number in (1, 4, 2)] == [4, 1, 1]
    assert [ids(), ids(everything=True)] == [([5], None), ([3, 4, 5], None)]


def test_an_acknowledgement_during_a_crawl_holds(world):
    async def meanwhile():
        while world.job().badge < 8:
            await trio.sleep(0.05)
        cleared.append(acknowledge(world.store, world.job())["acknowledged"])

    cleared = []
    for text in "ab":
        world.web.result = lambda _, text=text: Result(content=Content(markdown=text))
        world.add(pages("a.test", 40))
        world.run(meanwhile=meanwhile if text == "b" else None)
    assert 0 < world.job().badge == 40 - cleared[0]


def test_the_audit_finds_a_wrong_badge(watch):
    watch.story("a", "b")
    job = watch.world.job()
    job.badge = 0
    with watch.world.store.read() as txn:
        assert list(history.faults(txn, job)) == ["badge is stored as 0, but counts as 1"]


def test_history_holds_each_value_once_and_is_bounded(watch, monkeypatch):
    monkeypatch.setattr(versions, "KEPT_VERSIONS", 3)
    watch.use(SHOP)

    def prices():
        found = history_of(watch.world.store, [watch.world.job()], watch.url)
        return [(one["cycle"], one["fields"]["price"]["amount"]) for one in found]

    watch.story(item("5"), item("5"), item(None), item("6"))
    assert prices() == [(1, "5"), (4, "6")]
    watch.story(item("7"), item("8"))
    assert prices() == [(4, "6"), (5, "7"), (6, "8")]


def test_unchanged_text_adds_no_row(watch):
    watch.story("a 1 day ago", "a 2 days ago")
    with watch.world.store.read() as txn:
        assert [len(list(txn.scan(table))) for table in ("watched", "versions", "changes")] == [1, 0, 0]
