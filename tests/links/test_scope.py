"""Which links are followed, by their URL alone."""

import pytest
from ada_url import URL

from crawler.model.errors import BadInput
from crawler.model.job import Settings
from crawler.model.scope import Following
from crawler.operations.submit import Options
from crawler.store.traps import leads_nowhere

ACTING = """/logout /Account/LogOff /users/sign_out /log-out.php /doLogout.do /auth/signout/ /user_logout /LOGOUT
/wp-login.php?action=logout&_wpnonce=1 /?logout=1 /index.php?route=account/logout /w?title=Special:UserLogout /abmelden
/d%C3%A9connexion /logout;jsessionid=1 /log%6Fut /ucp.php?mode=logout /?add-to-cart=5 /cart/add?id=1 /addToCart/4
/posts/12/delete /delete.php?id=3 /x?action=delete /mail/unsubscribe /vote?id=4&how=up /connect/endsession"""
SHOWING = """/blog-outline /catalog-outlet /design-office /blog/how-to-log-out-of-everything /api/Map/delete
/cart /login
/search?q=logout /library/os.html /commands/remove.html /logs/output /wiki/Node.js /paper.pdf
/2011/11/11/11 /dialogout"""


def follows(path, **given):
    url = URL(f"https://a.test{path}")
    return not (Following(**given).checked().objection(url) or leads_nowhere(url))


def test_links_that_act_or_lead_to_no_page_are_left():
    nowhere = ["/a.JPG?w=1", "/x.tar.gz", "/a/b" * 4, "/" + "x" * 2000]
    assert [path for path in ACTING.split() + nowhere if follows(path)] == []
    assert [path for path in SHOWING.split() if not follows(path)] == []


@pytest.mark.parametrize(
    ("key", "text"),
    [
        *(("prefix", text) for text in ["/dócs/", "d%C3%B3cs/", " /dócs/* ", "https://A.test/dócs/"]),
        *(("include", text) for text in ["/dócs/*", "dócs/*", "dócs", "*.html", "*?v=[1]", "https://a.test/d*"]),
        ("include", "a.test/dócs/*"),
    ],
)
def test_prefixes_and_patterns_as_people_type_them(key, text):
    paths = ["/dócs/a.html?v=[1]", "/blog/a?v=1"]
    assert [follows(path, **{key: (text,)}) for path in paths] == [True, False]
    if key == "include":
        assert [follows(path, exclude=(text,)) for path in paths] == [False, True]


@pytest.mark.parametrize(
    "given",
    [{"depth": -1}, {"max_pages": -1}, {"hosts": ["a.test/x"]}, {"include": ["^/a/.*$"]}, {"prefix": ["/*/a"]}],
)
def test_unusable_settings_are_refused_before_any_work(given):
    with pytest.raises(BadInput):
        Options(**given)


def test_stored_settings_stay_until_they_are_cleared():
    given = Options(depth=1, prefix=["https://a.test/a"], hosts=["https://B.test/, *.c.test"], max_pages=5)
    stored = Options(exclude=["x"]).over(given.over(Settings(out="out")))
    assert stored.following == Following(
        depth=1, prefix=("a.test/a",), exclude=("x",), hosts=("b.test", "*.c.test"), max_pages=5
    )
    assert Options(prefix=[""], hosts=[""], exclude=[""], max_pages=0).over(stored).following == Following(depth=1)
    with pytest.raises(BadInput, match="depth"):
        Options(prefix=["/a"]).over(Settings(out="out"))
