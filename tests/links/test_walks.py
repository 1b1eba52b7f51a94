"""Finding a site's pages, whatever the timing, and again in each cycle."""

import contextlib
import random

import pytest

from crawler.engine import cycling
from crawler.model.failure import Cause
from crawler.model.job import Settings
from crawler.model.profile import Profile
from crawler.model.record import Record
from crawler.model.visit import Request
from crawler.store import levels
from crawler.store.chunk import Chunk, Settled, commit
from crawler.store.cycles import extend_list, import_list, join_more, next_cycle, retry_failed
from tests.engine.harness import World
from tests.links.conftest import HOME, Site
from tests.store.stores import to_do

SLEEPY = '[[steps]]\nid = "page"\ndo = "visit"\n\n[[steps]]\ndo = "sleep"\nfor = "60s"\n'


def test_pages_come_level_by_level_in_the_order_of_their_links(site):
    site.pages = {"/": ["/b#top", "/a", "https://b.test/", "/x.png"], "/a": ["/c", "/b"], "/b": ["/d"], "/c": ["/e"]}
    assert site.crawl(depth=2) == ["/", "/b", "/a", "/d", "/c"]
    assert len(site.fetched()) == 5


@pytest.mark.parametrize("seed", range(4))
def test_kills_timing_and_levels_that_join_in_parts_change_nothing(tmp_path, monkeypatch, seed):
    chance = random.Random(seed)
    pages = {f"/{n}": [f"/{chance.randrange(120)}" for _ in range(5)] for n in range(100)}
    pages |= {f"/{n}": f"/{chance.choice([1, 2, 'end', 'other'])}" for n in range(100, 120)}
    outcomes = []
    for kills, most_at_once in ((0, 1000), (6, 2 + seed)):
        monkeypatch.setattr(levels, "MOST_AT_ONCE", most_at_once)
        with contextlib.closing(World(tmp_path / str(kills))) as world:
            site = Site(world)
            site.pages, world.web.seconds = pages, lambda url: chance.random()
            site.add("/0", depth=4, max_pages=90)
            for _ in range(kills):
                until = len(world.web.visits) + chance.randrange(3, 14)
                assert world.run_until_killed(lambda: len(world.web.visits) >= until)  # noqa: B023
            world.run()
            outcomes.append((site.had(), site.had("ok")))
    assert outcomes[0] == outcomes[1]
    assert len(outcomes[0][0]) == 90 > len(outcomes[0][1])


def test_a_large_level_joins_in_parts_and_none_of_it_is_fetched_meanwhile(site, monkeypatch):
    monkeypatch.setattr(levels, "MOST_AT_ONCE", 4)
    world, links, parts = site.world, [f"/{letter}" for letter in "abcdefghij"], []
    site.pages = {"/": links}
    site.add(depth=1)
    (item,) = to_do(world.store, world.job())
    record = Record.of(
        item.url, world.web.result(Request(url=item.url, listed=item.url, profile=Profile())), cycle=1, now=0
    )
    commit(world.store, Chunk(settled=[Settled(item, record)]), world.now())
    assert (world.job().total, world.job().pending, world.job().joining) == (5, 4, 1)

    def noting(store, job, now):
        join_more(store, job, now)
        parts.append((world.job().total, len(site.fetched()), job.id in world.supervisor.at_work))

    monkeypatch.setattr(cycling, "join_more", noting)
    world.run()
    assert parts == [(9, 0, True), (11, 0, True)]
    assert (site.had("ok"), sorted(site.fetched())) == (["/", *links], links)


def test_a_page_is_had_once_under_all_its_spellings_and_redirects(site):
    same = ["/index.html", "http://A.test:80/?utm_source=x", "/p?b=1&a=%7e", "/p?a=~&b=1&fbclid=2"]
    site.pages = {"/": [*same, "/old", "/one", "/two"], "/old": "/", "/one": "/new", "/two": "/new", "/new": ["/new"]}
    site.world.web.seconds = lambda url: 2 if url.endswith("/one") else 0.1
    site.crawl(depth=3)
    assert site.had("ok") == ["/", "/p?b=1&a=%7e", "/one"]
    assert site.world.not_ok() == {f"{HOME}/old": Cause.DOUBLE, f"{HOME}/two": Cause.DOUBLE}


