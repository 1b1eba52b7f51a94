"""Reads the responses that are not HTML: PDF, JSON, XML and plain text."""

import re
from datetime import date

import msgspec

from crawler.extract.decoding import text_of, valid
from crawler.model.failure import Cause, Failure
from crawler.model.page import Content, Snapshot, is_readable

MAX_PDF_PAGES = 2000
MAX_INDENTED_BYTES = 2**20
LANGUAGES = {"json": "json", "x-ndjson": "json", "xml": "xml", "csv": "csv", "css": "css", "javascript": "javascript"}
PDF_DATE = re.compile(r"(?:D:)?(\d{8})")
# What Markdown would take for markup: anywhere in a line, at its start, and after a number at its start.
MARKUP = re.compile(r"[\\`*_\[\]<~|]|&(?=#?\w+;)|^[#>+=-]", re.MULTILINE)
NUMBERED = re.compile(r"^(\d+)(?=[.)](?: |$))", re.MULTILINE)


def read_file(snapshot: Snapshot) -> Content | Failure:
    kind = snapshot.media_type
    if not is_readable(kind):
        return Failure(Cause.FILE_TYPE, f"{kind} is not a type of file with text to read")
    if kind == "application/pdf":
        return _read_pdf(snapshot.body if isinstance(snapshot.body, bytes) else valid(snapshot.body).encode())
    text = text_of(snapshot.body, snapshot.charset).replace("\r\n", "\n").replace("\0", "").strip("\n").rstrip()
    language = LANGUAGES.get(re.split("[/+]", kind)[-1])
    if language == "json":
        text = _indented(text)
    # Plain text is often Markdown already, and otherwise depends on its own line breaks, so it stays as it is.
    return Content(markdown=_fenced(text, language) if text and language else text)


def _indented(text: str) -> str:
    """JSON with a line for each value, so that a change to one is a small diff. Numbers and keys stay as written."""
    if len(text) > MAX_INDENTED_BYTES:
        return text
    try:
        return msgspec.json.format(text)
    except (msgspec.DecodeError, RecursionError):
        return text


def _fenced(text: str, language: str) -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def _read_pdf(data: bytes) -> Content | Failure:
    import pypdfium2  # type: ignore[import-untyped]  # slow to import, and most jobs meet no PDF

    try:
        with pypdfium2.PdfDocument(data) as document:
            facts = {key: valid(value).strip() for key, value in document.get_metadata_dict().items()}
            pages = []
            for number in range(min(len(document), MAX_PDF_PAGES)):
                page = document[number]
                pages.append(_escaped(page.get_textpage().get_text_range()))
                page.close()
            cut = len(document) > MAX_PDF_PAGES
    except (pypdfium2.PdfiumError, UnicodeDecodeError) as error:
        return Failure(Cause.UNREADABLE, f"the PDF cannot be read: {error}")
    if not any(pages):
        return Failure(Cause.NO_CONTENT, "the PDF has no text; it may be a scan")
    return Content(
        title=facts["Title"],
        markdown="\n\n".join(filter(None, pages)),
        description=facts["Subject"] or None,
        author=facts["Author"] or None,
        date=_pdf_date(facts["CreationDate"]),
        cut=cut,
    )


def _escaped(text: str) -> str:
    # PDFium writes U+FFFE for a hyphen that only breaks a word at the end of a line.
    lines = valid(text).replace("\ufffe", "").replace("\0", "").splitlines()
    return NUMBERED.sub(r"\1\\", MARKUP.sub(r"\\\g<0>", "\n".join(line.strip() for line in lines))).strip()


def _pdf_date(written: str) -> str | None:
    try:
        return date.fromisoformat(found[1]).isoformat() if (found := PDF_DATE.match(written)) else None
    except ValueError:
        return None
