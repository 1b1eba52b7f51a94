import contextlib
import random

import pytest
from msgspec import Struct, field

from crawler import extract
from crawler.model.errors import BadInput
from crawler.model.profile import Profile, Selector
from crawler.profiles.mistakes import Mistake
from crawler.profiles.shapes import Checker

WRONG_SETTINGS = [
    ("scrol = 1", "scrol", 'Did you mean "scroll"?'),
    ('wait-for = "p"', "wait-for", 'Did you mean "wait_for"?'),
    ("width = 400", "width", "viewport.width"),
    ('content = "doc"', "content", 'Did you mean "docs"?'),
    ('block = ["media", "font"]', "block[1]", 'Did you mean "fonts"?'),
    ("scroll = true", "scroll", "a whole number from 0 up to 10000"),
    ('render = "false"', "render", "without quotes"),
    ("viewport.width = 10", "viewport.width", "from 200 up to 8000"),
    ('viewport = "800x600"', "viewport", "width and height"),
    ("viewport.scroll = 1", "viewport.scroll", "above the first [table]"),
    ('keep = ["p", "a["]', "keep[1]", "not a CSS selector"),
    ('drop = "//div"', "drop", "XPath"),
    ('drop = ".a\xa0.b"', "drop", "invisible"),
    ('drop = "[title=“a”]"', "drop", "curly"),
    ('wait_for = "[data-page=2]"', "wait_for", "starts with a digit"),
    ('locale = "German"', "locale", "language tag"),
    ('user_agent = "a\\nb"', "user_agent", "line break"),
    ('headers.Host = "a"', "headers.Host", "cannot set"),
    ('headers.wait_for = "p"', "headers.wait_for", "above the [headers]"),
    ('headers = { A = "1", a = "2" }', "headers.a", "twice"),
    ('proxy = "ftp://a.example"', "proxy", "http, https or socks5"),
    ('render = false\nwait_for = "p"', "wait_for", "no browser"),
    ('render = false\nsave = "pdf"', "save", "no browser"),
    ('keep = "p"\ndrop = "p"', "keep", "nothing would be left"),
]


@pytest.mark.parametrize(("table", "prefix"), [("", ""), ('[hosts."a.com"]\n', 'hosts."a.com".')])
@pytest.mark.parametrize(("text", "key", "words"), WRONG_SETTINGS)
def test_a_wrong_setting_is_named_with_its_fix(refusal, table, prefix, text, key, words):
    message = refusal(table + text)
    assert message.startswith(f"shop.toml: {prefix}{key}: ")
    assert words in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("scroll = 1\nscroll = 2", "line 2: scroll is set twice"),
        ("keep = “main”", "curly quotes"),
        ('keep = "main”', "curly quotes"),
        ("scroll\xa0= 1", "no-break space"),
        ("render = False", "lower case"),
        ("scroll: 1", 'key = "value"'),
        ('keep = ".md\\:flex"', "single quotes"),
        ('keep = "main\nscroll = 1', "line 1: a quote is never closed"),
        ('keep = ["a"', "closing ]"),
        ('{"scroll": 1}', "JSON"),
        ("```toml\nscroll = 1\n```", "code fence"),
        ('extends = "ｄｏｃｓ"', 'Did you mean "docs"?'),
        ("", "sets nothing"),
        (b"PK\x03\x04\0\0", "not plain text"),
        pytest.param("#" * (2**20 + 1), "larger than 1 MiB", id="large"),
        pytest.param("a = " + "[" * 5000, "nested", id="deep"),
        pytest.param("a." * 100_000 + "a = 1", "nested", id="dotted"),
        pytest.param("scroll = " + "9" * 5000, "too long", id="digits"),
        ("[hosts.example.com]\nscroll = 1", "in quotes"),
        ('hosts."a.*.com".scroll = 1', "not one host's name"),
        ('hosts."a.com".scroll = 1\nhosts."A.com".scroll = 2', "twice"),
        ('hosts."a.com".extends = "docs"', "does not belong"),
        ('extends = "archive"\nhosts."a.com".render = false', 'hosts."a.com".save'),
        ('"\\u001b[2J" = 1', "\\x1b[2J"),
    ],
)
def test_a_faulty_file_gets_its_cause(refusal, text, words):
    assert words in refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        'headers = "Authorization: hunter2"',
        'headers = ["Authorization: hunter2"]',
        'headers."Authorization: hunter2" = ""',
        'headers.A = "hunter2\\nB: 1"',
        'headers.A = "hunter2…"',
        "headers.A = hunter2",
        'proxy = "me:hunter2@a.example"',
        'proxy = "http://me:hunter2#@a.example"',
        'proxy = "http://me:12/hunter2@a.example"',
        'hosts."https://me:hunter2@a.com".scrol = 1',
        'hosts."https://me:hunter2@a b".scroll = 1',
    ],
)
def test_no_message_holds_a_secret(refusal, text):
    assert "hunter2" not in refusal(text)


def test_a_pattern_with_flags_that_clash_is_refused(refusal):
    assert 'ignore_patterns[0]: "(?a)(?u)x" is not a regular' in refusal("watch.ignore_patterns = ['(?a)(?u)x']")


def test_a_long_line_of_escaped_quotes_is_explained_in_one_pass(refusal):
    assert "line 1: a quote is never closed" in refusal('description = "' + '\\"' * 100_000)


def test_each_field_is_checked_once_however_many_hosts_inherit_it(refusal, monkeypatch):
    checked, problem = [], extract.field_problem
    monkeypatch.setattr(extract, "field_problem", lambda field: checked.append(field.css) or problem(field))
    text = 'fields.a.css = "a"\nhosts."a.com".scroll = 1\nhosts."b.com".fields.b.css = "b["'
    assert refusal(text).startswith('shop.toml: hosts."b.com".fields.b: ')
    assert checked == ["a", "b["]


def test_any_value_for_any_key_loads_or_is_refused(load):
    chance = random.Random(1)
    keys = [*Profile.__struct_fields__, "extends", "width", '"a.com"', '""']
    values = ['""', '" "', '"a"', '"\\u0000"', "1", "-1", "nan", "true", "2020-01-01", "[]", "{}", '["a", 1]', "[{}]"]
    loaded = 0
    for _ in range(1000):
        key = chance.choice(["", 'hosts."a.com".']) + ".".join(chance.choices(keys, k=chance.choice([1, 1, 2, 3])))
        with contextlib.suppress(BadInput):
            loaded += isinstance(load(f"{key} = {chance.choice(values)}").for_host("a.com"), Profile)
    assert 0 < loaded < 1000


class Press(Struct, tag="press", tag_field="do"):
    on: Selector


class Pause(Struct, tag="pause", tag_field="do"):
    seconds: float = field(name="for")


class Script(Struct):
    moves: tuple[Press | Pause, ...] = ()


@pytest.mark.parametrize(
    ("move", "start"),
    [
        ({"do": "pause", "for": "x"}, "moves[1].for: it cannot be text"),
        ({"do": "pause"}, "moves[1].for: this key is missing"),
        ({"do": "paws"}, 'moves[1].do: "paws" is not one of the choices'),
        ({"for": 1}, "moves[1].do: this key is missing"),
        ({"do": "press", "on": "a["}, 'moves[1].on: "a[" is not a CSS selector'),
    ],
)
def test_messages_come_from_the_types_alone(move, start):
    checker = Checker(Script)
    with pytest.raises(Mistake) as caught:
        checker.table({"moves": [{"do": "pause", "for": 1}, move]}, checker.keys, ())
    assert str(caught.value).startswith(start)
