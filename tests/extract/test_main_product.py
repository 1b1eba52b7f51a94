"""The page's main product, found with no selector."""

import msgspec
import orjson
import pytest

from crawler.extract import field_problem
from crawler.extract.fields.reading import read_fields
from crawler.extract.fields.source import Source
from crawler.model.fields import Field, Price
from crawler.model.page import Snapshot
from crawler.profiles import load_profile

URL = "https://shop.example/kettle"
FIELDS = load_profile("price-watch")[1].fields


def facts(markup, *things, url=URL):
    scripts = "".join(f"<script type=application/ld+json>{orjson.dumps(thing).decode()}</script>" for thing in things)
    body = f"<html lang=en><title>Kettle | Shop</title>{scripts}<body><main><h1>Kettle</h1>{markup}"
    values, missing = read_fields(FIELDS, Source(Snapshot(url=url, body=body)))
    assert {name for name, value in values.items() if value is None} == set(missing)
    return {name: str(price) if (price := Price.from_json(value)) else value for name, value in values.items()} | {
        "why": missing.get("price")
    }


def offer(price=None, **more):
    return {"@type": "Offer", "price": price, "priceCurrency": "USD"} | more


def product(offers, name="Kettle", **more):
    return {"@type": "Product", "name": name, "offers": offers} | more


def part(price, kind="UnitPriceSpecification", **more):
    return {"@type": kind, "price": price} | more


def meta(**tags):
    return "".join(f"<meta property='product:{key.replace('__', ':')}' content='{tags[key]}'>" for key in tags)


TOASTER = product(offer(99), "Toaster", url="/toaster")
VARIANTS = product([offer(20, url="/kettle?variant=1"), offer(30, url="/kettle?variant=2")])


@pytest.mark.parametrize(
    "things",
    [
        [product(offer(20))],
        [product(offer("$20", priceCurrency=None))],
        [product([offer(20), offer("20.00")])],
        [{"@graph": [product({"@id": "#o"}), offer(20) | {"@id": "#o"}]}],
        [{"@type": "ItemPage", "mainEntity": product(offer(20))}],
        [offer(20, itemOffered={"@type": "Product", "name": "Kettle"})],
        [{"@type": "ProductGroup", "name": "Kettle", "hasVariant": [product(offer(20), size) for size in "SM"]}],
        [{"@type": "Book", "name": "Kettle", "workExample": {"@type": "Book", "offers": offer(20)}}],
        [product({"@type": "AggregateOffer", "lowPrice": 20, "highPrice": 20, "priceCurrency": "USD"})],
        [product({"@type": "AggregateOffer", "priceCurrency": "USD", "offers": [{"price": 20}]})],
        [product([offer(0), offer(20)])],
        [product([offer(12, itemCondition="https://schema.org/UsedCondition"), offer(20)])],
        [product(offer(20, shippingDetails={"shippingRate": {"value": 4}}))],
        [product(offer(priceSpecification=[part(4, "DeliveryChargeSpecification"), part(20)]))],
        [product(offer(priceSpecification=[part(5, priceComponentType="Installment"), part(20)]))],
        [product(offer(priceSpecification=[part(40, referenceQuantity={"unitCode": "KGM"}), part(20)]))],
        [product(offer(20), isRelatedTo=TOASTER)],
        [TOASTER, product(offer(20))],
        [product(offer(99), "Kettle lid"), product(offer(20))],
        [{"@type": "ItemList", "itemListElement": [TOASTER]}, product(offer(20))],
        [{"@type": "Product", "name": "Kettle", "aggregateRating": {}}, product(offer(20))],
    ],
)
def test_the_price_is_the_main_products_however_json_ld_puts_it(things):
    found = facts("", *things)
    assert (found["name"], found["price"], found["on_sale"]) == ("Kettle", "20 USD", False)


@pytest.mark.parametrize(
    "markup",
    [
        "<div itemscope itemtype=https://schema.org/Product><b itemprop=name>Kettle</b>"
        "<p itemprop=offers itemscope itemtype=https://schema.org/Offer><s itemprop=price>€30</s>"
        "<b itemprop=price>€20</b><link itemprop=availability href=https://schema.org/InStock></p>"
        "<ul class=related><li itemprop=offers itemscope><b itemprop=price>€99</b></ul></div>",
        "<div typeof=schema:Product><b property=schema:name>Kettle</b><p property=schema:offers typeof=schema:Offer>"
        "<meta property=schema:priceCurrency content=EUR><b property=schema:price content=20>twenty</b>"
        "<link property=schema:availability href=https://schema.org/InStock></div>",
        meta(price__amount=20, price__currency="EUR", availability="in stock", title="Kettle | Shop"),
        meta(price__amount=30, sale_price__amount=20, price__currency="EUR", availability="instock", title="Kettle"),
    ],
)
def test_microdata_rdfa_and_open_graph_serve_as_well(markup):
    found = facts(markup)
    assert (found["name"], found["price"], found["in_stock"]) == ("Kettle", "20 EUR", True)


