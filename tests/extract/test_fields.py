"""Fields, from a snapshot to the values and reasons in a result."""

import random
import re
import tomllib
from decimal import Decimal
from pathlib import Path

import msgspec
import orjson
import pytest
from babel.numbers import format_currency, get_currency_precision

from crawler.children.messages import Read
from crawler.extract import field_problem
from crawler.model.failure import Cause, Failure
from crawler.model.fields import Field, Price
from crawler.model.page import Frame, Snapshot
from crawler.model.visit import Request
from crawler.visitor.reader import read

URL = "https://shop.example/a/b"


def result_of(body, fields, *, url=URL, failure=None, values=None, **snapshot):
    fields = msgspec.convert(fields, dict[str, Field])
    assert [field_problem(field) for field in fields.values()] == [None] * len(fields)
    request = Request(url=url, listed=url, fields=fields)
    return read(Read(request, Snapshot(url=url, body=body, **snapshot), failure, values or {}))


def value(markup, lang="", url=URL, **field):
    """The value, with a price as it prints, or else None and the reason."""
    content = result_of(f"<html lang='{lang}'><h1>Shop</h1>{markup}", {"x": field}, url=url).content
    found = content.fields["x"]
    assert (found is None) == ("x" in content.missing)
    return (None, content.missing["x"]) if found is None else str(price) if (price := Price.from_json(found)) else found


def of_text(text, type, lang="", url=URL):
    return value(f"<div id=x>{text}</div>", lang, url, css="#x", type=type)


def json_ld(data):
    return f"<script type='application/ld+json'>{orjson.dumps(data).decode()}</script>"


@pytest.mark.parametrize(
    ("text", "lang", "price"),
    [
        ("$1,299.00", "", "1299.00 USD"),
        ("1.299,00 €", "", "1299.00 EUR"),
        ("１，９８０円", "", "1980 JPY"),
        ("CHF 1'299.–", "", "1299 CHF"),
        ("Fr. 1’299.50", "de-CH", "1299.50 CHF"),
        ("1&nbsp;299,00 zł", "", "1299.00 PLN"),
        ("₹1,29,999", "", "129999 INR"),
        ("Rs. 1,299/-", "en-IN", "1299 INR"),
        ("R$ 1.299,90", "", "1299.90 BRL"),
        ("R$ 1.299", "", "1299 BRL"),
        ("CA$19.99", "", "19.99 CAD"),
        ("US $19.99", "en-AU", "19.99 USD"),
        ("$19.99 CAD", "en-US", "19.99 CAD"),
        ("$19.99", "en-CA", "19.99 CAD"),
        ("19,99 $ CA", "", "19.99 CAD"),
        ("$1.299", "es-CL", "1299 CLP"),
        ("$3.459", "en-US", "3.459 USD"),
        ("1,799 €", "de", "1.799 EUR"),
        ("1.299 €", "", "1299 EUR"),
        ("1.299 €", "en", "1299 EUR"),
        ("€1,299", "", "1299 EUR"),
        ("KWD 1.250", "", "1.250 KWD"),
        ("1,250 DT", "fr", "1.250 TND"),
        ("١٢٫٥٠٠ د.ك", "ar", "12.500 KWD"),
        ("¥1,980", "", "1980 JPY"),
        ("¥19.80", "zh-Hans", "19.80 CNY"),
        ("1万9800円（税込）", "ja", "19800 JPY"),
        ("1 299 kr", "sv", "1299 SEK"),
        ("1 299 kr", "", "1299"),
        ("49,- €", "", "49 EUR"),
        ("19€99", "fr", "19.99 EUR"),
        ("1 299 руб.", "", "1299 RUB"),
        ("Rp1.299.000", "", "1299000 IDR"),
        ("19 € 99", "fr", "19.99 EUR"),
        ("Pack of 2 €15", "en", "15 EUR"),
        ("19 €<sup>99</sup>", "", "19.99 EUR"),
        ("PKR 1\u060c234", "", "1234 PKR"),
        ("$ 1.234,00", "nl-SR", "1234.00 SRD"),
        ("99¢", "", "0.99 USD"),
        ("1 299€00", "", "1299.00 EUR"),
        ("$.99", "", "0.99 USD"),
        ("-$5.00", "", "-5.00 USD"),
        ("Kettle - $5", "", "5 USD"),
        ("Pack of 2 $15, 20% off", "", "15 USD"),
        ("19,99 € 3 left", "", "19.99 EUR"),
        ("Price: 1299", "", "1299"),
        ("$19<sup>99</sup>", "", "19.99 USD"),
        ("$19⁹⁹", "", "19.99 USD"),
        ("<sup>$</sup>1,299<sup>.99</sup>", "", "1299.99 USD"),
        ("<b>19</b> <span class=price-cents>99</span> €", "", "19.99 EUR"),
        ("<div>19,</div><div class=fraction>99</div>€", "", "19.99 EUR"),
        ("$19<sup>1</sup>", "", "19 USD"),
        ("$<!-- -->1<!-- -->9", "", "19 USD"),
        ("<i>$19.99</i><i>$19<b>.</b></i><i>99</i>", "", "19.99 USD"),
        ("<del>$20</del> <ins>$15</ins>", "", "15 USD"),
        ("<s>$20</s><i class=sr-only>Original price was: $20.</i> $15", "", "15 USD"),
        ("<i data-crawler-look=struck>$20</i>$15<i hidden>$9</i>", "", "15 USD"),
        ("<i class=old-price>20 €</i> 15 €", "", "15 EUR"),
    ],
)
def test_a_price_is_read_as_people_write_it(text, lang, price):
    assert of_text(text, "price", lang) == price


