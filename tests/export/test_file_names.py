"""File names: readable, safe everywhere, and never shared."""

import re
import unicodedata
from pathlib import PurePosixPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.export.names import STEM_BYTES, SUFFIXES, file_name, file_stem

AWKWARD = ["", ".", "..", "%2e%2e", "%2F", "\\", "a", "A", "a.", "a.md", "a.MD", "a.md_", "a.html", "index", "_", "~"]
AWKWARD += [
    "con",
    "con_",
    "NUL.txt",
    "com¹",
    "é",
    "e\u0301",
    "%C3%A9",
    "ß",
    "ss",
    "ａ．ｍｄ",
    "x" * 99 + ".md",
    "語" * 90,
]
parts = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8"), max_size=8)
urls = st.builds(
    lambda scheme, host, path, rest: f"{scheme}://{host}{''.join(f'/{part}' for part in path)}{rest}",
    st.sampled_from(["https", "https", "http", "HTTPS"]),
    st.sampled_from(["a.com", "A.com", "a.com.", "a.com:443", "a.com:81", "a.md", "llms.txt", "index", "[::1]", "aux"]),
    st.lists(parts, max_size=4),
    st.sampled_from(["", "", "?", "#", "?a=1", "?A=1", "#a.md"]),
)


def as_a_case_blind_disk_sees(name):
    return unicodedata.normalize("NFD", unicodedata.normalize("NFD", name).upper().casefold())


@pytest.mark.parametrize(
    ("url", "stem"),
    [
        ("https://example.com/docs/page", "example.com/docs/page"),
        ("https://example.com/3.11/page.html", "example.com/3.11/page.html"),
        ("https://example.com/dir/", "example.com/dir/index"),
        ("https://example.com/", "example.com/index"),
        ("https://example.com", "example.com"),
        ("https://example.com/dir/index", "example.com/dir/index~"),
        ("https://example.com/Page?id=7#top", "example.com/page_id=7_top~"),
        ("http://localhost:8000/a", "localhost_8000/a~"),
        ("https://example.com/%E6%9D%B1%E4%BA%AC", "example.com/東京~"),
        ("https://example.com/a.md/b", "example.com/a.md_/b~"),
        ("https://user:secret@example.com/a", "example.com/a~"),
    ],
)
def test_names_read_like_their_urls(url, stem):
    assert re.sub("(?<=~)[a-z2-7]{12}$", "", file_stem(url)) == stem


@settings(derandomize=True, deadline=None, max_examples=300)
@given(urls)
def test_every_system_takes_the_name_and_it_stays_in_the_folder(url):
    stem = file_stem(url)
    assert len(stem.encode()) <= STEM_BYTES
    for part in f"{stem}.md".split("/"):
        assert re.fullmatch(r'[^.\s][^\x00-\x20<>:"\\|?*]*(?<!\.)', part)
        assert not re.match(r"(?i)(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³])(\.|$)", part)
    assert not any(as_a_case_blind_disk_sees(part).endswith(SUFFIXES) for part in stem.split("/")[:-1])


def assert_no_clash(listed):
    files = [as_a_case_blind_disk_sees(file_name(url, suffix)) for url in listed for suffix in (".md", ".html")]
    folders = {str(parent) for name in files for parent in PurePosixPath(name).parents}
    assert len(set(files)) == len(files)
    assert folders.isdisjoint([*files, "llms.txt"])


@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.sets(urls, min_size=2, max_size=20))
def test_no_two_urls_share_a_file(listed):
    assert_no_clash(listed)


def test_no_two_awkward_paths_share_a_file():
    paths = {"", *(f"/{a}" for a in AWKWARD), *(f"/{a}/{b}" for a in AWKWARD for b in AWKWARD)}
    assert_no_clash([f"https://{host}{path}" for host in ("a.com", "index") for path in paths])


def test_a_url_cannot_take_the_hashed_name_of_another():
    taken = file_stem("https://example.com/A")
    assert file_stem(f"https://{taken}") != taken
