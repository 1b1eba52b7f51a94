import random
from math import exp

import pytest

from crawler.extract import extract, selector_problem
from crawler.extract.forest import LEAF_UNIT, Forest, Tree
from crawler.model.failure import Cause, Failure
from crawler.model.page import Snapshot
from crawler.model.profile import Profile
from tests.extract.sample_pages import MENU, PROSE, URL, news_page, read


def test_an_article_comes_without_its_furniture() -> None:
    markdown = read(news_page("")).markdown
    assert "cold air drains" in markdown
    assert not [word for word in ("Department", "Facebook", "Another story", "reserved") if word in markdown]


@pytest.mark.parametrize(
    "part",
    [
        "<p>Quince.</p>",
        "<div id=late><p>Subscribe, said the quince.</p></div>",
        "<h2>Quince</h2>",
        "<figure class=highlight><pre>quince</pre></figure>",
        "<div class=offer><span>Quince, $4</span></div>",
        "<div class=widget><pre>quince</pre></div>",
        "<table><tr><th>Fruit<th>Tons<tr><td>Quince<td>4</table>",
        "<figure><img src=/quince.jpg><figcaption>Photo: Agency</figcaption></figure>",
    ],
)
def test_short_parts_of_an_article_stay(part: str) -> None:
    assert "quince" in read(news_page(part)).markdown.lower()


def test_a_plain_page_keeps_all_of_its_main_region() -> None:
    markdown = read(f"<nav>{MENU}</nav><main><h1>Notes</h1>{PROSE}<p>Share</p></main><footer>Imprint</footer>").markdown
    assert markdown.startswith("# Notes")
    assert markdown.endswith("Share")


def test_a_manual_keeps_its_lists_of_links() -> None:
    page = f"<meta name=generator content='Sphinx 7'><nav>Index</nav><div role=main><h1>Parts</h1>{MENU}</div>"
    markdown = read(page).markdown
    assert markdown.count("Department") == 12
    assert "Index" not in markdown


def test_links_are_those_of_the_whole_page() -> None:
    links = read(news_page("<a href=mailto:a@b.example>a</a><a href=/part/0>b</a>")).links
    assert links[0] == "https://orchard.example/part/0"
    assert len(links) == 12 + 1 + 5


def test_keep_replaces_the_choice_and_drop_applies_within_it() -> None:
    content = read(news_page(""), keep=("footer", "aside", "aside h2"), drop=("aside ul",))
    assert content.markdown == "## Related stories\n\n© 2020 Orchard News. All rights reserved."


@pytest.mark.parametrize(
    ("page", "profile"),
    [
        ("<title>App</title><div id=root></div><noscript>Please turn JavaScript on.</noscript>", Profile()),
        ("<p hidden>Nothing</p><img src=/pixel width=1>", Profile()),
        (PROSE, Profile(keep=("#absent",))),
        (PROSE, Profile(drop=("body",))),
        (PROSE, Profile(drop=("html",))),
    ],
)
def test_a_page_with_nothing_to_read_fails(page: str, profile: Profile) -> None:
    failure = extract(Snapshot(url=URL, body=page), profile)
    assert isinstance(failure, Failure)
    assert failure.cause is Cause.NO_CONTENT


@pytest.mark.parametrize("page", ["OK", "<img src=/a.png>", f"<nav>{MENU}</nav>", "<h1>Closed</h1><p>Back soon."])
def test_a_short_page_is_a_page(page: str) -> None:
    assert read(page).markdown


def test_a_broken_selector_is_explained() -> None:
    assert selector_problem("main > p:not(.a)") is None
    assert selector_problem("p[")


def test_the_forest_scores_as_a_walk_of_its_trees_would() -> None:
    dice = random.Random(1)

    def grow(tree: Tree, depth: int, row: list[float]) -> int:
        if depth == 0 or dice.random() < 0.2:
            tree.leaves.append(dice.randint(-200, 200))
            return tree.leaves[-1]
        feature, threshold, start = dice.randrange(len(row)), dice.randrange(4), len(tree.leaves)
        left = grow(tree, depth - 1, row)
        tree.tests.append((feature, threshold, start, len(tree.leaves)))
        right = grow(tree, depth - 1, row)
        return left if row[feature] <= threshold else right

    for _ in range(50):
        row, trees = [float(dice.randrange(5)) for _ in range(6)], [Tree([], []) for _ in range(8)]
        total = sum(grow(tree, 4, row) for tree in trees)
        assert Forest(trees).chance(row) == pytest.approx(1 / (1 + exp(-total * LEAF_UNIT)))