@pytest.mark.parametrize(
    ("text", "type", "reason"),
    [
        ("Was $20 now $15", "price", "more than one price"),
        ("20€15€", "price", "more than one price"),
        ("$20 €20", "price", "more than one price"),
        ("$10–20", "price", "range"),
        ("10 - 20 €", "price", "range"),
        ("$1.5M", "price", "rounded"),
        ("£2.5m", "price", "rounded"),
        ("$2 bn", "price", "rounded"),
        ("$5 trillion", "price", "rounded"),
        ("1e30", "number", "digits"),
        ("3 & 5 March 2026", "date", "range"),
        ("10:30 March 2026", "date", "no whole date"),
        ("Only 2 left", "price", "no price"),
        ("Sold out", "price", "no price"),
        ("KWD 1,250", "price", "ambiguous"),
        ("$1.299", "price", "ambiguous"),
        ("<b>$19</b><b>99</b>", "price", "ambiguous"),
        ("<del>$20</del> Sold out", "price", "struck"),
        ("$1,23,4", "price", "not a number"),
        ("1.299", "number", "ambiguous"),
        ("4.5 out of 5", "number", "more than one"),
        ("9" * 30, "number", "digits"),
        ("03/04/2026", "date", "ambiguous"),
        ("31/02/2026", "date", "calendar"),
        ("3–5 March 2026", "date", "range"),
        ("March 2026", "date", "no whole date"),
        ("2 days ago", "date", "no whole date"),
        ("Ships soon", "bool", "neither"),
        ("Click here", "url", "not an http"),
        ("", "text", "empty"),
    ],
)
def test_what_is_not_sure_is_null_with_a_reason(text, type, reason):
    found, why = of_text(text, type)
    assert found is None and reason in why


def test_prices_formatted_for_a_locale_are_read_back():
    draw = random.Random(4)
    homes = "en-US:USD en-GB:GBP en-IN:INR de-DE:EUR de-CH:CHF fr-FR:EUR fr-CA:CAD nl-NL:EUR pl-PL:PLN pt-BR:BRL"
    homes += " ja-JP:JPY ko-KR:KRW zh-CN:CNY sv-SE:SEK da-DK:DKK cs-CZ:CZK ru-RU:RUB tr-TR:TRY he-IL:ILS es-MX:MXN"
    homes += " es-CL:CLP vi-VN:VND ar-KW:KWD en-ZA:ZAR th-TH:THB uk-UA:UAH"
    for lang, currency in (home.split(":") for home in homes.split()):
        for digits in range(1, 11):
            amount = Decimal(draw.randrange(10**digits)).scaleb(-get_currency_precision(currency))
            text = format_currency(amount, currency, locale=lang.replace("-", "_"))
            assert of_text(text, "price", lang) == f"{amount} {currency}", text


