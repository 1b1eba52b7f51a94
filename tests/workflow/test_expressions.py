import random
from decimal import Decimal
from urllib.parse import unquote

import pytest
import turbohtml
from ada_url import URL

from crawler.model.duration import parse_duration
from crawler.model.fields import Price
from crawler.workflow import escaping
from crawler.workflow.expressions import ExpressionError, expression, template
from crawler.workflow.values import Allowance


def euros(amount):
    return {"amount": amount, "currency": "EUR"}


NAMES = {
    "old": {"price": euros("20.00"), "items": 3},
    "new": {"price": euros("9.50"), "title": "{{ 7 * 7 }}"},
    "dollars": Price(Decimal("5"), "USD"),
    "gone": None,
    "rows": [{"price": euros("19")}, {"price": None}, {"price": euros("9.1")}],
}


@pytest.mark.parametrize(
    ("source", "value"),
    [
        ("new.price < old.price * 0.9", True),
        ("9 < new.price <= 9.5", True),
        ("new.price == 9.5 and new.price in [9.5]", True),
        ("[9.5 in [new.price], [new.price] == [{'amount': '9.5', 'currency': 'EUR'}]]", [True, True]),
        ("[new.price, {'amount': '9.5', 'currency': 'EUR'}, 1, 1.0] | unique", [euros("9.50"), 1]),
        ("[[1, 'a'], [1, 'b']] | max(attribute=0)", [1, "a"]),
        ("[[1, 'a'], [2, 'b'], [1, 'c']] | sort(true, attribute=0) | join(attribute=1)", "bac"),
        ("'12345678901234567890' | int", 12345678901234567890),
        (r"['\ud83d\ude00', {'a': '\ud83d'} | string]", ["😀", '{"a":"\ufffd"}']),
        ("old.price - new.price", euros("10.50")),
        ("new.price / old.price", 0.475),
        ("new.price.amount * 0.5", 4.75),
        ("[dollars < new.price, dollars > new.price, dollars != new.price]", [False, False, True]),
        ("[gone.price < 1, gone.price >= 1, gone.price != 1, gone.a == gone.b, 1 not in gone]", [False] * 5),
        ("[gone == none, gone.a.b is none, new != null, gone is not defined]", [True] * 4),
        ("[gone * 2, -gone, gone ~ 'a', gone | length, gone[1:], 1 / 0, 'x' | int, rows[9], [] | first]", [None] * 9),
        ("gone | default(3)", 3),
        ("old.items", 3),
        ("[new.__class__, new.title.__class__, dollars.from_json]", [None] * 3),
        ("rows | map(attribute='price') | min", euros("9.1")),
        ("rows | sum(attribute='price')", None),
        ("rows | selectattr('price') | sum(attribute='price')", euros("28.1")),
        ("rows | selectattr('price', 'lt', 10) | length", 1),
        ("rows | sort(attribute='price') | map(attribute='price.amount')", [9.1, 19, None]),
        ("' A,b'.strip().lower().split(',') | reverse | join('-')", "b-a"),
        ("'%03d %.2f' | format(7, new.price)", "007 9.50"),
        ("(2.5 | round, range(1, 3), [1, 2, 1] | unique)", [3, [1, 2], [1, 2]]),
    ],
)
def test_an_expression_gives_data(source, value):
    assert expression(source).value(NAMES) == value


def test_a_filtered_list_can_be_made_a_list_again():
    assert expression("[1, 2, 3] | select('gt', 1) | list == [2, 3]").holds({})


def test_a_template_prints_prices_and_never_evaluates_a_value():
    text = template("{{ new.price }} {{ new.title }} {{ gone }} {{ 6 / 2 }} {#a}{{ '!' if gone }}").text(NAMES)
    assert text == "9.50 EUR {{ 7 * 7 }} null 3 {#a}"


@pytest.mark.parametrize(
    "source",
    [
        *("9 ** 9 ** 9", "(9 ** 19) ** 60", "'a' * 10 ** 9", "[1] * 10 ** 9", "range(10 ** 9)", "'%999999999d' % 1"),
        *("'%999999999d' | format(1)", "'%*d' | format(9, 1)", "'a' | center(10 ** 9)", "'a'.ljust(10 ** 9)"),
        *("1 | round(10 ** 9)", "range(99999) | join(range(99999) | join)", "lipsum(9)", "new | attr('get')"),
        *("range(99999) | map('string') | map('replace', '', range(999) | join)", "(" * 3000 + "1" + ")" * 3000),
        *("1" + " + 1" * 2000, "9" * 5000, "1e999", "rows | map(new.title)", "new.title < 3", "dollars + new.price"),
    ],
    ids=lambda source: source[:40],
)
def test_what_is_unbounded_unknown_or_senseless_is_an_error(source):
    with pytest.raises(ExpressionError):
        expression(source).value(NAMES)


