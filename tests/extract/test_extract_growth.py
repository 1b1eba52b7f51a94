"""Ten times the page takes about ten times the calls."""

import cProfile
import pstats

import pytest

from tests.extract.test_fields import json_ld, result_of

FIELDS = {"price": {"product": "price"}, "figures": {"css": "p", "type": "price", "all": True}}


def many_former_prices(count):
    prices = list(range(1, count))
    offer = {"price": prices, "priceSpecification": {"priceType": "ListPrice", "price": prices}}
    return json_ld({"@type": "Product", "offers": offer})


PAGES = {
    "breaks": lambda count: "<br>\n" * count,
    "breaks-between-empty-blocks": lambda count: "<p></p><br> " * count,
    "rows": lambda count: "<table>" + "<tr><td rowspan=2>a<td>b" * count,
    "raised-cents": lambda count: "<p>" + "<b>$1</b><sup>99</sup> " * count,
    "former-prices": many_former_prices,
}


def calls(body):
    with cProfile.Profile() as profile:
        assert result_of(f"<h1>Shop</h1>a{body}", FIELDS).content
    return pstats.Stats(profile).total_calls


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_work_grows_no_faster_than_the_page(page):
    calls(page(2))  # loads what is loaded once
    assert calls(page(400)) < 12 * calls(page(40))
