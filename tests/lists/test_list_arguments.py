"""What arguments stand for, and the name and source of a list."""

from pathlib import Path

import pytest

from crawler.lists import limits
from crawler.model.errors import BadInput

A, B, C = (f"https://example.com/{name}" for name in "abc")


def test_files_standard_input_and_urls_mix_in_order(start):
    Path("urls.txt").write_text(A)
    found = start("urls.txt", "-", "example.com/c", A, "ftp://x", stdin=B.encode())
    assert (found.name, found.urls, found.repeats) == ("urls", [A, B, C], 1)
    assert [str(line) for line in found.unusable] == ['arguments: "ftp://x" is not http or https']


def test_each_kind_of_argument_has_its_name_and_source(start, read, tmp_path):
    lists = [read(A), start("./urls.txt"), start("-", stdin=A.encode()), start("localhost:8000/x", B)]
    file = ("urls", str(tmp_path.resolve() / "urls.txt"))
    assert [(one.name, one.source) for one in lists] == [file, file, ("stdin", "-"), ("localhost", "arguments")]


@pytest.mark.parametrize(
    ("file", "name"),
    [("my links (2).csv", "my-links-2"), (".hidden.txt", "hidden"), ("सूची.txt", "सूची"), ("(!).txt", "list")],
)
def test_the_job_name_is_a_safe_folder_name(read, file, name):
    assert read(A, file).name == name


@pytest.mark.parametrize("argument", ["urls.txt", "data/list.csv", "notes.md", "sitemap.xml", "urls", "../a.com", ""])
def test_a_missing_file_is_never_taken_for_a_host(start, fetch, argument):
    with pytest.raises(BadInput, match="no such file"):
        start("https://example.com/sitemap.xml", argument)
    assert fetch.fetched == []


def test_a_folder_is_no_list(start):
    Path("data").mkdir()
    with pytest.raises(BadInput, match="data: cannot be read"):
        start("data")


@pytest.mark.parametrize(
    ("content", "name"),
    [("", "a.txt"), ("\ufeff\n# none\n", "a.txt"), ("url\n", "a.csv"), ("[]", "a.json"), ("", "a.json")],
)
def test_an_empty_list_is_bad_input(read, content, name):
    with pytest.raises(BadInput, match=f"{name}: the list is empty"):
        read(content, name)


def test_a_list_of_nothing_usable_shows_its_first_lines(read):
    with pytest.raises(BadInput, match=r'(?s)no usable URL.*urls\.txt:1: "oops".*and 3 more'):
        read("oops\n" * 8)


def test_a_binary_file_is_refused(read):
    with pytest.raises(BadInput, match="Save it as"):
        read(b"\xd0\xcf\x11\xe0\0\0", "old.xls")


def test_too_many_entries_are_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "ENTRIES", 2)
    with pytest.raises(BadInput, match="past 2 entries"):
        read(f"{A}\n{B}\n{C}")
