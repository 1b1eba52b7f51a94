"""robots.txt, rule by rule of RFC 9309."""

import pytest

from crawler.net.robots import KEEP_SECONDS, Robots

ALL = "User-agent: *\n"
CASES = {
    "an empty file allows all": ("", ["/"], []),
    "an empty rule matches nothing": (ALL + "Disallow:", ["/", "/a"], []),
    "rules are prefixes, and case counts": (ALL + "Disallow: /fish", ["/Fish", "/a/fish"], ["/fish", "/fishy?x"]),
    "the longest match wins": (ALL + "Allow: /a\nDisallow: /a/b\nAllow: /a/b/c", ["/a/x", "/a/b/c"], ["/a/b/x"]),
    "allow wins a tie": (ALL + "Disallow: /a\nAllow: /a", ["/a"], []),
    "wildcards": (ALL + "Disallow: /*.gif$\nDisallow: /a*z", ["/x.gif?y", "/x.gifs"], ["/d/x.gif", "/abcz/1"]),
    "an end mark": (ALL + "Disallow: /\nAllow: /$", ["/"], ["/a", "/?q"]),
    "the query counts and the fragment does not": (
        ALL + "Disallow: /*?\nDisallow: /b$",
        ["/a#?"],
        ["/a?q", "/a?", "/b#c"],
    ),
    "our own group replaces the general one": (ALL + "Disallow: /a\nUser-agent: CRAWLER\nDisallow: /b", ["/a"], ["/b"]),
    "our groups are merged": (
        "User-agent: crawler\nDisallow: /a\nUser-agent: x\nDisallow: /b\nUser-agent: crawler/2.0\nDisallow: /c",
        ["/b"],
        ["/a", "/c"],
    ),
    "tokens are compared whole": (
        "User-agent: crawl\nUser-agent: crawler-x\nUser-agent: webcrawler\nDisallow: /",
        ["/"],
        [],
    ),
    "a name with no colon is compared whole too": (
        "User-agent crawl\nDisallow: /a\nUser agent crawler/2\nDisallow: /b",
        ["/a"],
        ["/b"],
    ),
    "any space may surround a name": (
        "\xa0User-agent: crawl\nDisallow: /a\nUser-agent:\xa0*\nDisallow: /b",
        ["/a"],
        ["/b"],
    ),
    "other agents do not multiply the rules": (
        "".join(f"user-agent bot{n}\n" for n in range(3000)) + "Disallow: /a\n" * 3000 + ALL + "Disallow: /b",
        ["/a"],
        ["/b"],
    ),
    "a group can name several": ("User-agent: crawler\n\nUser-agent: x\n\nDisallow: /a", ["/"], ["/a"]),
    "an empty group of ours allows all": (ALL + "Disallow: /\nUser-agent: crawler", ["/a"], []),
    "rules before any group are ignored": ("Disallow: /a\n" + ALL + "Disallow: /b", ["/a"], ["/b"]),
    "other records do not end a group": (
        "User-agent: *\nSitemap: https://a.test/s\nUser-agent: x\nDisallow: /a",
        [],
        ["/a"],
    ),
    "comments, spaces and case": ("USER-AGENT : * # all\n\tdisallow : /a # no", ["/b"], ["/a"]),
    "any line end, and a byte order mark": ("\ufeffUser-agent: *\rDisallow: /a\r\nDisallow: /b", [], ["/a", "/b"]),
    "only CR and LF end a line": (ALL + "# note\u2028Disallow: /a\n# note\x0cDisallow: /b", ["/a", "/b"], []),
    "escapes are compared as octets": (
        ALL + "Disallow: /ツ\nDisallow: /%62az\nDisallow: /x%2fy",
        ["/x/y"],
        ["/%E3%83%84", "/%e3%83%84", "/ツ", "/baz", "/x%2Fy"],
    ),
    "escaped special characters are literal": (ALL + "Disallow: /a%2A\nDisallow: /b-%24", ["/ab"], ["/a*", "/b-$"]),
    "dot segments are resolved first": (ALL + "Disallow: /a", ["/a/../b"], ["/b/../a"]),
    "robots.txt itself is allowed": (ALL + "Disallow: /", ["/robots.txt"], ["/a"]),
    "half a megabyte is read": (ALL + "# padding\n" * 52_000 + "Disallow: /a", [], ["/a"]),
    "a page of HTML allows all": ("<!doctype html><title>Home</title>", ["/"], []),
}


@pytest.mark.parametrize(("text", "allowed", "forbidden"), CASES.values(), ids=CASES)
def test_rules_are_read_as_the_rfc_has_them(text, allowed, forbidden):
    robots = Robots(text.encode(), 0)
    assert [path for path in allowed + forbidden if robots.allows(f"https://a.test{path}")] == allowed


def test_bytes_that_are_not_utf8_spoil_only_their_own_line():
    assert not Robots(b"# caf\xe9\nUser-agent: *\nDisallow: /a", 0).allows("https://a.test/a")


@pytest.mark.parametrize(
    ("value", "delay"), [("2.5", 2.5), ("-1", 0), ("soon", 0), ("nan", 0), ("99999999", KEEP_SECONDS)]
)
def test_crawl_delay_is_ours_and_within_bounds(value, delay):
    assert Robots(f"User-agent: x\nCrawl-delay: 7\nDisallow: /\n{ALL}Crawl-delay: {value}".encode(), 0).delay == delay