def test_a_word_that_ends_the_names_of_two_months_is_taken_for_neither():
    assert of_text("Hotvle Hvse 4, 2026", "date", "mus")[0] is None


@pytest.mark.parametrize(
    ("text", "type", "reason"), [("many", "text", "no number"), ("9" * 30, "number", "over 18 digits")]
)
def test_an_xpath_number_that_cannot_be_kept_is_null(text, type, reason):
    found, why = value(f"<p>{text}", xpath="number(//p)", type=type)
    assert found is None and reason in why


def test_no_text_makes_reading_fail():
    draw = random.Random(7)
    parts = [*"0159.,' -–$€¥%万/:T٣²e", "kr", "USD", "<sup>", "</sup>", "<b>", "<br>", "2026", "may", "000", "\u066b"]
    for _ in range(500):
        text = "".join(draw.choices(parts, k=draw.randrange(1, 9)))
        fields = {type: {"css": "#x", "type": type} for type in ("price", "number", "date", "url", "bool")}
        lang = draw.choice(["", "de", "x-y", "zz-ZZ", "en-001", "sr-Latn-RS", "und"])
        content = result_of(f"<html lang={lang!r}>a<p id=x>{text}", fields, url="https://a.zz/").content
        assert {name for name, found in content.fields.items() if found is None} == content.missing.keys()


@pytest.mark.parametrize(
    ("text", "type", "lang", "expected"),
    [
        ("1.299", "number", "de", 1299),
        ("1.299", "number", "en", 1.299),
        ("(1,299 reviews)", "number", "en", 1299),
        ("0,125", "number", "", 0.125),
        ("−3,5 °C", "number", "", -3.5),
        ("2.5m", "number", "", 2.5),
        ("3 de març de 2026", "date", "ca", "2026-03-03"),
        ("120 m²", "number", "", 120),
        ("03/04/2026", "date", "en-US", "2026-03-04"),
        ("03/04/2026", "date", "en-GB", "2026-04-03"),
        ("03/04/2026", "date", "fr", "2026-04-03"),
        ("03/14/2026", "date", "", "2026-03-14"),
        ("03.04.2026", "date", "", "2026-04-03"),
        ("Out on Tuesday, March 3rd, 2026 at 5pm", "date", "", "2026-03-03"),
        ("3. März 2026", "date", "de", "2026-03-03"),
        ("3 de marzo de 2026", "date", "es", "2026-03-03"),
        ("3 марта 2026 г.", "date", "ru", "2026-03-03"),
        ("２０２６年３月４日", "date", "", "2026-03-04"),
        ("<time datetime=2026-03-04T10:00Z>today</time>", "date", "", "2026-03-04T10:00:00+00:00"),
        ("In stock", "bool", "", True),
        ("Out of stock", "bool", "", False),
        ("<a href=../c>more</a>", "url", "", "https://shop.example/c"),
        (" Two\n <b>w</b>ords<p>and more<script>x</script><i hidden>no</i>", "text", "", "Two words\nand more"),
    ],
)
def test_other_types_follow_the_page_s_customs(text, type, lang, expected):
    assert of_text(text, type, lang) == expected


def test_english_alone_or_against_the_domain_does_not_settle_a_date():
    assert of_text("03/04/2026", "date", "en")[0] is None
    assert of_text("03/04/2026", "date", "en-US", "https://shop.co.uk/")[0] is None
    assert of_text("$5", "price", "en-US", "https://shop.com.au/") == "5 AUD"


def test_the_first_price_that_is_shown_and_not_struck_is_the_price():
    page = "<p hidden><b class=p>$1</b></p><s><b class=p>$20</b></s><b class=p>$15</b><b class=p>$99</b>"
    assert value(page, css=".p", type="price") == "15 USD"
    assert value(page, xpath="//b/text()", type="price") == "15 USD"
    assert value(page, css=".p", type="price", struck=True) == "20 USD"
    assert value(page, css="p .p", type="price") == (None, "the price is hidden")
    assert value("<b class=p>Sold out</b><b class=p>$99</b>", css=".p", type="price")[0] is None


