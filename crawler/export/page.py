"""A good page as files: Markdown under front matter, and its attachments."""

import json
import re
from collections.abc import Iterable
from typing import Any

from crawler.export.names import PAGE_SUFFIX
from crawler.model.record import Record

_KEYS = ("url", "final_url", "title", "description", "author", "date", "language", "canonical", "fetched_at")
_FLAGS = ("unsettled", "cut")
# JSON is YAML, but for these: YAML refuses them, or reads them as line breaks.
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
_FENCE = "---"


def page_files(record: Record) -> dict[str, bytes]:
    """The content of each file by its suffix. The Markdown comes last, so that what it names is already there."""
    return record.attachments | {PAGE_SUFFIX: page_text(record, attachments=record.attachments)}


def page_text(record: Record, *, attachments: Iterable[str] = ()) -> bytes:
    public = record.public()
    facts = {key: public[key] for key in (*_KEYS, *_FLAGS, "fields")} | {"attachments": list(attachments)}
    lines = [f"{key}: {_yaml(value)}" for key, value in facts.items() if value or key == "title"]
    body = record.content.markdown.strip("\n")
    return "\n".join([_FENCE, *lines, _FENCE, "", body, ""]).encode(errors="replace")


def read_front_matter(lines: Iterable[bytes]) -> dict[str, Any]:
    """What `page_text` wrote at the head of a file. Lines that someone else wrote are passed over."""
    facts = {}
    for number, line in enumerate(lines):
        if (line.strip() == _FENCE.encode()) != (number == 0):
            break
        key, _, value = line.decode(errors="replace").partition(": ")
        try:
            facts[key] = json.loads(value)
        except ValueError:
            continue
    return facts


def _yaml(value: object) -> str:
    return _NOT_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))
