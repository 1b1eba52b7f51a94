"""URLs in lines of text: alone, bulleted, in Markdown or in prose."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from crawler.lists.address import WEB_SCHEME, looks_like_url, trimmed
from crawler.lists.columns import is_url_heading
from crawler.lists.values import Entry
from crawler.model.saved_text import UNDECODED

if TYPE_CHECKING:
    from turbohtml.clean import LinkDetector

# The usual lines, read in one step: a URL or a Markdown link alone, with or without a bullet.
_USUAL = re.compile(
    r"(?:[-*] |\d{1,7}\. )?(?:\[[^\[\]/]*+\]\((https?://(?:[^\s()\\&]++|&(?!amp;))++)\)|([a-z0-9][^\s,;|\]]*+))"
)
_COMMENT = re.compile(r"#|//\s|//https?:|<!--")
_RULE = re.compile(r"[\W_]*+|(?:```|~~~)\w*+")
_BULLET = re.compile(r"(?:(?:[-*+]|\(?\d{1,7}[.):]|[a-z][.)]|\[[ xX]\])\s++|[>•◦▪‣·●○■–—→\uf0b7]\s*+|-(?=http))*+")
_PAIRS = frozenset({'""', "''", "<>", "()", "[]", "“”", "‘’", "„“", "«»", "「」", "``", "**", "__"})
_MARKUP_LINK = re.compile(
    r"""
    (?P<image>!)? \[ (?: [^\[\]] | \[ [^\[\]]*+ \] )*+ \]
    \( \s*+ (?: < (?P<angled>[^<>]*+) > | (?P<target> (?: \\. | [^\s()] | \( (?: \\. | [^\s()] )*+ \) )*+ ) )
    (?: \s++ (?: "[^"]*+" | '[^']*+' ) )? \s*+ \)
    | <a \s (?> [^<>]*? href=["'] ) (?P<href>[^"'<>]*+) [^<>]*+ > [^<]*+
    | < (?P<labelled> [a-z][a-z0-9+.-]*+ : [^\s<>|]++ ) \| [^<>]*+ >  # Slack's
    | < (?P<unlabelled> https?:// [^\s<>]++ ) >
    | <img \s [^<>]*+ >
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ANGLED = re.compile(r"<https?://[^\s<>|]++(?:\|[^<>]*+)?>")
_MARKDOWN_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_NEXT_URL = re.compile(r"[,;|](?=https?://)")
_PROSE_BREAK = re.compile(r"\*\*|~~|\[/url\]|[`“”‘«»。，、；！？（）「」【】]|’(?!\w)|'(?=[,\]])")
_ANY_SCHEME = re.compile(r"(?<![\w+.-])[a-zA-Z][\w+.-]*+://\S*+")
_NOTE = re.compile(r"\t|\s(?:[-–—#|]|//|->)\s|\s#|\s\s|\s[(\[][^()\[\]]*+[)\]]\Z")
_FILE_ENDING = re.compile(r"\.(?:pdf|html?|php|aspx?|jsp|docx?|xlsx?|pptx?|txt)(?:[?#]|\Z)|/\Z", re.I)
_URL_TAIL = re.compile(rf"{_FILE_ENDING.pattern}|[&?]\w++=|/.*/", re.I)
_PARAMETER = re.compile(r"&\w++=")
_WORDS_BEFORE = re.compile(r"\A[^/]*[^\x00-\x7f](?=https?://)")  # Chinese and Japanese put no space before a link
_SEPARATORS = re.compile(r"[\s,;|]++")


def read_text(text: str) -> Iterator[Entry]:
    for number, line in enumerate(text.split("\n"), 1):
        if (usual := _USUAL.fullmatch(line)) and looks_like_url(url := usual[1] or usual[2]):
            yield Entry(number, url)
        elif not _is_layout(line := trimmed(line)):
            for found in urls_in(line) or [line]:
                yield Entry(number, found)


def urls_in(line: str, *, is_cell: bool = False) -> list[str]:
    """What is meant as a URL in one trimmed line. A cell's own edges delimit its URL, spaces and all."""
    if bullet := _BULLET.match(line):
        line = line[bullet.end() :]
    if "<" in line and _ANGLED.search(line) and not WEB_SCHEME.match(line):
        return _in_markup(line)
    bare = line if is_cell else line.rstrip(",; ")
    enclosed = is_cell
    for _ in range(3):  # as in **<url>**
        if bare[:1] + bare[-1:] not in _PAIRS or bare[0] in bare[2:-2]:
            break
        bare, enclosed = bare[1:-1].strip(), enclosed or bare[0] in '"<“'
    if looks_like_url(bare) and "](" not in bare and _is_one_url(bare, enclosed):
        return _split_joined(bare)
    return _in_markup(line) or _bare_hosts(bare)


def _is_layout(line: str) -> bool:
    if _COMMENT.match(line):
        return not (line[0] == "#" and "](" in line)  # a Markdown heading may be a link
    return bool(_RULE.fullmatch(line)) or is_url_heading(line)


def _is_one_url(text: str, enclosed: bool) -> bool:
    """Whether the spaces in `text` belong to the URL that starts it, and do not set off a note."""
    first, *others = text.split()
    if not others:
        return True
    if "/" not in first.split("//", 1)[-1] or first[-1] in ",;" or "\t" in text:
        return False
    if any("://" in word or word.startswith("www.") or ("/" in word and looks_like_url(word)) for word in others):
        return False
    if "?" in first and _PARAMETER.search(others[-1]):
        return True
    if "?" not in first and not _FILE_ENDING.search(first) and _URL_TAIL.search(others[-1]):
        return True
    return enclosed and not _NOTE.search(text)


def _split_joined(text: str) -> list[str]:
    """Part `https://a,https://b`, unless the first already carries a URL, as in `?urls=https://a,https://b`."""
    parts = _NEXT_URL.split(text)
    if len(parts) > 1:
        return parts if parts[0].count("://") < 2 else [text]
    if not WEB_SCHEME.match(text) and all(map(looks_like_url, hosts := _SEPARATORS.split(text))):
        return hosts
    return parts


def _in_markup(line: str) -> list[str]:
    found, end = [], 0
    for link in _MARKUP_LINK.finditer(line):
        found += _in_prose(line[end : link.start()])
        end = link.end()
        if address := link["href"] or link["labelled"] or link["unlabelled"]:
            found.append(address.replace("&amp;", "&"))
        elif not link["image"] and (target := link["angled"] or link["target"]):
            found.append(_MARKDOWN_ESCAPE.sub(r"\1", target.replace("&amp;", "&")))
    return found + _in_prose(line[end:])


def _in_prose(prose: str) -> list[str]:
    if "/" not in prose and "www." not in prose:
        return []
    found = []
    for word in _PROSE_BREAK.sub(" ", prose).split():
        if "/" not in word and "www." not in word:
            continue
        word = _WORDS_BEFORE.sub("", word)
        if UNDECODED in word and ("://" in word or looks_like_url(word)):
            found.append(word)  # whole, to be reported: the part before the damage would be another page
            continue
        links = [span.text for span in _detector().find(word) if not span.is_email and _is_sure(span.text)]
        # What the detector passes over, such as `htps://a.com`, is kept so that it gets reported.
        for link in links or _ANY_SCHEME.findall(word):
            found += _split_joined(link)
        if not links and word.startswith("localhost:"):
            found.append(word.rstrip(".,;:!?)"))
    return found


def _is_sure(link: str) -> bool:
    """In prose, `Amazon.com` and `ASP.NET/C#` are names and not links."""
    host, slash, _ = link.partition("/")
    return "://" in link or host.startswith("www.") or (bool(slash) and host[-1:] == host[-1:].lower())


def _bare_hosts(line: str) -> list[str]:
    """Hosts that are set apart from the words around them: `a.com b.org`, `a.com - note`, `Shop: a.com`."""
    words = [word for word in _SEPARATORS.split(line) if word]
    if all(map(looks_like_url, words)):
        return words
    pieces = [_NOTE.split(line, maxsplit=1)[0], re.split(r": |\t| [-–—] ", line)[-1].strip()]
    return [piece for piece in pieces if " " not in piece and looks_like_url(piece)][:1]


@cache
def _detector() -> "LinkDetector":
    from turbohtml.clean import LinkDetector

    return LinkDetector()