def test_a_dot_in_a_machine_value_is_a_decimal_point():
    page = "<p itemscope><meta itemprop=price content=1.299><meta itemprop=priceCurrency content=EUR>"
    page += "<p><b data-p=1.299>1,30 €</b>"
    assert value(page, "de", css="[itemprop=price]", type="price") == "1.299 EUR"
    assert value(page, "de", css="b", attr="data-p", type="price") == "1.299 EUR"
    assert value(page, "de", xpath="//b/@data-p", type="number") == 1.299


def test_json_ld_is_followed_through_graphs_and_ids_but_not_into_related_products():
    related = {"@type": "Product", "name": "Lid", "offers": {"price": 2, "priceCurrency": "USD"}}
    product = {"@type": ["Product"], "name": "Pot &amp; pan", "isRelatedTo": related, "offers": [{"@id": "#o"}]}
    offer = {"@id": "#o", "price": "1.299", "priceCurrency": "EUR", "availability": "https://schema.org/InStock"}
    page = json_ld({"@graph": [product, offer]})
    assert value(page, "de", json_ld="Product.offers.price", type="price") == "1.299 EUR"
    assert value(page, json_ld="Product.offers.availability", type="bool") is True
    assert value(page, json_ld="Product.name", all=True) == ["Pot & pan"]
    assert value(page, json_ld="Book.name") == (None, "the page has no JSON-LD of type Book")


def test_several_offers_are_not_one_price():
    page = json_ld({"@type": "Product", "offers": [{"price": 5}, {"price": 7.5}]})
    assert "several prices" in value(page, json_ld="Product.offers.price", type="price")[1]
    assert value(page, json_ld="Product.offers[1].price", type="price") == "7.5"


def test_each_row_has_its_own_values_and_reasons():
    page = "<li id=a><a href=/1>One</a> <b>$5</b><li id=b><a href=/2>Two</a> <i>gone</i>"
    cells = {"id": {"attr": "id"}, "name": {"xpath": "//a"}, "price": {"css": "b", "type": "price"}}
    cells["gone"] = {"css": "i", "type": "exists"}
    content = result_of(page, {"books": {"css": "li", "type": "rows", "fields": cells}}).content
    assert content.fields["books"] == [
        {"id": "a", "name": "One", "price": {"amount": "5", "currency": "USD"}, "gone": False},
        {"id": "b", "name": "Two", "price": None, "gone": True},
    ]
    assert content.missing == {"books[1].price": 'nothing matches "b"'}


def test_a_pattern_narrows_the_text_and_decides_a_bool():
    assert value("<p>4.5 out of 5", css="p", type="number", pattern=r"(\S+) out") == 4.5
    assert value("<p>Ships soon", css="p", type="bool", pattern="(?i)ships") is True
    assert value("<button>Buy</button>", css="button", type="bool", attr="disabled") is False
    assert value("<p><p>", xpath="count(//p)", type="number") == 2


def test_fields_reach_into_shadow_roots_frames_and_furniture():
    page = "<nav><b>1</b></nav><p><template shadowrootmode=open><b>2</b></template></p><iframe data-crawler-frame=f>"
    fields = {"x": {"css": "b", "type": "number", "all": True}}
    assert result_of(page, fields, frames={"f": Frame(URL, "<b>3</b>")}).content.fields == {"x": [1, 2, 3]}


def test_a_json_response_is_read_by_path():
    body = b'{"currency": "GBP", "items": [{"cost": 9.5, "id": 7}]}'
    rows = {"json": "items", "type": "rows", "fields": {"cost": {"json": "cost", "type": "price"}}}
    fields = {"rows": rows, "id": {"json": "$.items[0].id", "type": "number"}, "no": {"css": "p"}}
    assert result_of(body, fields, media_type="application/json").content.fields == {
        "rows": [{"cost": {"amount": "9.5", "currency": "GBP"}}],
        "id": 7,
        "no": None,
    }


