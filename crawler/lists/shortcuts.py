"""The page that a Windows `.url` file opens. Its other keys name an icon, or the page that linked to it."""

import re
from collections.abc import Iterator

from crawler.lists.values import Entry

_FIRST_SECTION = re.compile(r"\s*+\[(?:InternetShortcut|DEFAULT|\{[0-9A-F-]{36}\})\]", re.IGNORECASE)
_OWN_SECTION = re.compile(r"^\[InternetShortcut\]", re.IGNORECASE | re.MULTILINE)


def is_shortcut(text: str) -> bool:
    return bool(_FIRST_SECTION.match(text) and _OWN_SECTION.search(text))


def read_shortcuts(text: str) -> Iterator[Entry]:
    # Not configparser: it knows no line numbers, and keeps one of the sections that `cat *.url` repeats.
    section = ""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        key, _, value = line.partition("=")
        if line.startswith("["):
            section = line.lower()
        elif section == "[internetshortcut]" and key.strip().lower() == "url":
            yield Entry(number, value.strip())
