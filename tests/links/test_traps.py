"""Endless sites are bounded, and large ones are not. The store is driven with no engine, for speed."""

import itertools
import zlib
from datetime import date, timedelta
from urllib.parse import urljoin

from crawler.model.page import Content
from crawler.model.record import Record
from crawler.model.visit import Result
from crawler.store import traps
from crawler.store.chunk import Chunk, Settled, commit
from tests.links.conftest import HOME
from tests.store.stores import to_do


def walk(site, start, page, most=2500):
    """`page` gives the text and links of a path."""
    job, store, had = site.add(start, depth=10_000), site.world.store, []
    while items := to_do(store, job, 50):
        chunk = Chunk()
        for item in items:
            had.append(path := item.url.removeprefix(HOME))
            text, links = page(path)
            content = Content(markdown=text, links=[urljoin(item.url, link) for link in links])
            chunk.settled.append(Settled(item, Record.of(item.url, Result(content=content), cycle=1, now=1)))
        commit(store, chunk, 1)
        assert len(had) < most
    return had


def test_a_calendar_is_bounded_and_its_events_are_found(site):
    def page(path):
        if not path.startswith("/events/"):
            return "A concert", []
        day = date.fromisoformat(f"{path.removeprefix('/events/')}-01"[:10])
        months = [f"/events/{day + timedelta(days):%Y-%m}" for days in (31, -1)]
        days = [f"/events/{day:%Y-%m}-{n:02}" for n in range(1, 29)]
        return f"{day:%A %B %Y}", [*months, *days, f"/login?next={path}"][: 31 if len(path) < 16 else 0] + (
            ["/concert"] if path == "/events/2027-02" else []
        )

    had = walk(site, "/events/2027-01", page, 300)
    assert "/concert" in had
    assert site.world.job().trapped


def test_numbers_past_the_last_page_are_bounded(site):
    def page(path):
        number = int(path.rpartition("=")[2])
        return f"Page {number}: nothing here", [f"?page={number + step}" for step in (1, 2, 3, 4, 5)]

    assert len(walk(site, "/list?page=1", page)) < traps.MOST_FROM_ALIKE + 10


def test_paths_that_grow_are_bounded(site):
    assert len(walk(site, "/", lambda path: ("Not found", [f"{name}/" for name in "abcde"]))) < 600


def test_filters_in_every_combination_are_bounded(site):
    def page(path):
        chosen = path.partition("?")[2].split("&") if "?" in path else []
        free = [name for name in "abcdefgh" if not any(each[0] == name for each in chosen)]
        links = ["?" + "&".join([*chosen, f"{name}={value}"]) for name, value in itertools.product(free, "xyz")]
        return f"goods{zlib.crc32(path.encode())}", links

    assert len(walk(site, "/shop", page, 1000)) > 8 * 3 + 28 * 9


def test_long_pagination_and_its_items_are_whole(site):
    def page(path):
        number = int(path.rpartition("=")[2])
        if "id=" in path:
            return f"Item {number}", ["/item?page=0"]
        return f"Page {number}", [f"/item?id={number * 2}", f"/item?id={number * 2 + 1}"] + [
            f"?page={later}" for later in range(number + 1, min(number + 9, 600))
        ]

    assert len(walk(site, "/item?page=0", page)) == 1800


def test_a_dated_archive_that_says_something_is_whole(site):
    days = [f"/diary/{date(2020, 1, 1) + timedelta(n):%Y/%m/%d}" for n in range(200)]

    def page(path):
        return f"entry{zlib.crc32(path.encode())}", days[days.index(path) + 1 :][:4]

    assert walk(site, days[0], page) == days