def test_a_page_with_no_text_is_ok_only_if_a_field_was_found():
    page, blank = "<title>T</title><meta name=n content=5>", Failure(Cause.NO_CONTENT, "blank")
    for failure in (None, blank):
        content = result_of(page, {"n": {"css": "meta"}}, failure=failure).content
        assert (content.title, content.fields) == ("T", {"n": "5"})
        absent = {"n": {"css": "b"}, "e": {"css": "b", "type": "exists"}}
        assert result_of(page, absent, failure=failure).failure.cause is Cause.NO_CONTENT
    assert result_of(page, {}, values={"n": 1}).content.fields == {"n": 1}
    assert result_of(page, {"n": {"css": "meta"}}, failure=Failure(Cause.HTTP, "404")).content is None


def test_matches_inside_one_another_cannot_multiply_a_page():
    assert "holds over" in value("<div>" * 400 + "word " * 20_000, css="div", all=True)[1]


@pytest.mark.parametrize(
    ("field", "problem"),
    [
        ({}, "does not say where"),
        ({"css": "a", "xpath": "//a"}, "both css and xpath"),
        ({"css": "a["}, "CSS selector"),
        ({"css": ""}, "CSS selector"),
        ({"css": "//a"}, "is XPath"),
        ({"css": "a::text"}, "::text"),
        ({"xpath": "//a["}, "XPath 1.0"),
        ({"json_ld": "price"}, "a type and then keys"),
        ({"json": "a", "attr": "href"}, "attr names"),
        ({"css": "a", "pattern": "("}, "regular expression"),
        ({"css": "a", "type": "rows"}, "need fields"),
        ({"css": "a", "type": "rows", "fields": {"n": {"json": "a"}}}, "fields.n: its rows are found by css"),
    ],
)
def test_a_field_that_cannot_be_read_is_refused(field, problem):
    assert problem in field_problem(msgspec.convert(field, Field))


def test_prices_compare_by_value_within_one_currency():
    euros, dollars = Price(Decimal("2879.20"), "EUR"), Price(Decimal("2879.2"), "USD")
    assert euros == 2879.2 == dollars and euros != dollars and 10 < euros <= Price(Decimal("2879.2"), "EUR")
    assert str(3000 - euros * 0.5) == "1560.400 EUR" and euros / euros == 1
    assert Price.from_json(euros.to_json()) == euros
    with pytest.raises(TypeError, match="different currencies"):
        assert euros < dollars


def test_the_example_in_the_manual_gives_the_record_shown_there():
    manual = (Path(__file__).parents[2] / "docs/fields.md").read_text()
    profile, record = re.findall(r"```\w+\n(.*?)```", manual, re.S)
    page = "<h1>Tide Tables</h1><p class=price>1.299,00 €<ul class=series><li><a href=/2>Volume 2</a></ul>"
    page += json_ld({"@type": "Product", "offers": {"availability": "InStock"}})
    content = result_of(page, tomllib.loads(profile)["fields"]).content
    assert {"fields": content.fields, "missing": content.missing} == orjson.loads(record)


@pytest.mark.parametrize(
    ("text", "type", "expected"),
    [
        *((text, "number", -12) for text in ["-TSh12", "−TSh 12", "-USD 12", "-R$ 12", "-Rs. 12", "-S/12", "-₭ 12"]),
        *((text, "number", 12) for text in ["Size-M12", "- 12", "-Rating 12", "-(12)", "--12"]),
        ("-TSh12.50", "price", "-12.50"),
        ("-₭12", "price", "-12"),
        ("Refund: -USh 12.50", "price", "-12.50"),
        ("$10<sup>23</sup>", "number", 10.23),
        ("10<sup>.23</sup>", "number", 10.23),
        ("10<sup><a href=#note>23</a></sup>", "number", 10),
        ("10<sup>23</sup>", "price", "10.23"),
    ],
)
def test_a_minus_and_raised_digits_keep_their_meaning(text, type, expected):
    assert of_text(text, type) == expected


@pytest.mark.parametrize(
    "text",
    ["10<sup>23</sup>", "10<sup>3</sup> m", "10<sup>-10</sup>", "2<sup><i>10</i></sup>", "10²³", "10³", "-Ush 5"],
)
def test_what_may_be_a_power_or_a_minus_is_null(text):
    found, why = of_text(text, "number")
    assert found is None and "ambiguous" in why
