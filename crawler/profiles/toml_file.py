"""From a file, as people really save it, to TOML data."""

import re
import tomllib
import unicodedata
from pathlib import Path

from crawler.model.profile import Settings
from crawler.model.saved_text import UNDECODED, decoded
from crawler.profiles.mistakes import Mistake, printable

MOST_BYTES = 1 << 20

_TOO_DEEP = "is nested too deeply. No key of a profile needs more than a few levels."
# The parser takes quadratic time over the parts of one dotted key.
_ENDLESS_KEY = re.compile(r"""(?:^|[{,])[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+\.[ \t]*+){100}""", re.M)
_PLACE = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.S)
_STRING_OR_COMMENT = re.compile(r""""(?:[^"\\]|\\.)*+"|'[^']*+'|\\.|#.*""")
_FIXES = {
    "Cannot overwrite|Duplicate|Cannot declare|Cannot redefine|Cannot mutate": (
        "this key or table is set twice. Keep one of the two."
    ),
    "Unescaped|Invalid hex|Escaped character": (
        "a backslash starts an escape between double quotes. Use single quotes, like '.md\\:flex'."
    ),
    "Invalid value": 'this is not a TOML value. Put text in "quotes", and write true and false in lower case.',
    "Expected '=' after": 'TOML is written key = "value". A key with a space or a sign in it goes in quotes.',
    "Expected ']' at the end": 'this is not a table\'s name. Write it like [viewport] or [hosts."example.com"].',
    r"Illegal character '\\n'|Found invalid character '\\n'|Unterminated string|Expected \"'": (
        "a quote is never closed. Close it on the same line."
    ),
    "Unclosed array": "a list lacks a comma or its closing ]. Add it.",
    "Unclosed inline table|Invalid initial character for a key": (
        "a key or a closing brace is missing. A { table } stays on one line, with no comma after its last value."
    ),
    "Expected newline": (
        "something follows the value. Put several values in a [list], text that holds \" in 'single quotes', "
        "and # before a comment."
    ),
}


def read_toml(path: Path) -> tuple[str, Settings]:
    """The file's text and what it says."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise Mistake(f"cannot be read ({error.strerror or error}). Name a TOML file that you may read.") from None
    if len(data) > MOST_BYTES:
        raise Mistake(
            f"is larger than {MOST_BYTES >> 20} MiB, the most for a profile. Check that it is the right file."
        )
    text = decoded(data)
    if "\0" in text or text.startswith(("{\\rtf", "%PDF-")):
        raise Mistake("is not plain text. Save it as UTF-8 text.")
    settings = parsed(text)
    # A wrong letter in a comment does no harm, but one in a selector matches nothing.
    aside = {"description": ""}
    if UNDECODED in text and settings | aside != parsed(text.replace(UNDECODED, "?")) | aside:
        raise Mistake("is not UTF-8, so the letters outside ASCII in its values are uncertain. Save it as UTF-8.")
    return text, settings


def parsed(text: str) -> Settings:
    if text.count(".") >= 100 and _ENDLESS_KEY.search(text):
        raise Mistake(_TOO_DEEP)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise Mistake(_TOO_DEEP) from None
    except ValueError as error:
        raise Mistake(_explained(str(error), text)) from None


def _explained(error: str, text: str) -> str:
    """The parser's complaint in a user's terms. The line is never quoted, since it can hold a token."""
    if not (place := _PLACE.fullmatch(error)):
        return "holds a number that is too long. Shorten it."
    if re.match(r"\s*+(?:[{<]|---)", text):
        return 'looks like JSON, YAML or XML. A profile is TOML, with lines like key = "value".'
    lines = text.rstrip("\n").split("\n")
    number = min(int(place[2] or len(lines)), len(lines))
    line = lines[number - 1]
    if line.lstrip().startswith(("```", "~~~")):
        return f"line {number}: it is a Markdown code fence, copied along with the profile. Take the fences out."
    bare = _STRING_OR_COMMENT.sub("", line)
    if re.search("[“”„‘’«»]", bare) or (re.search("[\"']", bare) and re.search("[“”‘’]", line)):
        return f'line {number}: it has curly quotes, as a word processor types them. Use straight ones: "like this".'
    if unseen := next((letter for letter in bare if not letter.isprintable() and letter != "\t"), None):
        name = unicodedata.name(unseen, "control character").lower()
        return f"line {number}: it holds an invisible {name} (U+{ord(unseen):04X}). Type the line again."
    fix = next((fix for start, fix in _FIXES.items() if re.match(start, place[1])), None)
    if fix and "twice" in fix and (key := re.match(r"\s*+([\w-]{1,100})\s*+=", line)):
        fix = f"{key[1]} is set twice. Keep one of the two."
    return f"line {number}: " + (fix or f'this is not TOML ({printable(place[1])}). Write lines like key = "value".')