def test_the_scope_takes_in_named_hosts_and_where_the_list_redirects(site):
    links = ["/in", "https://x.b.test/", "https://notb.test/", "https://away.test/"]
    site.pages = {"/": "https://www.a.test/", "https://www.a.test/": links}
    assert site.crawl(depth=2, hosts=("*.b.test",)) == ["/", "https://www.a.test/in", "https://x.b.test/"]


def test_a_found_page_goes_on_behalf_of_the_list_and_never_of_itself(site):
    a, b, c = "https://me:secret@a.test/", "https://b.test/", "https://c.test/"
    site.pages = {a: [f"{b}x", c], c: [f"{c}y"]}
    asks, ask = [], site.world.web.ask
    site.world.web.ask = lambda request: asks.append(request) or ask(request)
    site.crawl(a, b, depth=2, hosts=("c.test",))
    assert [site.requests[url].listed for url in (f"{b}x", c, f"{c}y")] == [b, a, a]
    assert site.requests[f"{c}y"].led_by == (HOME, "https://c.test")
    assert [(each.listed, each.led_by) for each in asks if each.url == f"{c}robots.txt"] == [(a, (HOME, HOME))]


def test_a_later_cycle_reports_gains_and_losses_but_no_broken_link(site):
    site.pages = {"/": ["/a", "/b?utm_id=1"], "/a": ["/under"], "/broken": 404}
    site.crawl(depth=2)
    site.pages["/"] = ["/b?utm_id=2", "/c", "/broken"]
    next_cycle(site.world.store, site.world.job(), None, site.world.now())
    assert sorted(site.had()) == ["/", "/a", "/b?utm_id=1", "/under"]  # an export in mid-cycle lacks nothing
    site.world.run()
    assert site.had() == ["/", "/b?utm_id=1", "/c", "/broken"]
    assert sorted(site.news) == [("added", "/c"), ("removed", "/a"), ("removed", "/under")]
    assert site.world.job().badge == 3


@pytest.mark.parametrize(("status", "later"), [(403, []), (404, [("removed", "/leaf")])])
def test_a_failed_hub_keeps_its_pages_unless_it_stays_gone(site, status, later):
    site.pages = {"/": ["/hub"], "/hub": ["/leaf"]}
    site.crawl(depth=2)
    site.pages["/hub"] = status
    assert (site.crawl(depth=2), site.news) == (["/", "/hub", "/leaf"], [])
    site.crawl(depth=2)
    assert site.news == later


def test_pages_behind_a_hub_that_loads_for_the_first_time_are_no_news(site):
    site.pages = {"/": ["/hub"], "/hub": 403, "/leaf": ["/deep"]}
    site.crawl(depth=3)
    site.pages["/hub"] = ["/leaf"]
    assert (site.crawl(depth=3), site.news) == (["/", "/hub", "/leaf", "/deep"], [])


def test_pages_that_only_the_cap_or_the_depth_moves_are_no_news(site):
    site.pages = {"/": ["/a", "/b"], "/b": ["/c"]}
    site.crawl(depth=2, max_pages=3)
    site.pages["/"] = ["/new", "/a", "/b"]
    assert site.crawl(depth=2, max_pages=3) == ["/", "/new", "/a"]
    site.pages["/"] = ["/b"]
    assert site.crawl(depth=2, max_pages=3) == ["/", "/b", "/c"]
    assert (site.crawl(depth=1), site.crawl(depth=2), site.crawl()) == (["/", "/b"], ["/", "/b", "/c"], ["/"])
    assert sorted(site.news) == [("added", "/new"), ("removed", "/a"), ("removed", "/new")]


def test_a_retried_hub_is_followed_as_if_it_had_never_failed(site):
    site.pages = {"/": ["/hub", "/a"], "/hub": 403, "/a": ["/b"], "/b": ["/c"], "/c": ["/d"]}
    site.crawl(depth=3)
    site.pages["/hub"] = ["/c"]
    assert retry_failed(site.world.store, site.world.job(), site.world.now()) == 1
    site.world.run()
    assert site.had("ok") == ["/", "/hub", "/a", "/c", "/b", "/d"]
    assert site.fetched()[5:] == ["/hub", "/d"]


