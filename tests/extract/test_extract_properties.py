import html
import re

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.extract import extract, wall
from crawler.model.page import Snapshot
from crawler.model.profile import Profile
from tests.extract.sample_pages import URL, read_back, whole

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)
TEXT = st.text("ab1 .*_`[]()<>#-+|\\&;!~=:", min_size=1, max_size=20).filter(str.strip)
TAGS = "p div ul ol li dl dt dd blockquote pre code b i a h1 h2 table tr td th span sup figure main article details"
SOUP = st.lists(
    st.sampled_from([f"<{end}{tag}>" for tag in TAGS.split() for end in ("", "/")])
    | st.sampled_from(["<a href=/x>", "<br>", "<hr>", "<td colspan=2>", "<td rowspan=3>", "<img src=/p>", *["@"] * 5]),
    max_size=40,
)


def numbered(parts: list[str]) -> str:
    return "".join(f" w{n}w " if part == "@" else part for n, part in enumerate([*parts, "@"]))


@seeded
@given(TEXT, st.sampled_from(["<p>{}", "<h2>{}</h2>", "<ul><li>{}", "<a href=/x>{}</a>", "<p><b>{}</b>"]))
def test_text_that_looks_like_markup_reads_back_as_text(text: str, frame: str) -> None:
    assert read_back(whole(frame.format(html.escape(text)))).text.split() == text.split()


@seeded
@given(st.text("a `~\t\n<*", min_size=1), st.sampled_from(["", "<ul><li>", "<blockquote>", "<ol><li><p>x</p>"]))
def test_code_is_exact(middle: str, around: str) -> None:
    code = f" x{middle}y"
    listing = read_back(whole(f"{around}<pre>{html.escape(code)}</pre>")).select_one("pre")
    assert listing is not None
    assert listing.text == f"{code}\n"


PIECES = st.lists(st.sampled_from(["$$", "```", "\\-x", "4\\.9", "4.9", "\n", " "])).map("".join)


@seeded
@given(PIECES, PIECES, st.sampled_from(["", "<ul><li>", "<blockquote>"]))
def test_no_text_before_a_listing_changes_it(text: str, middle: str, around: str) -> None:
    page = f"{around}<p>{text}<p><code>{text}</code><pre>x{middle}y</pre>"
    assert [listing.text for listing in read_back(whole(page)).select("pre")] == [f"x{middle}y\n"]


@seeded
@given(st.lists(st.lists(st.tuples(TEXT, st.integers(1, 3), st.integers(1, 3)), min_size=1, max_size=4), max_size=4))
def test_tables_are_rectangular_and_hold_every_cell(rows: list[list[tuple[str, int, int]]]) -> None:
    cells = [[f"<td rowspan={down} colspan={across}>{html.escape(text)}" for text, down, across in row] for row in rows]
    markdown = whole("<table><tr><th>A<th>B<tr><td>c<td>d" + "".join("<tr>" + "".join(row) for row in cells))
    assert len({line.count(" | ") for line in markdown.splitlines()}) == 1
    found = {" ".join(cell.text.split()) for cell in read_back(markdown).select("td")}
    assert found >= {" ".join(text.split()) for row in rows for text, _, _ in row}


@seeded
@given(SOUP)
def test_no_word_is_lost_in_conversion(parts: list[str]) -> None:
    page = numbered(parts)
    assert set(re.findall(r"w\d+w", read_back(whole(page)).text)) == set(re.findall(r"w\d+w", page))


@seeded
@given(SOUP, st.sampled_from(["main", "docs"]))
def test_a_page_with_text_always_has_content(parts: list[str], content: str) -> None:
    found = extract(Snapshot(url=URL, body=numbered(parts)), msgspec.convert({"content": content}, Profile))
    assert getattr(found, "markdown", None)


@seeded
@given(
    st.binary() | st.text(st.characters()),
    st.sampled_from(["text/html", "text/plain", "application/json", "application/pdf"]),
    st.none()
    | st.sampled_from(["utf-16", "Shift_JIS", "nonsense", "hex", "utf-8-sig", "iso-2022-kr", "x-user-defined"])
    | st.text(max_size=3),
)
def test_any_body_gives_a_value_that_can_be_stored(body: str | bytes, media_type: str, charset: str | None) -> None:
    snapshot = Snapshot(url=URL, body=body, media_type=media_type, charset=charset)
    assert wall(snapshot) is None
    assert msgspec.json.encode(extract(snapshot, Profile()))
