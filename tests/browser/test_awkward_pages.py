import pytest

from scripts.command import Command
from scripts.loopback import open_web
from tests.browser.awkward import applications, elsewhere, late, scattered, shapes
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