@pytest.mark.parametrize(
    ("markup", "things", "why"),
    [
        ("<p>$20", [], "describes no product"),
        ("", [TOASTER], "describes no product"),
        ("", [{"@type": "ItemList", "itemListElement": [product(offer(20))]}], "describes no product"),
        ("<div class=related><p itemscope itemtype=Product><b itemprop=price>$9</b></div>", [], "describes no product"),
        ("", [product(offer(1), "Red one"), product(offer(2), "Blue one")], "2 products"),
        ("", [product(offer("0.00"))], "no price above 0"),
        ("", [VARIANTS], "from 20 USD to 30 USD"),
        ("<p>$20 – $30", [VARIANTS], "from 20 USD to 30 USD"),
        ("<p><b>$20</b> – <b>$30</b>" + meta(price__amount=20), [VARIANTS], "from 20 USD to 30 USD"),
        ("", [product({"lowPrice": 20, "highPrice": 30})], "from 20 to 30"),
        ("<p><s>$20</s> <b>$15</b>", [product(offer(20))], "strikes through"),
        ("<p><b>$15</b><b class=price_oldPrice__5_zAQ>$20</b>", [product(offer(20))], "strikes through"),
        ("<p><b>Was $20</b> <b>Now $15</b>", [product(offer(20))], "calls the former price"),
        ("<p><b class=compare-at>$20</b> <b class=sale-price>$15</b>", [product(offer(20))], "calls the former price"),
        ("<p class=price>$22.00", [product(offer(20))], "It shows 22.00 USD"),
        ("<p>$5.45<p>20.00 AED", [product(offer(20))], "another currency"),
    ],
)
def test_a_price_that_is_not_sure_is_null_with_the_reason(markup, things, why):
    found = facts(markup, *things)
    assert (found["price"], found["on_sale"]) == (None, None)
    assert why in found["why"]


def test_the_address_the_page_or_open_graph_picks_the_variant():
    assert facts("", VARIANTS, url=f"{URL}?variant=2&utm_source=x")["price"] == "30 USD"
    assert facts("<p>$30.00</p><select><option>$20.00</select>", VARIANTS)["price"] == "30 USD"
    assert facts(meta(price__amount=30), VARIANTS)["price"] == "30 USD"


@pytest.mark.parametrize(
    ("markup", "more", "former"),
    [
        ("", {"priceSpecification": part(30, priceType="https://schema.org/StrikethroughPrice")}, "30 USD"),
        ("", {"priceSpecification": part(20, priceType="ListPrice")}, None),
        ("<p><del>$30</del> <ins>$20</ins>", {}, "30 USD"),
        ("<p><del>$30</del> $20 <i>Free shipping over $50</i>", {}, "30 USD"),
        ("<div><p>$20<sup>00</sup><p class=old-price>$30</div>", {}, "30 USD"),
        ("<div><p>$20<p>Was: $1,030.50</div>", {}, "1030.50 USD"),
        ("", {"priceSpecification": part(29.99996, priceType="ListPrice")}, "30.00 USD"),
        ("<p><b>$20</b> <i class=c-price--lg--old>$30</i>", {}, "30 USD"),
        ("<p><b class=price--rrp>$30</b> <b>$20</b>", {}, "30 USD"),
        ("<p><b class='price cross'>$30</b> <b>$20</b>", {}, "30 USD"),
        ("<div><p>Regular price <b>$20</b><p>Sale price <b>$20</b> <s>$30</s></div>", {}, "30 USD"),
        ("<p><b class=regular-price>$20</b> <i class=price>or 4 of $5</i>", {}, None),
        ("<p class=price>€18.00<p class=price>$5.00 a month", {}, None),
        ("<p><del hidden>$30</del> <b>$20</b>", {}, None),
        ("<p>$20<p>Size <s>42</s>", {}, None),
        ("<p>$20<p>Shipping <s>$30</s> free", {}, None),
        ("<p>$20<div class=related><s>$30</s> $25</div>", {}, None),
        ("<p>$20<ul><li><a href=/lid><img src=l.png></a><s>$30</s> <b>$20</b></ul>", {}, None),
    ],
)
def test_the_former_price_is_the_main_products_own(markup, more, former):
    found = facts(markup, product(offer(20, **more)))
    assert (found["price"], found["former_price"], found["on_sale"]) == ("20 USD", former, former is not None)


@pytest.mark.parametrize(
    ("states", "in_stock"),
    [(["InStock"], True), (["SoldOut"], False), (["PreOrder"], False), (["OutOfStock", "InStock"], True), ([""], None)],
)
def test_a_product_is_in_stock_if_any_offer_at_its_price_is(states, in_stock):
    offers = [offer(20, availability=f"https://schema.org/{state}") for state in states]
    assert facts("", product(offers))["in_stock"] is in_stock


@pytest.mark.parametrize(
    "odd", [None, 7, {"price": 1e30}, "x", [[{}]], {"@id": "#p"}, {"@type": None, "price": {}, "offers": [None]}]
)
def test_malformed_markup_is_no_price_and_no_crash(odd):
    keys = ("name", "url", "hasVariant", "mainEntity", "priceSpecification", "availability")
    assert facts("", product(odd) | dict.fromkeys(keys, odd) | {"@id": "#p"})["price"] is None


def test_a_product_field_stands_alone_and_has_its_own_type():
    def field(**keys):
        return msgspec.convert(keys, Field)

    assert field(product="price").type == "price"
    assert field_problem(field(product="price", type="price")) is None
    assert "Take the other keys out" in field_problem(field(product="price", css=".price"))
    assert "not in a row" in field_problem(field(css="li", type="rows", fields={"x": {"product": "name"}}))


def test_thousands_of_shown_offers_are_a_range_and_too_many_are_refused():
    prices = [f"{20 + cents / 100:.2f}" for cents in range(2000)]
    shown = "".join(f"<p>${price}</p>" for price in prices)
    assert "from 20.00 USD to 39.99 USD" in facts(shown, product([offer(price) for price in prices]))["why"]
    assert "over 5,000 offers" in facts("", product([offer(20)] * 5001))["why"]