def test_an_edit_in_mid_cycle_ends_as_a_fresh_job_would_and_repeats_nothing_settled(site):
    site.pages = {"/": ["/a", "/b"], "/a": ["/slow", "/c"], "/b": ["/under"], "/other": ["/a"], "/c": ["/d"]}
    site.world.web.seconds = lambda url: 100 if url.endswith("/slow") else 0.1
    site.add(depth=2)
    site.world.run(stop_after=20)
    before = len(site.fetched())
    assert site.crawl("/other", "/c", depth=3) == ["/other", "/c", "/a", "/d", "/slow"]
    assert (sorted(site.fetched()[before:]), site.world.job().cycle) == (["/d", "/other", "/slow"], 1)


def test_found_pages_keep_their_checkpoints_through_an_edit(site):
    site.pages = {"/": ["/a"], "/a": ["/b"]}
    site.add(depth=2, profile=SLEEPY)
    site.world.run(stop_after=10)
    assert site.world.job().waiting == 3
    assert site.crawl("/new", "/", depth=2, profile=SLEEPY) == ["/new", "/", "/a", "/b"]
    assert site.fetched() == ["/", "/a", "/b", "/new"]


@pytest.mark.parametrize(("depth", "had"), [(0, ["/", "/a", "/x"]), (1, ["/", "/a", "/x", "/y"])])
def test_extending_a_list_begins_no_cycle_and_lasts_into_the_next(site, depth, had):
    site.pages, world = {"/": ["/a"], "/x": ["/y"]}, site.world
    site.crawl(depth=depth)
    for _ in range(2):
        job = extend_list(world.store, world.job(), [HOME + path for path in ("/", "/a", "/x", "/x")], world.now())
        world.run()
    assert (site.had(), sorted(site.fetched()), job.cycle, job.listed) == (had, had, 1, 3)
    next_cycle(world.store, world.job(), None, world.now())
    assert world.job().total == 3
    world.run()
    assert (site.had(), site.news) == (had, [])


@pytest.mark.parametrize("mapped", [True, False])
def test_a_sitemap_s_gains_and_losses_are_news_and_a_user_s_are_not(site, mapped):
    world = site.world
    urls = [f"{HOME}/a", f"{HOME}/b"]
    import_list(world.store, name="job", source="s", urls=urls, settings=Settings(out="out"), now=1, mapped=mapped)
    world.run()
    next_cycle(world.store, world.job(), [f"{HOME}/b", f"{HOME}/c"], world.now())
    world.run()
    assert site.news == [("added", "/c"), ("removed", "/a")] * mapped
    assert world.job().badge == 2 * mapped


@pytest.mark.parametrize("seed", range(6))
def test_the_audit_holds_under_any_order_of_edits_retries_and_stops(site, monkeypatch, seed):
    monkeypatch.setattr(levels, "MOST_AT_ONCE", [1000, 1][seed % 2])
    chance, world = random.Random(seed), site.world
    paths = [f"/{n}" for n in range(12)] + ["/", "/index.html", "/1?utm_id=1"]
    profile = SLEEPY if seed % 3 == 0 else None
    world.web.seconds = lambda url: chance.random()
    site.add(depth=2, profile=profile)
    for _ in range(25):
        site.pages = {path: chance.choice([404, 403, "/end", *[chance.sample(paths, 3)] * 6]) for path in paths}
        match chance.randrange(4):
            case 0:
                retry_failed(world.store, world.job(), world.now())
            case 1:
                extend_list(world.store, world.job(), [HOME + chance.choice(paths)], world.now())
            case _:
                cap = chance.choice([None, 6])
                site.add(*chance.sample(paths, 2), depth=chance.randrange(4), max_pages=cap, profile=profile)
        world.run(stop_after=chance.choice([0.5, 2, 4, 70]))
    world.run()
    assert len(site.had()) == len(set(site.had())) == world.job().total
