"""The documented trackers, run through the real command from cycle to cycle."""

import re
from pathlib import Path

import orjson

DOCS = Path(__file__).parents[2] / "docs"


def follow(crawler, web, profile, pages):
    """The changes that each cycle raises."""
    crawler.write_list([web.url("/watched")])
    for page in pages:
        web.pages["/watched"] = page
        crawler.output("start", "urls.txt", "--delay", "0", "--profile", str(profile))
    changes = crawler.json("changes", "urls")
    return [[change for change in changes if change["cycle"] == cycle + 1] for cycle in range(len(pages))]


def alerts_of(cycles):
    return [[alert for change in changes for alert in change.get("alerts", [])] for changes in cycles]


def series(*prices):
    rows = (f"<li><a href=/{n}>Volume {n}</a> <p class=price>{price}</p>" for n, price in enumerate(prices, 1))
    return f"<title>Tide Tables</title><h1>Tide Tables</h1><ul class=volumes>{''.join(rows)}</ul>"


def kettle(price, former=""):
    product = {"@type": "Product", "name": "Kettle", "offers": {"price": price, "priceCurrency": "EUR"}}
    markup = f"<script type=application/ld+json>{orjson.dumps(product).decode()}</script>"
    return f"<title>Kettle</title>{markup}<h1>Kettle</h1><p><del>{former}</del> <b>€{price}</b></p>"


def test_the_book_series_alerts_on_the_next_volume_and_on_each_discount_that_begins(crawler, web):
    full, cut = "$12.00", "<del>$12.00</del> $8.00"
    pages = [series(full, full), series(full, full, full), series(cut, full, full), series(full, cut, full)]
    assert alerts_of(follow(crawler, web, DOCS / "examples" / "book-series.toml", pages)) == [
        [],
        ["New in Tide Tables: Volume 3"],
        ["On sale: Volume 1"],
        ["On sale: Volume 2"],
    ]


def test_price_watch_sees_a_sale_begin_and_end_and_is_not_broken_after_it(crawler, web):
    profile = crawler.folder / "sale.toml"
    example = re.search(r"```toml\n(.*?)```", (DOCS / "prices.md").read_text(), re.DOTALL)[1]
    profile.write_text(example.replace("[[watch", "watch.broken_after = 1\n[[watch", 1))
    cycles = follow(crawler, web, profile, [kettle(30), kettle(20, "€30"), kettle(30), kettle(30)])
    assert alerts_of(cycles) == [[], ["Kettle is down from 30 EUR to 20 EUR"], [], []]
    assert [len(changes) for changes in cycles] == [0, 1, 1, 0]
    assert (cycles[2][0]["new"]["on_sale"], cycles[2][0]["new"]["former_price"]) == (False, None)
