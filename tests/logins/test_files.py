"""Reading a login from the files that people export."""

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.logins.files import Unusable, read_state
from crawler.logins.state import refreshed

NOW = 1_800_000_000
LINE = "#HttpOnly_.shop.example\tTRUE\t/\tTRUE\t1900000000\tsid\tSECRET a=b"
COOKIE = {
    "name": "sid", "value": "SECRET a=b", "domain": ".shop.example", "path": "/", "expires": 1_900_000_000,
    "httpOnly": True, "secure": True, "sameSite": "Lax",
}  # fmt: skip
UNDATED = {key: value for key, value in COOKIE.items() if key != "expires"}


def dumps(value):
    return orjson.dumps(value).decode()


@pytest.mark.parametrize(
    "text",
    [
        f"# Netscape HTTP Cookie File\n\n{LINE}\n",
        LINE.replace("\t", "    ") + "  \r\n",
        "\ufeff" + LINE.replace("TRUE", "true").replace("_.shop", "_SHOP"),
        LINE.replace("1900000000", "1900000000000"),
        LINE.replace("1900000000", "13544473600000000"),
        f"{LINE.replace('SECRET', 'older')}\n{LINE}\nshop.example\tFALSE\t/\tFALSE\t5\texpired\t1",
        dumps({"cookies": [COOKIE], "origins": []}),
        dumps([UNDATED | {"expirationDate": 1.9e9, "hostOnly": False, "sameSite": "unspecified", "storeId": "0"}]),
        dumps([UNDATED | {"expiry": "2030-03-17T17:46:40Z", "sameSite": None}]),
    ],
)
def test_every_form_gives_the_same_state(text):
    assert read_state(text, NOW) == {"cookies": [COOKIE], "origins": []}


def test_a_name_between_tabs_can_hold_a_space():
    assert read_state(LINE.replace("sid", "my sid"), NOW)["cookies"] == [COOKIE | {"name": "my sid"}]


@pytest.mark.parametrize("expiry", ["0", ""])
def test_a_session_cookie_with_no_value_stays_with_its_own_host(expiry):
    [cookie] = read_state(f"shop.example\tFALSE\t/\tFALSE\t{expiry}\tseen\t\n", NOW)["cookies"]
    assert (cookie["domain"], cookie["expires"], cookie["name"], cookie["value"]) == ("shop.example", -1, "seen", "")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no cookies"),
        ("# x\nSECRET", "line 2 is not"),
        ("Cookie: sid=SECRET", "Cookie header"),
        (LINE.replace("1900000000", "5"), "expired"),
        (LINE + "; SECRET", "semicolon"),
        (LINE + "SECRET" * 1000, "longer"),
        ('{"cookies": [{"value": "SECRET', "not valid JSON"),
        ('{"SECRET": 1}', "no list"),
        ('["SECRET"]', "cookie 1 lacks"),
        (dumps([COOKIE | {"domain": "SECRET here"}]), "does not name the site"),
        (dumps([COOKIE | {"expires": "SECRET"}]), "not a time"),
        ('{"origins": [{"origin": "SECRET"}]}', "origin 1"),
        ("example.com\tFALSE\t/\tFALSE\t0\tid\tsecret\ufffd", "Save it as UTF-8"),
    ],
)
def test_a_bad_file_is_refused_without_showing_any_of_it(text, message):
    with pytest.raises(Unusable, match=message) as refusal:
        read_state(text, NOW)
    assert "secret" not in str(refusal.value).lower()


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(
    st.dictionaries(
        st.sampled_from([*COOKIE, "url", "hostOnly", "session", "partitionKey"]),
        st.sampled_from([None, True, -1, 0, 1e300, "", "nan", "0001-01-01", "::1", "__Host-a", "/a", "None", [], {}]),
        max_size=3,
    )
)
def test_any_cookie_is_refused_or_is_one_that_a_browser_takes_and_reads_the_same_again(changes):
    try:
        state = read_state(dumps([COOKIE | changes]), NOW)
    except Unusable:
        return
    [cookie] = state["cookies"]
    assert cookie["expires"] == -1 or NOW < cookie["expires"] <= 253_402_300_799
    assert cookie["secure"] or cookie["sameSite"] != "None"
    assert read_state(dumps(state), NOW) == state


def test_a_visit_changes_only_what_it_saw_change():
    other = {"origin": "https://other.example", "localStorage": [{"name": "a", "value": "1"}]}
    state, url = {"cookies": [COOKIE], "origins": [other]}, "https://shop.example/a"
    assert refreshed(state, cookies=[COOKIE | {"expires": 1_900_000_000.4}], storage=[], url=url) is None
    assert refreshed(state, cookies=[], storage=None, url=url) == {"cookies": [], "origins": [other]}
    stored = [{"name": "token", "value": "2"}]
    assert refreshed(state, cookies=None, storage=stored, url=url) == {
        "cookies": [COOKIE],
        "origins": [other, {"origin": "https://shop.example", "localStorage": stored}],
    }
