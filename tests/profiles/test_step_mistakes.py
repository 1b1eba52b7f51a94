import contextlib
import random

import pytest

from crawler.model.errors import BadInput
from crawler.workflow import Workflow

FIRST = "{ id = 'a', do = 'visit', fields.price = { css = 'p', type = 'price' } }"
LAST = "{ id = 'z', do = 'visit' }"
BODY = "steps = [{ do = 'visit' }]"


@pytest.mark.parametrize(
    ("step", "key", "fix"),
    [
        ("do = 'vist'", ".do", 'Did you mean "visit"?'),
        ("do = 'sleep', for = '3 dys'", ".for", "Write it like 90s"),
        ("do = 'sleep', for = 12", ".for", "Write it like 90s"),
        ("do = 'sleep', until = 09:00:00", ".until", "is not a time"),
        ("do = 'sleep'", "", "either for or until"),
        ("do = 'visit', id = 'a'", ".id", "another step"),
        ("do = 'visit', id = 'url'", ".id", "a meaning of its own"),
        ("do = 'visit', id = 'go-ahead'", ".id", '"go_ahead"'),
        ("do = 'visit', if = 'a.prise < 1'", ".if", 'Did you mean "price"?'),
        ("do = 'visit', if = 'price < 1'", ".if", 'Did you mean "a.price"?'),
        ("do = 'visit', if = 'z.ok'", ".if", "has not run"),
        ("do = 'visit', if = 'round > 1'", ".if", "no name"),
        ("do = 'visit', if = 'a.title | lowr'", ".if", 'Did you mean "lower"?'),
        ("do = 'visit', if = '{{ a.ok }}'", ".if", "Leave out"),
        ("do = 'visit', if = 'a.status = 200'", ".if", "not an expression"),
        ("do = 'visit', if = ' '", ".if", "not an expression"),
        ("do = 'visit', if = ''", ".if", "not an expression"),
        ("do = 'visit', url = '/reserve'", ".url", "{{ url }}"),
        ("do = 'visit', url = '{{ url }/x'", ".url", "not a template"),
        ("do = 'visit', fields.p = '.price'", ".fields.p", "css ="),
        ("do = 'visit', fields.p.css = 'a['", ".fields.p", "selector"),
        ("do = 'visit', fields.p.css = '#{{ b }}'", ".fields.p.css", "no name"),
        ("do = 'visit', fields.p = { css = 'a', pattern = '(?a)(?u)x' }", ".fields.p", "not a regular expression"),
        ("do = 'visit', fields.p = { css = 'a', pattern = '{{ url }}' }", ".fields.p.pattern", "css and xpath"),
        ("do = 'visit', fields.ok.css = 'a'", ".fields.ok", "another name"),
        ("do = 'visit', actions = [{ fill = 'a' }]", ".actions[0].value", "missing"),
        ("do = 'visit', actions = [{ click = 'a', press = 'b' }]", ".actions[0]", "exactly one"),
        ("do = 'visit', actions = [{ click = '//a' }]", ".actions[0].click", "XPath"),
        ("do = 'visit', actions = [{ evaluate = 'f({{ url }})' }]", ".actions[0].evaluate", "as the argument"),
        ("do = 'approval', ask = '{% if a %}b{% endif %}'", ".ask", "no {% statements"),
        ("do = 'approval', ask = 'Go?', default = 'approve'", ".default", "deadline"),
        ("do = 'set', values.n = 'n + 1'", ".values.n", "no name"),
        ("do = 'set', values.m = 'n', values.n = 1", ".values.m", "no name"),
        ("do = 'set', if = 'n', values.n = 1", ".if", "no name"),
        pytest.param(f"do = 'sleep', for = 0x{'f' * 4000}", ".for", "text in quotes", id="a vast number"),
        ("do = 'set', values.z = 1", ".values.z", "another step"),
        ("do = 'set', values.n = nan", ".values.n", "NaN"),
        (f"do = 'loop', until = 'a.ok', {BODY}", ".max", "sure to end"),
        ("do = 'loop', max = 2, steps = []", ".steps", "no steps"),
        (f"do = 'each', in = 'a.price', {BODY}", ".in", "not a list"),
        ("do = 'each', in = 'a.links', steps = [{ do = 'visit', if = 'value.x' }]", ".steps[0].if", "one value"),
    ],
)
def test_a_wrong_step_is_refused_with_its_key_and_a_fix(refusal, step, key, fix):
    message = refusal(f"steps = [{FIRST}, {{ {step} }}, {LAST}]")
    assert message.startswith(f"shop.toml: steps[1]{key}: ")
    assert fix in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("render = false\nsteps = [{ do = 'visit', actions = [{ click = 'a' }] }]", "cannot act"),
        (f"fields.n.css = 'p'\nsteps = [{FIRST}]", "no step would read"),
        (f"hosts.'a.com'.{BODY}", "does not belong"),
        ("login = { name = 'a', signed_in = 'a[' }", "login.signed_in"),
        ("[steps]\ndo = 'visit'", "[[steps]]"),
        *(("steps = [{ do = 'loop', max = 1, " * n + BODY + "}]" * n, "nest") for n in (9, 150)),
    ],
    ids=lambda text: text[:30],
)
def test_keys_that_cannot_work_together_are_refused(refusal, text, words):
    assert words in refusal(text)


def test_any_step_is_refused_or_can_begin(load):
    chance = random.Random(3)
    keys = {
        "visit": ["url", "fields", "fields.a.css", "actions", "once", "id", "if"],
        "sleep": ["for", "until"],
        "approval": ["ask", "deadline", "default"],
        "set": ["values", "values.a"],
        "loop": ["max", "every", "while"],
        "each": ["in", "as", "max"],
    }
    values = ["''", "'a'", "'url'", "'1s'", "'{{ url }}'", "'{{- 1 }}'", "2", "true", "nan", "2031-01-01", "[1]", "{}"]
    begun = 0
    for _ in range(600):
        kind = chance.choice(list(keys))
        pairs = [f"{key} = {chance.choice(values)}" for key in chance.sample(keys[kind], chance.randint(1, 2))]
        body = [BODY] * (kind in ("loop", "each"))
        with contextlib.suppress(BadInput):
            profile = load("\n".join(["[[steps]]", f"do = '{kind}'", *pairs, *body]))
            begun += bool(Workflow(profile).begin("http://a.test/", 0))
    assert 20 < begun < 600
