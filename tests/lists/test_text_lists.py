"""Single URLs, and lists in lines of text."""

import subprocess
import sys

import pytest

from crawler.lists import parse_url
from crawler.model.errors import BadInput

A, B, C = (f"https://example.com/{name}" for name in "abc")


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.com/page", "https://example.com/page"),
        ("//example.com", "https://example.com"),
        ("пример.рф/путь", "https://пример.рф/путь"),
        ("docs.rs", "https://docs.rs"),
        ("example.md/page", "https://example.md/page"),
        ("example.com/go?to=http://b.org", "https://example.com/go?to=http://b.org"),
        ("intranet:8443/x", "https://intranet:8443/x"),
        ("localhost:8000/x", "http://localhost:8000/x"),
        ("127.0.0.1:8000", "http://127.0.0.1:8000"),
        ("HTTP://Example.COM:80/a/../b?z=1&a=%7e#top", "HTTP://Example.COM:80/a/../b?z=1&a=%7e#top"),
        ("\u200b https://example.com/a\u200bb\u200e\u00a0", "https://example.com/ab"),
        ("https://example.com/می\u200cشود", "https://example.com/می\u200cشود"),
    ],
)
def test_a_url_gains_a_scheme_and_is_otherwise_as_written(typed, url):
    assert parse_url(typed) == url


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("ftp://example.com", "not http or https"),
        ("javascript:alert(1)", "not http or https"),
        ("info@example.com", "e-mail"),
        ("notes.md", "file name"),
        ("1.2.3.4", "version number"),
        *((text, "not a URL") for text in ["", "urls.txt", "v1.2.3", "3.14", "12:30", "/a/b", "and/or", "C:\\a.txt"]),
        *(
            (text, "no valid host")
            for text in ["https://", "https://a.com:99999", "https://https://a.com", "http://a,b"]
        ),
        ("https://example.com/\udcff", "damaged"),
        pytest.param("https://example.com/" + "a" * 70_000, "longer than", id="long"),
    ],
)
def test_what_is_no_web_url_is_refused_with_the_reason(typed, reason):
    with pytest.raises(BadInput, match=reason):
        parse_url(typed)


@pytest.mark.parametrize(
    "url",
    [
        "https://example.com/wiki/Acme_Inc.",
        "https://example.com/wiki/Python_(language)",
        "https://example.com/@48.8,2.3,12z",
        "https://example.com/a;session=1",
        "https://example.com/css?family=a|b",
        "https://example.com/annual report 2026.pdf",
        "https://example.com/c/x y.pdf",
        "https://example.com/search?q=red shoes&page=2",
        "https://example.com/web/2020/https://example.org/",
        "https://example.com/?urls=https://a.org,https://b.org",
    ],
)
def test_a_url_alone_on_its_line_is_taken_whole(read, url):
    other = url.replace("example.com", "example.net")
    assert read(f"{url}\n{other}\n").urls == [url, other]


@pytest.mark.parametrize(
    ("line", "urls"),
    [
        *((f"{bullet}{A}", [A]) for bullet in ["- ", "  * ", "•", "12. ", "3) ", "> - ", "- [x] ", "1\t"]),
        *((form.format(A), [A]) for form in ['"{}",', "<{}>", "“{}”", "`{}`", "**{}**", "{};", "[1]: {}"]),
        *((f"{A}{note}", [A]) for note in [" # later", " - good", " (old)", " read this", "\tTitle", " and/or that"]),
        (f"See {A}, then ({B}) or “{C}”.", [A, B, C]),
        (f"请看{A}。然后", [A]),
        (f"{A},{B} {C}", [A, B, C]),
        (f"['{A}', '{B}']", [A, B]),
        (f"Read {A}_(x).", [f"{A}_(x)"]),
        (f'[{B}]({A}_(x) "Title") and {C}', [f"{A}_(x)", C]),
        (f"[![badge]({B}.svg)]({A}) ![picture]({C}.png)", [A]),
        (f'["Quoted"]({A})', [A]),
        (f"## [Heading](<{A} b>)", [f"{A} b"]),
        (f"| One | {A} | [two]({B}) |", [A, B]),
        (f'Try <a href="{A}?x=1&amp;y=2">this</a>', [f"{A}?x=1&y=2"]),
        (f"[this]({A}?x=1&amp;y=2)", [f"{A}?x=1&y=2"]),
        (f"[url={A}]One[/url] [url]{B}[/url]", [A, B]),
        *((form.format(f"<{A}|label>"), [A]) for form in ["{}", "*{}*", '"{}",']),
        (f"<{A} b>", [f"{A} b"]),
        (f"- <{A}?x=1&amp;y=2|Two words, {C}>", [f"{A}?x=1&y=2"]),
        (f"See <{A}|example.org/x> and <{B}?x=1&amp;y=2>.", [A, f"{B}?x=1&y=2"]),
        (f"<{A}|One> <{B}|Two>", [A, B]),
        (f"<{A}|One, 1>\n<{B}|Two, 2>", [A, B]),
        (f"<{A}|{A}>\n<{B}|example.com/b>", [A, B]),
        (f'"{A} b"', [f"{A} b"]),
        ("Mail info@example.com about ASP.NET/C#, notes.md and example.com/a.", [A]),
        ("example.com, example.org", ["https://example.com", "https://example.org"]),
        ("Shop: example.com", ["https://example.com"]),
        ("It runs at localhost:8000/x.", ["http://localhost:8000/x"]),
    ],
)
def test_urls_are_found_in_pasted_lines(read, line, urls):
    found = read(line)
    assert (found.urls, found.unusable) == (urls, [])


