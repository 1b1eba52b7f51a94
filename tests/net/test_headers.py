"""What a server's Content-Type and Set-Cookie are taken to say."""

import httpx2
import pytest

from crawler.model.url import hostname_of
from crawler.net.credentials import cookies_of, jar_of
from crawler.net.responses import head_of


@pytest.mark.parametrize(
    ("written", "media_type", "charset"),
    [
        ("", "text/html", None),
        ("nonsense", "text/plain", None),
        ('Text/HTML ; Charset="UTF-8", text/plain', "text/html", "utf-8"),
        ("text/html;charset=Shift_JIS;x=1", "text/html", "shift_jis"),
        ("text/html; a*=1; a*0=2; charset=utf-8", "text/html", "utf-8"),
        ("text/html; charset*=a\0''x", "text/html", None),
    ],
)
def test_any_content_type_gives_a_media_type_and_perhaps_a_charset(written, media_type, charset):
    head = head_of("https://a.test/", 200, [("Content-Type", written)])
    assert (head.media_type, head.charset) == (media_type, charset)


@pytest.mark.parametrize(
    ("url", "attribute", "key", "value"),
    [
        ("http://intranet/", "Path=/", "domain", "intranet"),
        ("http://[::1]/", "Path=/", "domain", "[::1]"),
        ("http://a.test/", "samesite=strict", "sameSite", "Strict"),
        ("http://a.test/", "Max-Age=" + "9" * 30, "expires", 253_402_300_799),
    ],
)
def test_a_cookie_set_over_plain_http_is_kept_as_a_browser_takes_it(url, attribute, key, value):
    jar = jar_of([])
    response = httpx2.Response(200, headers={"set-cookie": f"a=b; {attribute}"}, request=httpx2.Request("GET", url))
    httpx2.Cookies(jar).extract_cookies(response)
    [cookie] = cookies_of(jar, hostname_of(url))
    assert cookie[key] == value
