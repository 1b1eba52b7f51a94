"""Markup that has to come through the browser and the choice of content with its shape."""

import re

from tests.browser.awkward.case import LATE, NAV, PROSE, Case, article, bare


def shape(html, markdown, *, head=""):
    return Case(article(html, head=head), has=("grafted", re.escape(markdown), "ledger ends"))


CASES = {
    "merged-cells": shape(
        "<table><tr><th>Tree<th>Year<th>Crop<tr><td rowspan=2>Pear<td>1<td>5<tr><td>2<td>4 | 6"
        "<tr><td colspan=2>Mean<td>5<br>kg</table>",
        "| Tree | Year | Crop |\n| --- | --- | --- |\n| Pear | 1 | 5 |\n| Pear | 2 | 4 \\| 6 |\n| Mean |  | 5<br>kg |",
    ),
    "table-of-roles": shape(
        "<div role=table><div role=row><span role=columnheader>Tree</span><span role=columnheader>Crop</span></div>"
        "<div role=row><span role=cell>Pear</span><span role=cell>5</span></div></div>",
        "| Tree | Crop |\n| --- | --- |\n| Pear | 5 |",
    ),
    "listing-in-lines": shape(
        "<pre class=language-js><code><span class=line>if (a) {</span><span class=line>\tb(`c`);</span>"
        "<span class=line>}</span></code><button>Copy</button></pre>",
        "```js\nif (a) {\n\tb(`c`);\n}\n```",
        head="<style>.line{display:block}</style>",
    ),
    "listing-by-style": shape("<div style='white-space:pre;font-family:monospace'>a\n  b</div>", "```\na\n  b\n```"),
    "listing-in-a-list": shape("<ol start=4><li>Run:<pre>a\n  b</pre><li>Rest.</ol>", "   ```\n   a\n     b\n   ```"),
    "nested-lists": shape("<ul><li>Pome<ol><li>Pear<li>Quince</ol><li>Drupe</ul>", "- Pome\n  1. Pear\n  2. Quince"),
    "definitions": shape("<dl><dt>Pome<dd>A fruit with a core.</dl>", "**Pome**\n\nA fruit with a core."),
    "formula": shape("<p>So <math><mfrac><mi>a</mi><mn>2</mn></mfrac></math> is left.</p>", r"$\frac{a}{2}$"),
    "text-like-markup": shape("<p># 1 *a* [b](c) &lt;d&gt;</p>", r"\# 1 \*a\* \[b\](c) \<d"),
    "quotation": shape(
        "<blockquote><p>Plant pears.</p><p>For your heirs.</p></blockquote>", "> Plant pears.\n>\n> For"
    ),
    "heading-with-a-permalink": shape("<h2 id=a>Pears<a href=#a>#</a></h2><p>They keep well.</p>", "## Pears\n"),
    "lazy-picture": Case(
        article("<figure><img data-src=a.png alt=Pear><figcaption>A pear in May.</figcaption></figure>"),
        has=(r"!\[Pear\]\(http://[\d.:]+/lazy-picture/a.png\)", "pear in May"),
    ),
    "login-in-the-address": Case(
        article(
            "<p>See <a href=a>the list</a> and <a id=b href=b>the map</a>.<img src=c.png alt=Pear></p>", "b.href=b.href"
        ),
        has=(r"\(http://[\d.:]+/login-in-the-address/a\)", "/b\\)", "/c.png"),
        lacks=("sesame",),
        login="ali:sesame@",
        record={"links": "^(?!.*sesame)"},
    ),
    "headline": Case(article(LATE), has=("^# Orchard ledger\n",)),
    "headline-outside-the-content": Case(
        bare(f"{NAV}<div class=hero><h1>Orchard ledger</h1></div><main>{PROSE}{LATE}</main>"),
        has=("^# Orchard ledger\n",),
    ),
    "metadata-by-script": Case(
        article(
            LATE,
            "document.title='Medlars';document.documentElement.lang='en-GB';document.head.insertAdjacentHTML("
            "'beforeend','<meta name=description content=Trees><link rel=canonical href=/trees>')",
        ),
        record={"title": "Medlars", "language": "en-GB", "description": "Trees", "canonical": "^http.*/trees$"},
    ),
}
