"""A profile's watch table: what is refused, and what its ignore keys do in the reader."""

import pytest

from crawler.children.messages import Read
from crawler.model.errors import BadInput
from crawler.model.page import Snapshot
from crawler.model.visit import Request
from crawler.visitor.reader import read

FIELDS = '\nfields = { price = { css = "i", type = "price" }, note = { css = "p" } }'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('watch.ignore = "//div"', r"watch.ignore\[0\]: .* is XPath"),
        ('watch.ignore_patterns = "(a"', "is not a regular expression"),
        (r'watch.ignore_patterns = "\bx"', "is a backspace"),
        ('watch.ignore_fields = "prize"' + FIELDS, 'Did you mean "price"'),
        ('watch.second_look = "soon"', "is not a duration"),
        ('watch.second_look = "1d"', "1h at most"),
        ('watch.second_look = "1s"\nsteps = [{ do = "visit" }]', "never run twice"),
        ('watch.alerts = [{ when = "new.prize < 1" }]' + FIELDS, 'new has no "prize"'),
        ('watch.alerts = [{ when = "price < 1" }]' + FIELDS, 'Did you mean "new.price"'),
        ('watch.alerts = [{ when = "old.price < 1" }]' + FIELDS, "no change could set it off"),
        ('watch.alerts = [{ when = "new.text", say = "{{ new" }]', r"alerts\[0\].say: this is not a template"),
        ('hosts."a.test".watch.ignore = "["', 'hosts."a.test".watch.ignore'),
    ],
)
def test_a_mistake_is_named(world, text, cause):
    with pytest.raises(BadInput, match=cause):
        world.profile(text)


@pytest.mark.parametrize("fields", ["", FIELDS])
def test_what_is_ignored_is_no_change_and_stays_in_the_record(watch, fields):
    watch.use("content = 'all'\nwatch = { ignore = '.ad', ignore_patterns = 'Seen \\d+ times' }" + fields)
    profile = watch.settings["profile"]

    def page(advert, count, word):
        body = f"<p>{word} <span class=ad>{advert}</span> Seen {count} times</p><i>$5</i>"
        request = Request(url=watch.url, listed=watch.url, profile=profile, fields=profile.fields)
        return read(Read(request, Snapshot(url=watch.url, body=body), None))

    assert watch.story(page("Hats", 1, "Tea"), page("Boots", 2, "Tea"), page("Maps", 3, "Pot")) == ["", "", "changed"]
    (record,) = watch.world.records()
    assert "Pot Maps Seen 3 times" in record["markdown"] and "masked" not in record
