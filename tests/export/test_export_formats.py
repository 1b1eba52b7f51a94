"""JSON Lines, CSV, joined Markdown, ZIP and the exported folder."""

import csv
import io
import json
import zipfile

import pytest

from crawler.export.folder import heal
from crawler.export.formats import export, write_folder
from crawler.export.sheet import CELL_UNITS
from crawler.model.page import Content
from crawler.model.record import Record
from crawler.model.visit import Result

A, B, C = "https://example.com/docs/a", "https://example.org/b", "https://example.com/c"


def exported(site, format, **options):
    return b"".join(export(site.store, site.job, format, **options))


def rows(site):
    return list(csv.DictReader(io.StringIO(exported(site, "csv").decode("utf-8-sig"), newline="")))


def unzipped(site, **options):
    with zipfile.ZipFile(io.BytesIO(exported(site, "zip", **options))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_json_lines_hold_each_settled_item_in_list_order(site):
    made = site.crawl({A: "one\u2028line\x85", B: None, C: "c"}, pending=["https://example.com/later"])
    assert [json.loads(line) for line in exported(site, "jsonl").decode().splitlines()] == [r.public() for r in made]


def test_csv_is_marked_as_utf_8_and_keeps_its_text(site):
    site.crawl({A: 'é, "two"\nlines', B: None})
    assert exported(site, "csv").startswith(b"\xef\xbb\xbfurl,")
    assert [(row["markdown"], row["status"]) for row in rows(site)] == [('é, "two"\nlines', "200"), ("", "404")]


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"])
def test_a_cell_cannot_be_a_formula(site, text):
    site.crawl({A: Content(title=text)})
    assert rows(site)[0]["title"] == f"'{text}"


def test_a_cell_fits_in_excel(site):
    site.crawl({A: "😀" * 20_000})
    cell = rows(site)[0]["markdown"]
    assert cell.endswith("😀… [cut]") and len(cell.encode("utf-16-le")) <= 2 * CELL_UNITS


def test_each_field_gets_its_own_columns(site, monkeypatch):
    fields = {
        A: {"price": None, "url": "=x", "stock": True, "never": None},
        B: {"price": {"amount": "-19.00", "currency": "EUR"}, "count": -2, "rows": [{"n": 1}]},
    }
    public = Record.public
    monkeypatch.setattr(Record, "public", lambda self: public(self) | {"fields": fields.get(self.entry.url, {})})
    site.crawl({A: "a", B: "b"})
    table = rows(site)
    assert {key: [row[key] for row in table] for key in table[0] if key.startswith("fields")} == {
        "fields.price.amount": ["", "-19.00"],
        "fields.price.currency": ["", "EUR"],
        "fields.url": ["'=x", ""],
        "fields.stock": ["true", ""],
        "fields.never": ["", ""],
        "fields.count": ["", "-2"],
        "fields.rows": ["", '[{"n":1}]'],
    }


def test_joined_markdown_is_the_good_pages_one_after_another(site):
    site.crawl({A: "a", B: None, C: "c"})
    heal(site.store, site.job)
    files = site.files()
    assert exported(site, "md") == files["example.com/docs/a.md"] + b"\n" + files["example.com/c.md"]


def test_zip_and_exported_folder_hold_the_jobs_files_and_an_index(site, tmp_path):
    first = Content(title="An [odd]\ntitle", description="About it", markdown="a")
    site.crawl({A: Result(content=first, attachments={".png": b"picture"}), B: None, C: Content(markdown="c")})
    heal(site.store, site.job)
    write_folder(site.store, site.job, tmp_path / "copy", relative_links=False)
    files = unzipped(site)
    assert files == site.files(tmp_path / "copy")
    index = files.pop("llms.txt").decode()
    assert files == site.files()
    assert index.startswith("# urls\n\n> ")
    assert index.endswith(f"\n- [An \\[odd\\] title](example.com/docs/a.md): About it\n- [{C}](example.com/c.md)\n")


@pytest.mark.parametrize("format", ["jsonl", "csv", "md", "zip"])
def test_a_job_with_nothing_settled_exports_no_page(site, format):
    site.crawl({}, pending=[A])
    assert b"example.com" not in exported(site, format)


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        (f"[c]({C}) [b]({B}#part)", "[c](../c.md) [b](../../example.org/b.md#part)"),
        (f'[`c[0]`](<{C}> "Title") [me]({A}#f\\(x\\))', '[`c[0]`](../c.md "Title") [me](a.md#f%28x%29)'),
        ("[moved](https://EXAMPLE.com:443/moved)", "[moved](../c.md)"),
        (f"[![c]({C})]({C})", f"[![c]({C})](../c.md)"),
        (f"<{C}>", f"[{C}](../c.md)"),
        (f"a ` tick\r\n\r\n> - [c]({C})\n>   `x`", "a ` tick\r\n\r\n> - [c](../c.md)\n>   `x`"),
        (f"| ` |\n| - |\n| [c]({C}) ` |", "| ` |\n| - |\n| [c](../c.md) ` |"),
        (f"`[c]({C})` ``a ` [c]({C})`` \\[c]({C})", None),
        (f"- item\n\n  ````\n  ```\n  [c]({C})\n  ````\n\n> ~~~\n> [c]({C})\n\n    [c]({C})", None),
        pytest.param(f"{C} " + "](\\)" * 20_000 + "(", None, id="links that never close"),
        (f"[failed](https://example.com/404) [other]({C}?page=2) [mail](mailto:a@example.com) [x](://)", None),
    ],
)
def test_links_between_good_pages_become_relative_outside_code(site, markdown, expected):
    moved = Result(final_url="https://example.com/moved", content=Content(markdown="c"))
    site.crawl({A: markdown, B: "b", C: moved, "https://example.com/404": None})
    page = unzipped(site, relative_links=True)["example.com/docs/a.md"].decode()
    assert page.partition("---\n\n")[2] == f"{expected or markdown}\n"