def test_unusable_lines_are_reported_by_number_and_repeats_are_counted(read):
    found = read(f"URL\n# {C}\n{A}\n\nftp://x\n---\nexample.com/a\nsee htps://example.com\n{B}\nto do\n")
    assert (found.urls, found.repeats) == ([A, B], 1)
    assert [str(line) for line in found.unusable] == [
        'urls.txt:5: "ftp://x" is not http or https',
        'urls.txt:8: "htps://example.com" is not http or https',
        'urls.txt:10: "to do" is not a URL',
    ]


@pytest.mark.parametrize(
    "line", ["ftp://me:secret@example.com", "me:secret@example.com/a", "https://me:secret/@secret@example.com:x"]
)
def test_a_report_holds_no_password(read, line):
    (unusable,) = read(f"{A}\n{line}").unusable
    assert "secret" not in f"{unusable} {unusable!r}"


def test_a_report_holds_no_terminal_codes(read):
    assert read(f"{A}\nred \x1b[31m").unusable[0].text == "red \\x1b[31m"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_encoding_and_line_ends_make_no_difference(read, encoding, end):
    found = read(end.join([f"• {A}/café", "oops", f"{B}/Müller"]).encode(encoding))
    assert found.urls == [f"{A}/café", f"{B}/Müller"]
    assert [line.line for line in found.unusable] == [2]


@pytest.mark.parametrize("opening", ["[a](\\)", 'href="'])
def test_a_long_line_of_links_that_never_close_is_read_in_one_pass(read, opening):
    assert read(f"See {A} <a {opening * 50_000}", "notes.md").urls == [A]


@pytest.mark.parametrize(
    "line", ["{}/caf~", "See {}/caf~ now", "See {}/a~b.", "[x]({}/~)", "See example.com/caf~s now", "{}/report ~.pdf"]
)
def test_a_stray_byte_costs_only_its_own_line(read, line):
    found = read(f"{A}/café\n{line.format(C)}\n{B}/путь\n".encode().replace(b"~", b"\xe9"))
    assert found.urls == [f"{A}/café", f"{B}/путь"]
    assert [(bad.line, "not UTF-8" in bad.reason) for bad in found.unusable] == [(2, True)]


def test_a_code_page_matters_only_inside_a_url(read):
    found = read(f"Título;URL\nCafé;{A}\nTwo;{B}/Müller\n".encode("cp1252"), "list.csv")
    assert (found.urls, [bad.line for bad in found.unusable]) == ([A], [3])


@pytest.mark.parametrize("form", ["# {}\n{}", 'note,url\n"{}",{}', "<html>{}<a href='{}'>"])
def test_a_meta_charset_does_not_change_how_a_list_is_decoded(read, form):
    assert read(form.format("<meta charset=windows-1251>", f"{A}/café")).urls == [f"{A}/café"]


@pytest.mark.parametrize("name", ["page.url", "joined.txt"])
def test_a_windows_shortcut_gives_only_its_page(read, name):
    one = f"[DEFAULT]\r\nBASEURL={C}\r\n[InternetShortcut]\r\nURL={A}?x=1,2\r\nIconFile={C}/favicon.ico\r\n"
    found = read(f"{one}[InternetShortcut]\r\nIDList=\r\nURL={B}\r\n[InternetShortcut.W]\r\nURL={C}\r\n", name)
    assert (found.urls, found.unusable) == ([f"{A}?x=1,2", B], [])


def test_a_list_of_full_urls_is_read_without_the_html_parser(tmp_path):
    script = (
        "import sys; from crawler.lists import read_list;"
        "print(len(read_list(['urls.txt'], stdin=None, fetch=None).urls), 'turbohtml' in sys.modules)"
    )
    lines = f"# Pages\n{A}\n\n- {B}/café\nhttp://127.0.0.1:8000/x\n{C}?a=1,2\n".encode()
    (tmp_path / "urls.txt").write_bytes(lines)
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True)
    assert done.stdout.split() == [b"4", b"False"]
