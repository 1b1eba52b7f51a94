"""What holds for any list."""

import csv
import io
import json
import subprocess
import sys
from contextlib import suppress

from ada_url import URL
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.lists import parse_url, read_list
from crawler.lists.address import NotAUrl, to_url
from crawler.lists.arguments import safe_name
from crawler.lists.text import read_text
from crawler.model.errors import BadInput

quick = settings(derandomize=True, deadline=None, max_examples=150, database=None)
paths = st.text("abé日/,;?=&#()._-%", max_size=12)
url_lists = st.lists(paths.map("https://example.com/{}x".format), min_size=1, max_size=6)
PIECES = [
    "https://",
    "a.com",
    "url",
    "<urlset>",
    "<html>",
    "sep=",
    "\ufeff",
    "\u200b",
    "é",
    *"/\n\r\t ,;|\"'[]{}()<>:@#.1",
]


def urls_of(data):
    return read_list(["-"], stdin=io.BytesIO(data), fetch=None).urls


@quick
@given(url_lists, st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.booleans())
def test_a_table_reads_the_same_however_it_is_saved(urls, separator, encoding, titled):
    rows = [["My pages"], []] * titled + [["Title", "URL"]] + [["One, two; three", url] for url in urls]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    assert urls_of(text.getvalue().encode(encoding)) == list(dict.fromkeys(urls))


@quick
@given(url_lists, st.sampled_from(["{}", "- {}", "[x](<{}>)", '"{}",']))
def test_lines_and_json_give_back_what_was_written(urls, form):
    lines = "\n".join(map(form.format, urls))
    assert urls_of(lines.encode()) == urls_of(json.dumps(urls).encode()) == list(dict.fromkeys(urls))


@settings(quick, max_examples=400)
@given(st.binary(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=30).map(lambda some: "".join(some).encode()))
def test_any_input_gives_fetchable_urls_or_bad_input(data):
    with suppress(BadInput):
        for url in urls_of(data):
            assert URL(url).protocol in ("http:", "https:")
            assert parse_url(url) == url


@quick
@given(st.text(max_size=150) | st.sampled_from(["nul", "CON.a", "aux.", "..", "é" * 99]))
def test_any_text_gives_a_safe_name(text):
    name = safe_name(text)
    assert 0 < len(name.encode()) <= 100
    assert name[0] != "." != name[-1]
    assert not set(name) & set('<>:"/\\|?* \0')
    assert name.split(".")[0].lower() not in ("con", "nul", "aux")


def judged(text):
    try:
        return to_url(text)
    except NotAUrl as reason:
        return str(reason)


labels = st.sampled_from(["a", "www", "xn--a", "-", "0x1", "1", "com", "md", "localhost", "txt", "a" * 70])
addresses = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "https://", "http://"]),
    st.lists(labels, min_size=1, max_size=4).map(".".join),
    st.just("") | st.text("a/@\\%:[]()*_#?.\"'", max_size=6).map("/{}".format),
)


@settings(quick, max_examples=400)
@given(addresses, st.sampled_from(["{}", "- {}", "12. {}", "* [a]({})"]))
def test_shortcuts_for_usual_lines_agree_with_the_full_rules(address, form):
    """A space in front rules the shortcuts out."""
    assert judged(address) == judged(f" {address}")
    line = form.format(address)
    assert list(read_text(line)) == list(read_text(f" {line}"))


def test_importing_loads_no_heavy_reader():
    code = "import sys, crawler.lists; sys.exit(bool({'turbohtml', 'python_calamine'} & sys.modules.keys()))"
    subprocess.run([sys.executable, "-c", code], check=True)
