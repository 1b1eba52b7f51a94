import pytest

from scripts.command import Command
from scripts.loopback import open_web
from tests.browser.awkward import applications, elsewhere, late, scattered, shapes
from tests.browser.awkward.case import Case, in_turn, shell
from tests.browser.awkward.crawl import crawl, serve

pytestmark = pytest.mark.xdist_group("awkward-pages")

# Those that use up their time come first, so that the rest run beside them.
CASES = late.CASES | elsewhere.CASES | scattered.CASES | applications.CASES | shapes.CASES


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    bundles = applications.bundles(tmp_path_factory.mktemp("bundles"))
    with open_web(bundles) as web, Command(tmp_path_factory.mktemp("crawl")) as command:
        return crawl(command, serve(web, CASES))


@pytest.mark.parametrize("name", CASES)
def test_an_awkward_page_comes_out_as_a_reader_sees_it(records, name):
    assert CASES[name].faults(records[name]) == [], records[name]


def test_a_page_that_spins_while_it_is_drawn_does_not_keep_others_from_being_drawn(web, crawler):
    spins = shell("n=0;(function f(){if(++n>5)for(;;);requestAnimationFrame(f)})()")
    animated = shell("n=0;(function f(){++n<60?requestAnimationFrame(f):put(ALL)})()")
    cases = {"spins": Case(in_turn(spins, animated)), "beside": Case(animated)}
    records = crawl(crawler, serve(web, cases), tabs=2)
    assert cases["beside"].faults(records["beside"]) == []
    assert len(web.visits("/beside/")) == 1
