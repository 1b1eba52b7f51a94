"""CSV, TSV and xlsx."""

import io
import zipfile

import pytest

from crawler.lists import table
from crawler.model.errors import BadInput

A, B, C = (f"https://example.com/{name}" for name in "abc")


@pytest.mark.parametrize("name", ["list.csv", "list.txt"])
@pytest.mark.parametrize(
    "content",
    [
        f"url\n{A}\n{B}\n",
        f"Export of 3 March;\r\nTitle;URL\r\nCafé;{A}\r\n;\r\nTwo;{B}\r\n",
        f"Links\n\nURL,Title\n{A},One\n{B},Two\n",
        f"sep=;\nName;Ziel;Preis\nEins;{A};1,5\nZwei;{B};2,5\n",
        f"Name;Ziel;Preis\nEins;{A};1,5\nZwei;{B};2,5\n",
        f"One,{A},1\nTwo,{B},2\n",
        f"{A}\tOne\n{B}\tTwo\n",
        f"image_url,product_url\n{C}/1,{A}\n{C}/2,{B}\n",
        f"name,url,website\nShop.com,{A},{C}\nx,{B},{C}\n",
        f"Shop.com,{A},{C}.png\nMart.com,{B},{C}.jpg\n",
        f'title,url,notes\n"One, two",{A},"see\n{C}"\nx,{B},\n',
        f'Title,Link\nx,"=HYPERLINK(""{A}"",""One"")"\ny,"=HYPERLINK(""{B}"";""Two"")"\n',
        f"id,url\n1,{A}\nid,url\n2,{B}\n",
        "name, website\nOne, example.com/a\nTwo, example.com/b\n",
        f"{A},{B}",
        f"id,link\n1,<{A}|One>\n2,<{B}|Two words>\n",
    ],
)
def test_the_column_of_pages_is_read_and_headers_are_not_reported(read, content, name):
    found = read(content, name)
    assert (found.urls, found.unusable) == ([A, B], [])


@pytest.mark.parametrize(
    ("content", "urls"),
    [
        (f'id,url\n1,"{A},x;y"\n2,{B} c\n', [f"{A},x;y", f"{B} c"]),
        (f"url\n{A},1\n{B},2\n", [f"{A},1", f"{B},2"]),
        (f"{A},1,2\n{B}\n{C};x\n", [f"{A},1,2", B, f"{C};x"]),
        (f"{A},1\n{B},2\n", [A, B]),
        (f'id,url\n1,"{A}\n{B}"\n', [A, B]),
    ],
)
def test_separators_inside_urls_are_kept(read, content, urls):
    assert read(content, "list.csv").urls == urls


def test_rows_without_a_url_are_reported_by_their_line(read):
    found = read(f'title,url\nfirst,n/a\n"two\nlines",{A}\nthird,\n', "list.csv")
    assert [str(line) for line in found.unusable] == [
        'list.csv:2: "n/a" is not a URL',
        'list.csv:5: "third" has nothing in the column "url"',
    ]


def test_a_url_in_the_title_is_reported_and_not_taken(read):
    found = read(f"Report for {C}\ntitle,url\nx,{A}\n", "list.csv")
    assert (found.urls, [line.text for line in found.unusable]) == ([A], [C])


@pytest.mark.parametrize("blank", [",", "", ",n/a"])
def test_a_better_column_wins_however_late_its_first_url(read, blank):
    found = read("website,url\n" + f"{C}{blank}\n" * 1500 + f"{C},{A}\n{C},{B}\n", "list.csv")
    assert (found.urls, len(found.unusable)) == ([A, B], 1500)


def test_the_heading_of_a_late_column_is_found_below_a_title(read):
    found = read(f"Report for {B},March\nwebsite,url\n" + f"{C},\n" * 1500 + f"{C},{A}\n", "list.csv")
    assert found.urls == [A]


def test_a_better_column_that_stays_empty_gives_way(read):
    found = read("url,website\n" + f",{A}\n" * 1500 + f",{B}\n", "list.csv")
    assert (found.urls, found.unusable) == ([A, B], [])


def test_two_equally_likely_columns_are_refused_by_name(read):
    with pytest.raises(BadInput, match=r'list\.csv: the columns "old" and "new"'):
        read(f"old,new\n{A},{B}\n", "list.csv")


