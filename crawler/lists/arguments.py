"""What each argument stands for, and what to call the job."""

import os
import re
import unicodedata
from pathlib import Path, PurePath

from ada_url import URL

from crawler.lists.address import looks_like_url
from crawler.lists.values import shown
from crawler.model.errors import BadInput

_SITEMAP_PATH = re.compile(r"(?:\.xml|/sitemap[^/]*\.txt)(?:\.gz)?\Z|/sitemap[^/]*\.gz\Z", re.IGNORECASE)
_WINDOWS_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|\Z)", re.IGNORECASE)
_NAME_BYTES = 100


def file_named(argument: str) -> Path | None:
    """The file that `argument` names, or None if it is meant as a URL."""
    if "://" in argument:
        return None
    # os.path, because Path.exists raises on a name that is too long, as a URL may well be.
    path = os.path.expanduser(argument)  # noqa: PTH111
    folder, slash, _ = argument.partition("/")
    if os.path.exists(path) and not os.path.isdir(path):  # noqa: PTH110, PTH112
        return Path(path)  # first, since telling `urls.txt` from a host loads the table of top-level domains
    is_url = looks_like_url(argument.strip())
    if os.path.isdir(path):  # noqa: PTH112
        return None if is_url else Path(path)  # it may be a folder of pages saved from that site
    in_folder = slash and os.path.isdir(folder) and path.endswith((".txt", ".csv", ".xlsx", ".json"))  # noqa: PTH112
    if is_url and not in_folder:
        return None
    raise BadInput(f"{shown(argument)}: no such file. Check its name and folder. For a site, put https:// before it.")


def is_sitemap_url(url: str) -> bool:
    return bool(_SITEMAP_PATH.search(URL(url).pathname))


def name_for_file(path: PurePath) -> str:
    return safe_name(PurePath(path.stem).stem if path.suffix.lower() == ".gz" else path.stem)


def safe_name(text: str) -> str:
    """`text` as a folder name that every system takes."""
    kept = (c if c in "._-" or unicodedata.category(c)[0] in "LMN" else " " for c in unicodedata.normalize("NFC", text))
    name = "-".join("".join(kept).split()).lstrip(".-")
    if device := _WINDOWS_DEVICE.match(name):
        name = f"{device[0]}_{name[device.end() :]}"
    name = name.encode()[:_NAME_BYTES].decode(errors="ignore").rstrip(".")
    return f"{name}_" if _WINDOWS_DEVICE.fullmatch(name) else name or "list"
