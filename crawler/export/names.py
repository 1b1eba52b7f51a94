"""The name of a page's files, from its URL alone.

A name is either plain, and then spells out its URL exactly, or it ends in `~` and a hash of the URL. No plain
name holds a `~`, so two URLs never share a name, whatever else is in the list and in whatever order it is fetched.
"""

import base64
import hashlib
import re
import unicodedata
from functools import lru_cache
from urllib.parse import unquote

from ada_url import URL

PAGE_SUFFIX = ".md"
# No folder's name ends in one of these, so no folder can stand where a file belongs.
SUFFIXES = (PAGE_SUFFIX, ".html", ".jpeg", ".jpg", ".json", ".mhtml", ".pdf", ".png", ".txt", ".webp")

PART_BYTES = 100
STEM_BYTES = 180  # leaves room for the job's folder within the 260 characters that Windows allows
_HASH_CHARACTERS = 12  # 60 bits
_INDEX = "index"
_UNSAFE = re.compile(r"[^a-z0-9._+=,@\x80-\U0010ffff-]+")
_WINDOWS_DEVICE = re.compile(r"\A(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|\Z)")


@lru_cache(maxsize=16)  # a page's files are written together
def file_stem(url: str) -> str:
    """A relative path with forward slashes, to which a suffix is added: `example.com/docs/page`."""
    parsed = URL(url)
    host, path = parsed.host, parsed.pathname
    # `example.com` is to `example.com/` as `docs` is to `docs/`: a file beside the folder, and its index.
    *above, last = [host] if url == f"https://{host}" else (host + path).split("/")
    folders = [_folder(part) for part in above]
    leaf = _part(last) if last else _INDEX
    stem = "/".join([*folders, leaf])
    spelled = stem.removesuffix(_INDEX) if leaf == _INDEX and folders else stem
    if url == f"https://{spelled}" and url.isascii() and len(stem) <= STEM_BYTES:
        return stem
    if rest := parsed.search + parsed.hash:
        leaf = _part((last or _INDEX) + rest)
    return f"{_fitted(folders, leaf)}~{_hash(url)}"


def file_name(url: str, suffix: str = PAGE_SUFFIX) -> str:
    if suffix not in SUFFIXES:
        raise ValueError(f"{suffix!r} is not among the suffixes that folder names keep clear of")
    return file_stem(url) + suffix


@lru_cache(maxsize=4096)
def _folder(text: str) -> str:
    name = _part(text)
    return f"{name}_" if name.endswith(SUFFIXES) else name


def _part(text: str) -> str:
    """`text` as a name that every file system takes, and leaves as it is."""
    text = unquote(text[: 9 * PART_BYTES])
    if not text.isascii():
        folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
        text = "".join(c if c.isascii() or unicodedata.category(c)[0] in "LMN" else " " for c in folded)
    name = _cut(_UNSAFE.sub("_", text.lower()).lstrip("."), PART_BYTES)
    return _WINDOWS_DEVICE.sub(r"\g<0>_", name) or "_"


def _cut(name: str, size: int) -> str:
    return name.encode()[:size].decode(errors="ignore").rstrip(".")


def _fitted(folders: list[str], leaf: str) -> str:
    """The path, less its deepest folders if it is too long with them."""
    room = STEM_BYTES - _HASH_CHARACTERS - 1 - len(leaf.encode())
    kept = []
    for folder in folders:
        room -= len(folder.encode()) + 1
        if room < 0:
            break
        kept.append(folder)
    return "/".join([*kept, leaf])


def _hash(url: str) -> str:
    digest = hashlib.blake2b(url.encode(), digest_size=10).digest()
    return base64.b32encode(digest)[:_HASH_CHARACTERS].decode().lower()
