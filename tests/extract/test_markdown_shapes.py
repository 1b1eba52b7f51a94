import pytest

from tests.extract.sample_pages import read_back, whole

SHAPES = {
    "language-on-code": ("<pre><code class=language-py>a  =\t1\n  b</code></pre>", "```py\na  =\t1\n  b\n```"),
    "language-on-wrapper": ("<div class=highlight-c><div><pre>x;</pre></div></div>", "```c\nx;\n```"),
    "long-fence": ("<pre>```\nx\n```</pre>", "````\n```\nx\n```\n````"),
    "line-elements": ("<pre><div>a</div><div></div><div> b</div></pre>", "```\na\n\n b\n```"),
    "line-numbers": ("<table><tr><td class=linenos><pre>1\n2</pre><td><pre>a\nb</pre></table>", "```\na\nb\n```"),
    "copy-button": ("<pre><button>Copy</button>ls</pre>", "```\nls\n```"),
    "permalink": ("<h2>Use<a class=headerlink href=#use>¶</a></h2>", "## Use"),
    "numbered": ("<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "3. a\n   - b\n4. c"),
    "blocks-between-items": (
        "<ul><li>a</li><p>b</p><div>c</div>d <b>e</b><li>f</ul>",
        "- a\n\n  b\n\n  c\n\n  d **e**\n\n- f",
    ),
    "blocks-beside-wrapped-items": (
        "<ol><div><li>a</li>b</div><div>c<li>d</li></div></ol>",
        "1. a\n\n   b\n\n   c\n\n2. d",
    ),
    "list-between-items": ("<ul><li>a</li><ul><li>b</ul><li>c</ul>", "- a\n  - b\n- c"),
    "definitions": ("<dl><dt>Pome<dd>A fruit.</dl>", "**Pome**\n\nA fruit."),
    "table-by-roles": (
        "<div role=table><p>Trees</p><div role=row><b role=columnheader>A</b><b role=columnheader>B</b></div>"
        "<div role=row><div role=cell>x</div><div role=cell><a href=/y>y</a></div></div><p>1 of 1</div>",
        "Trees\n\n| A | B |\n| --- | --- |\n| x | [y](https://orchard.example/y) |\n\n1 of 1",
    ),
    "grid-in-panes-with-a-gap": (
        "<div role=grid><div role=row aria-rowindex=1><p role=columnheader>A<p role=columnheader>B"
        "<p role=columnheader>C</div><div role=row aria-rowindex=2><p role=gridcell aria-colindex=3>z</div>"
        "<div role=row aria-rowindex=2><p role=gridcell aria-colindex=1>x</div></div>",
        "| A | B | C |\n| --- | --- | --- |\n| x |  | z |",
    ),
    "grid-of-cards": (
        "<div role=grid><div role=row><p role=gridcell>a<div role=gridcell><h3>b</h3></div></div></div>",
        "a\n\n### b",
    ),
    "merged-cells": (
        "<table><tr><th>A<th>B<tr><td rowspan=2>x<td>1 | 2<tr><td>3<br>4<tr><td colspan=2>y</table>",
        "| A | B |\n| --- | --- |\n| x | 1 \\| 2 |\n| x | 3<br>4 |\n| y |  |",
    ),
    "numbers-in-cells": ("<table><tr><th>1.<th>#<tr><td>4.9<td>-</table>", "| 1. | # |\n| --- | --- |\n| 4.9 | - |"),
    "numbers-that-begin-lines": (
        "<p>4.9 m<p>-3<h2>1.2 Use</h2><ul><li>#1<li><b>2.5</b></ul><p>4. a<pre>4\\.9</pre>",
        "4.9 m\n\n-3\n\n## 1.2 Use\n\n- #1\n- **2.5**\n\n4\\. a\n\n```\n4\\.9\n```",
    ),
    "escapes-in-a-listing-after-dollars": (
        "<p>$$<p>4.9<pre>echo $$\n\\-x\n1\\.5</pre>",
        "$$\n\n4.9\n\n```\necho $$\n\\-x\n1\\.5\n```",
    ),
    "span-past-the-head": (
        "<table><thead><tr><th rowspan=2>A<th>B<tbody><tr><td>1<td>2</table>",
        "| A | B |\n| --- | --- |\n| 1 | 2 |",
    ),
    "unseen-cells": (
        "<table><tr><th class=sr-only>A<th>B<tr><td>1<td>2<tr><td data-crawler-look=invisible>3<td hidden>4<td>5",
        "|  | B |\n| --- | --- |\n| 1 | 2 |\n|  | 5 |",
    ),
    "two-formulas-in-one-span": ("<span class=math>\\(a\\), \\(b\\)</span>", "\\\\(a\\\\), \\\\(b\\\\)"),
    "unrendered-formula": ("<span class=math>\\(f(a)\\)</span>", "$f(a)$"),
    "space-before-a-fragment": ("<a href='/a #b'>x</a>", "[x](https://orchard.example/a%20#b)"),
    "picture-source": ("<picture><source srcset=/a.png><img></picture>", "![](https://orchard.example/a.png)"),
    "picture-at-the-edge-of-emphasis": ("a<b><img src=/p> b</b>", "a![](https://orchard.example/p) b"),
    "touching-emphasis": ("<span><i>a</i></span><mark><i>b</i></mark>", "*a*b"),
    "spaced-emphasis": ("<span><b>a </b></span><b>b</b>", "**a** **b**"),
    "layout-table": ("<table><tr><td><h1>A</h1><td><p>b</table>", "# A\n\nb"),
    "mathml": ("<p>So <math><msup><mi>x</mi><mn>2</mn></msup></math>.", "So $x^{2}$."),
    "katex": (
        "<span class=katex-display><span class=katex><math><semantics><mi>a</mi>"
        "<annotation encoding=application/x-tex>a_1</annotation></semantics></math><span>a1</span></span></span>",
        "$$\na_1\n$$",
    ),
    "relative-link": ("<a href='../a b'>x</a>", "[x](https://orchard.example/a%20b)"),
    "base": ("<base href=/shelf/><a href=a#b>x</a>", "[x](https://orchard.example/shelf/a#b)"),
    "script-link": ("<a href='javascript:go()'>x</a>", "x"),
    "card-link": ("<a href=/a><h3>T</h3><p>b</p></a>", "### [T](https://orchard.example/a)\n\nb"),
    "lazy-picture": ("<img src='data:,' data-src=/a.png alt=A>", "![A](https://orchard.example/a.png)"),
    "largest-picture": ("<img srcset='/s.png 1x, /l.png 2x'>", "![](https://orchard.example/l.png)"),
    "wide-space": ("<p>\xa0<b>a\xa0</b>b <i>c</i>", "**a** b *c*"),
    "break-in-emphasis": ("<p><b>a<br></b>b <s>c</s>", "**a**  \nb ~~c~~"),
    "emphasis-in-a-word": ("<p>a<b>(b)</b>c <b>d</b>", "a(b)c **d**"),
    "touching-code": ("<code>a</code><code>b</code>", "`ab`"),
    "blocks-in-inline": ("<x-a><pre>a</pre>b</x-a>", "```\na\n```\n\nb"),
    "two-breaks": ("<p><br>a<br> <br><br>b<br>c<br>", "a\n\nb  \nc"),
    "breaks-after-comments": ("<hr><!-- --><br>a<br><!-- --><br>b", "---\n\na\n\nb"),
    "self-link": ("<h2 id=use><a href=#use>Use</a></h2>", "## Use"),
    "lone-surrogate": ("<p>a\ud83db", "a\ufffdb"),
    "block-span": ("<span data-crawler-look=block>a</span><span data-crawler-look=block>b</span>", "a\n\nb"),
}


@pytest.mark.parametrize(("html", "markdown"), SHAPES.values(), ids=SHAPES)
def test_markup_is_written_as_the_markdown_that_means_the_same(html: str, markdown: str) -> None:
    assert whole(html) == markdown


@pytest.mark.parametrize("tag", ["div", "blockquote", "ul><li", "span", "b", "table><tr><td", "dl><dd", "sup"])
def test_deep_nesting_loses_no_text(tag: str) -> None:
    text = read_back(whole("".join(f"<{tag}>w{n} " for n in range(1200)))).text
    assert text.split() == [f"w{n}" for n in range(1200)]