@pytest.mark.parametrize(
    "content",
    [
        f'url,title\n{A},"One\n{B},Two\n{C},Three\n',
        f'url,title\n{A},"One\n{B},"Two"\n',
        f'url,size\n{A},"\n{B},12"\n',
        f'title,url\n"One,{A}\n"Two",{B}\n',
        f'title\turl\n"One\t{A}\nTwo\t{B}\n12" disc\t{C}\n',
    ],
)
def test_an_open_quotation_mark_cannot_swallow_rows(read, content):
    with pytest.raises(BadInput, match="line 2"):
        read(content, "list.csv")


def test_rows_that_look_like_headers_cost_a_few_looks_each(read, monkeypatch):
    looks, cell = [], table._cell
    monkeypatch.setattr(table, "_cell", lambda *place: looks.append(place) or cell(*place))
    assert read("link,x\n" * 300 + f"{A},y\n", "list.csv").urls == [A]
    assert len(looks) < 300 * 10


def workbook(*sheets, hidden=None):
    """Each sheet is its cells by name, where `=` starts a formula and a pair is a label with its link."""
    main = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    spaces = f'xmlns="{main}" xmlns:r="{kinds}"'

    def relationships(kind, targets):
        links = "".join(f'<Relationship Id="{id}" Type="{kinds}/{kind}" Target="{to}"/>' for id, to in targets.items())
        return f"<Relationships>{links}</Relationships>"

    def row(at, value):
        text = value[0] if isinstance(value, tuple) else value
        kind, body = ("str", f"<f>{text[1:]}</f><v>label</v>") if text[0] == "=" else ("str", f"<v>{text}</v>")
        return f'<row><c r="{at}" t="{kind}">{body}</c></row>'

    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        names = ""
        for n, cells in enumerate(sheets):
            names += f'<sheet name="S{n}" r:id="s{n}" state="{"hidden" if n == hidden else "visible"}"/>'
            targets = {at: value[1] for at, value in cells.items() if isinstance(value, tuple)}
            links = "".join(f'<hyperlink ref="{at}" r:id="{at}"/>' for at in targets)
            rows = "".join(row(*cell) for cell in cells.items())
            body = f"<sheetData>{rows}</sheetData><hyperlinks>{links}</hyperlinks>"
            archive.writestr(f"xl/worksheets/{n}.xml", f"<worksheet {spaces}>{body}</worksheet>")
            archive.writestr(f"xl/worksheets/_rels/{n}.xml.rels", relationships("hyperlink", targets))
        parts = {f"s{n}": f"worksheets/{n}.xml" for n in range(len(sheets))}
        archive.writestr("xl/workbook.xml", f"<workbook {spaces}><sheets>{names}</sheets></workbook>")
        archive.writestr("xl/_rels/workbook.xml.rels", relationships("worksheet", parts))
        archive.writestr("_rels/.rels", relationships("officeDocument", {"book": "xl/workbook.xml"}))
    return data.getvalue()


def test_a_workbook_gives_values_links_and_formulas(read):
    cells = {"B2": "Link", "B3": (A, f"{A}/stale"), "B4": ("Two", B), "B5": f'=HYPERLINK("{C}","x")', "B7": "soon"}
    found = read(workbook(cells), "list.xlsx")
    assert found.urls == [A, B, C]
    assert [str(line) for line in found.unusable] == ['list.xlsx[S0]:7: "soon" is not a URL']


def test_every_visible_sheet_with_urls_is_read(read):
    found = read(workbook({"A1": "Read me"}, {"A1": A}, {"A1": C}, {}, {"C3": B}, hidden=2), "list.xlsx")
    assert (found.urls, found.unusable) == ([A, B], [])


def test_a_sheet_too_large_to_hold_is_refused(read):
    with pytest.raises(BadInput, match="spans more than"):
        read(workbook({"A1": A, "XFD1048576": "x"}), "list.xlsx")


def test_a_damaged_workbook_is_refused(read):
    with pytest.raises(BadInput, match="damaged"):
        read(workbook({"A1": A})[:300], "list.xlsx")


def test_a_workbook_in_an_unknown_encoding_is_refused(read):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("xl/_rels/workbook.xml.rels", '<?xml version="1.0" encoding="UTB-8"?><a/>')
    with pytest.raises(BadInput, match="damaged"):
        read(data.getvalue(), "list.xlsx")
