import pytest

from crawler.extract import extract
from crawler.model.failure import Cause, Failure
from crawler.model.page import Content, Snapshot
from crawler.model.profile import Profile
from tests.extract.sample_pages import URL, read, read_back


def file(body: bytes, media_type: str, charset: str | None = None) -> Content | Failure:
    return extract(Snapshot(url=URL, body=body, media_type=media_type, charset=charset), Profile())


def pdf(text: str) -> bytes:
    """A file with no table of offsets, which readers rebuild."""
    return (
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Contents 4 0 R>>endobj\n"
        f"4 0 obj<<>>stream\nBT /F 12 Tf 50 700 Td ({text}) Tj ET\nendstream endobj\n"
        "5 0 obj<</Title(Crop)/CreationDate(D:20200304120000Z)>>endobj\ntrailer<</Root 1 0 R/Info 5 0 R>>"
    ).encode()


def test_a_page_describes_itself() -> None:
    content = read(
        "<html lang=en-GB><title> Apple\n harvest </title><meta name=Description content='A good year'>"
        "<link rel=canonical href=/harvest><script type=application/ld+json>{broken</script>"
        '<script type=application/ld+json>{"@graph": [{"author": {"@id": "#a"}, "datePublished": '
        '"2020-03-04T05:06:07Z"}, {"@id": "#a", "name": "A. Picker"}]}</script><p>Text'
    )
    assert (content.title, content.description, content.language) == ("Apple harvest", "A good year", "en-GB")
    assert (content.author, content.date) == ("A. Picker", "2020-03-04T05:06:07+00:00")
    assert (content.canonical, len(content.json_ld)) == ("https://orchard.example/harvest", 1)


@pytest.mark.parametrize(
    ("written", "date"),
    [("2020/3/4", "2020-03-04"), ("March 4, 2020", "2020-03-04"), ("03/04/2020", None), ("2020-13-45", None)],
)
def test_dates_are_iso_or_absent(written: str, date: str | None) -> None:
    assert read(f"<meta name=date content='{written}'><p>Text").date == date


@pytest.mark.parametrize(
    ("body", "media_type", "charset", "markdown"),
    [
        ("<p>żółć".encode("iso-8859-2"), "text/html", "ISO-8859-2", "żółć"),
        ("<meta charset=shift_jis><p>林檎".encode("shift_jis"), "text/html", "nonsense", "林檎"),
        ("żółć".encode("iso-8859-2"), "text/plain", "iso-8859-2", "żółć"),
        ("# a\r\n  b\n".encode("utf-16"), "text/markdown", None, "# a\n  b"),
        (b'{"a":1.50}', "application/ld+json", None, '```json\n{\n  "a": 1.50\n}\n```'),
        (b"{```", "application/json", None, "````json\n{```\n````"),
    ],
)
def test_files_are_read_by_type_and_charset(body: bytes, media_type: str, charset: str | None, markdown: str) -> None:
    content = file(body, media_type, charset)
    assert isinstance(content, Content)
    assert content.markdown == markdown


def test_a_pdf_gives_its_text_escaped() -> None:
    content = file(pdf("1. Forty *tons* <b>"), "application/pdf")
    assert isinstance(content, Content)
    assert read_back(content.markdown).text.strip() == "1. Forty *tons* <b>"
    assert (content.title, content.date) == ("Crop", "2020-03-04")


@pytest.mark.parametrize(
    ("body", "media_type", "cause"),
    [
        (b"%PDF-1.4 torn", "application/pdf", Cause.UNREADABLE),
        (pdf(""), "application/pdf", Cause.NO_CONTENT),
        (b" \n", "text/plain", Cause.NO_CONTENT),
        (b"PK", "application/zip", Cause.FILE_TYPE),
    ],
)
def test_files_without_text_say_why(body: bytes, media_type: str, cause: Cause) -> None:
    failure = file(body, media_type)
    assert isinstance(failure, Failure)
    assert failure.cause is cause
