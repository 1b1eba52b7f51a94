"""Sitemaps, from files and from a fake network."""

import gzip

import pytest

from crawler.lists import limits
from crawler.model.errors import BadInput

A, B, ROOT, ONE, TWO = (f"https://example.com/{name}" for name in ["a", "b", "sitemap.xml", "1.xml.gz", "2?page=2"])


def urlset(*urls):
    entries = "".join(f"\n<url><loc>{url}</loc></url>" for url in urls)
    return f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'


def index(*urls):
    return f"<sitemapindex>{''.join(f'<sitemap><loc>{url}</loc></sitemap>' for url in urls)}</sitemapindex>"


def test_a_gzipped_file_is_read_and_named_without_its_endings(read):
    found = read(gzip.compress(urlset(A, B).encode()), "sitemap.xml.gz")
    assert (found.name, found.urls) == ("sitemap", [A, B])


def test_images_videos_and_alternates_are_not_pages(read):
    extras = f'<image:image><image:loc>{B}</image:loc></image:image><video:loc>{B}</video:loc><link href="{B}"/>'
    assert read(f"<urlset><url><loc>{A}</loc>{extras}</url></urlset>").urls == [A]


def test_common_slips_of_generators_are_forgiven(read):
    body = urlset(f" {A}?x=1&y=2&amp;z=3 ", f"<![CDATA[{B}?x&y]]>", "/relative")
    found = read(f'\n<?xml version="1.0" encoding="UTF-16"?><!-- made today -->{body}'.encode("utf-16"))
    assert found.urls == [f"{A}?x=1&y=2&z=3", f"{B}?x&y"]
    assert [line.line for line in found.unusable] == [5]


def test_an_index_is_followed_in_order_and_cycles_end(start, fetch):
    fetch.bodies = {ROOT: index(ONE, ROOT, TWO, ONE), ONE: gzip.compress(urlset(A).encode()), TWO: f"{B}\n"}
    found = start("example.com/sitemap.xml")
    assert (found.name, found.source, found.urls) == ("example.com", ROOT, [A, B])
    assert fetch.fetched == [(ROOT, None), (ONE, ROOT), (TWO, ROOT)]


def test_an_index_in_a_file_speaks_for_the_user(read, fetch):
    fetch.bodies = {ONE: urlset(A)}
    assert read(index(ONE)).urls == [A]
    assert fetch.fetched == [(ONE, None)]


def test_private_entries_are_reported_and_each_host_is_asked_about_once(start, fetch):
    private = "http://wiki.internal/a"
    fetch.bodies = {ROOT: urlset(A, private, B, f"{private}2")}
    found = start(ROOT)
    assert (found.urls, [line.line for line in found.unusable], fetch.asked) == ([A, B], [3, 5], [A, private])


def test_a_private_child_sitemap_is_not_fetched(start, fetch):
    fetch.bodies = {ROOT: index("http://wiki.internal/s.xml", ONE), ONE: urlset(A)}
    assert len(start(ROOT).unusable) == 1
    assert [url for url, _ in fetch.fetched] == [ROOT, ONE]


@pytest.mark.parametrize("body", [None, "", "<html>Busy</html>", urlset(B)[:-5], gzip.compress(b"<urlset/>")[:-5]])
def test_an_unreadable_child_refuses_the_whole_list(start, fetch, body):
    fetch.bodies = {ROOT: index(ONE, TWO), ONE: urlset(A)} | ({} if body is None else {TWO: body})
    with pytest.raises(BadInput, match="page=2"):
        start(ROOT)


def test_a_url_that_holds_no_sitemap_is_a_page(start, fetch):
    fetch.bodies = {ROOT: "<?xml version='1.0'?><rss/>"}
    found = start(ROOT)
    assert (found.urls, found.source) == ([ROOT], "arguments")


def test_endless_nesting_is_refused(start, fetch):
    fetch.bodies = {f"{A}{n}.xml": index(f"{A}{n + 1}.xml") for n in range(20)}
    with pytest.raises(BadInput, match="indexes deep"):
        start(f"{A}0.xml")


def test_unpacking_is_bounded(start, fetch, monkeypatch):
    monkeypatch.setattr(limits, "SITEMAP_BYTES", limits.MIB)
    fetch.bodies = {ONE: gzip.compress(b" " * 2 * limits.MIB)}
    with pytest.raises(BadInput, match="more than 1 MiB"):
        start(ONE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f'<!DOCTYPE urlset [<!ENTITY a "aaaa">]>{urlset("&a;")}', "entities"),
        pytest.param(f'<urlset><url a="{"a" * 7 * limits.MIB}"/></urlset>', "4 MiB", id="long tag"),
        pytest.param("<urlset>" + "<a>" * 200, "nests", id="deep"),
        ("<?xml version='1.0'?><rss/>", "not a sitemap"),
    ],
)
def test_xml_that_no_sitemap_holds_is_refused(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content)


def test_a_list_says_how_to_read_it_again_and_whether_a_site_wrote_it(start, read, fetch, tmp_path):
    fetch.bodies[ROOT] = urlset(A)
    file = str(tmp_path / "urls.txt")
    cases = [
        (read(urlset(A), "map.xml"), (str(tmp_path / "map.xml"),), True),
        (read(A), (file,), False),
        (start(ROOT), (ROOT,), True),
        (start("urls.txt", B), (file, B), False),
        (start(A, B), (), False),
        (start("urls.txt", "-", stdin=B.encode()), (), False),
    ]
    assert [(found.origins, found.mapped) for found, *_ in cases] == [case[1:] for case in cases]


def test_a_sitemap_copied_from_a_browser_with_its_notice_is_refused(read):
    copied = 'The document tree is shown below.\n<urlset xmlns="http://schema.example.com/0.9">\n</urlset>'
    with pytest.raises(BadInput, match="no text above"):
        read(copied, "sitemap.xml")