def test_any_expression_gives_a_value_or_an_expression_error():
    chance = random.Random(1)
    values = [*NAMES, "new.price", "new.title", "0", "-1.5", "[]", "{}", "true", "{[]: 1}", "rows[1:]", "'é'"]
    signs = [*"+-*/%~<", "**", "//", "==", " in ", " and "]
    from crawler.workflow.filters import FILTERS, TESTS

    gave = 0
    for _ in range(1500):
        one, other = chance.choices(values, k=2)
        call = chance.choice(["", f"({other})", f"(attribute={other})"])
        forms = [f"{chance.choice(signs)}{other}", f"|{chance.choice([*FILTERS])}{call}", f"[{other}]", f"[:{other}]"]
        try:
            expression(one + chance.choice([*forms, f" is {chance.choice([*TESTS])}{call}"])).value(NAMES)
            gave += 1
        except ExpressionError:
            pass
    assert 300 < gave < 1500


def filled(escape, source, **names):
    with Allowance():
        return escape(template(source).parts(names))


@pytest.mark.parametrize(
    ("source", "base", "url"),
    [
        ("{{ u }}/reserve", "http://a.test/p/", "http://a.test/p/reserve"),
        ("{{ u }}/reserve?n=1", "http://a.test/p?id=3#top", "http://a.test/p/reserve?id=3&n=1"),
        ("{{ u }}?page={{ 2 }}", "http://a.test/p", "http://a.test/p?page=2"),
        ("{{ u }}&page=2", "http://a.test/p?q=a", "http://a.test/p?q=a&page=2"),
        ("{{ u }}{{ 'a&b' }}", "http://a.test/?q=", "http://a.test/?q=a%26b"),
        ("{{ u }}{{ '.b.test' }}", "http://a.test", "http://a.test/.b.test"),
        ("https://{{ u }}.a.test/", "de", "https://de.a.test/"),
    ],
)
def test_a_url_builds_on_its_base(source, base, url):
    assert filled(escaping.url, source, u=base) == url


@pytest.mark.parametrize(
    ("source", "value"),
    [
        *(("http://a.test/p/{{ v }}/x", value) for value in ("..", ".", "")),
        *(("{{ v }}/x", value) for value in ("file:///x", "javascript:1", "/relative")),
        ("http://a.test/p/.{{ v }}", "."),
        ("http://a.test{{ v }}", ".b.test"),
        ("http://{{ v }}.a.test/", "b.test/"),
    ],
)
def test_a_value_cannot_lead_a_url_elsewhere(source, value):
    with pytest.raises(ExpressionError):
        filled(escaping.url, source, v=value)


def test_any_text_stays_text_in_a_url_and_a_selector():
    from html import escape

    chance = random.Random(2)
    for _ in range(300):
        text = "".join(chance.choices("a1-\"'\\ ]),>#/?%&é日\n*", k=chance.randint(1, 6)))
        assert unquote(URL(filled(escaping.url, "http://a.test/{{ v }}", v=text)).pathname[1:]) == text
        page = turbohtml.parse(f'<p id="other">no</p><p id="{escape(text)}">yes</p>')
        for source in ("#{{ v }}", '[id="{{ v }}"]', "[id='{{ v }}']", "p[id={{ v }}]:nth-child({{ 2 }})"):
            assert [found.text for found in page.select(filled(escaping.css, source, v=text))] == ["yes"]
        for source in ("//p[@id={{ v }}]", "//p[@id='{{ v }}']", '//p[{{ 2 }}][concat("x", @id)="x{{ v }}"]'):
            assert [found.text for found in page.xpath(filled(escaping.xpath, source, v=text))] == ["yes"]


def test_durations_are_read_as_people_write_them():
    texts = ["90s", "1h30m", " 3 Days ", "1.5h", "2w", "250ms", "１２ｓ"]
    assert [parse_duration(text) for text in texts] == [90, 5400, 259_200, 5400, 1_209_600, 0.25, 12]


@pytest.mark.parametrize("text", ["", "12", "3 dys", "-1s", "1M", "1,5h", "nan", "99999999d"])
def test_a_doubtful_duration_is_refused(text):
    with pytest.raises(ValueError, match=r"Write|Give"):
        parse_duration(text)
