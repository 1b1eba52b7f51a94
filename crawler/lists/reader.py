"""Gathering one list from files, standard input, sitemaps and URLs."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from crawler.lists import limits
from crawler.lists.address import NotAUrl, to_url
from crawler.lists.arguments import file_named, is_sitemap_url, name_for_file, safe_name
from crawler.lists.formats import read_document, read_remote_sitemap
from crawler.lists.values import Entry, Fetch, Unreadable, Unusable, UrlList, shown
from crawler.model.errors import BadInput
from crawler.model.url import host_of, hostname_of, without_password

_EXAMPLES = 5


def read_list(arguments: Sequence[str], *, stdin: BinaryIO, fetch: Fetch) -> UrlList:
    """The URLs of all `arguments`, in order and each once. Raises BadInput if there are none."""
    if not arguments:
        raise BadInput("No list was given. Name a file, a sitemap or some URLs, or - for standard input.")
    # A mistyped file name is refused before anything is read or fetched.
    files = [None if argument == "-" else file_named(argument) for argument in arguments]
    reader = _Reader(fetch)
    sources = []
    for argument, file in zip(arguments, files, strict=True):
        if argument == "-":
            sources.append(reader.read_stdin(stdin))
        elif file:
            sources.append(reader.read_file(file, shown(argument)))
        else:
            sources.append(reader.read_url(argument))
    if not reader.urls:
        raise BadInput(_nothing_usable(arguments, reader.unusable))
    name = next(name for name, _ in sources if name)
    source = " + ".join(sorted({source for _, source in sources}))
    repeats = reader.taken - len(reader.urls)
    can_change = reader.mapped or any(files)
    is_piped = any(source == "-" for _, source in sources)
    origins = (str(file.absolute()) if file else argument for argument, file in zip(arguments, files, strict=True))
    kept = tuple(origins) if can_change and not is_piped else ()
    return UrlList(name, source, list(reader.urls), reader.unusable, repeats, kept, reader.mapped)


def _nothing_usable(arguments: Sequence[str], unusable: list[Unusable]) -> str:
    names = ", ".join("stdin" if argument == "-" else shown(argument) for argument in arguments[:_EXAMPLES])
    cause = "no usable URL" if unusable else "the list is empty: it has no URL"
    lines = [f"{names}: {cause}. Give one URL a line, like https://example.com/page."]
    lines += [f"  {line}" for line in unusable[:_EXAMPLES]]
    if len(unusable) > _EXAMPLES:
        lines.append(f"  and {len(unusable) - _EXAMPLES:,} more")
    return "\n".join(lines)


@contextmanager
def _reading(label: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as cause:
        raise BadInput(f"{label}: {cause}") from None


def _all_of(label: str, source: Path | BinaryIO) -> bytes:
    try:
        if not isinstance(source, Path):
            return source.read(limits.LIST_BYTES + 1)
        with source.open("rb") as file:
            return file.read(limits.LIST_BYTES + 1)
    except OSError as error:
        raise BadInput(f"{label}: cannot be read ({error.strerror or error}). Name a file that you may read.") from None


class _Reader:
    """The list so far. Each `read_*` method adds to it, and returns a job name and a source for what it read."""

    def __init__(self, fetch: Fetch) -> None:
        self.urls: dict[str, None] = {}
        self.unusable: list[Unusable] = []
        self.taken = 0
        self.mapped = False
        self._fetch = fetch
        self._sitemaps: set[str] = set()
        self._allowed: dict[tuple[str, str], bool] = {}

    def read_stdin(self, stdin: BinaryIO) -> tuple[str, str]:
        with _reading("stdin"):
            self._take(read_document(_all_of("stdin", stdin), ""), "stdin")
        return "stdin", "-"

    def read_file(self, path: Path, label: str) -> tuple[str, str]:
        with _reading(label):
            self._take(read_document(_all_of(label, path), path.name), label)
        if not path.is_file():
            return "stdin", "-"  # a pipe, as from `<(...)`, has another path each time
        return name_for_file(path), str(path.resolve()).encode(errors="backslashreplace").decode()

    def read_url(self, argument: str) -> tuple[str, str]:
        try:
            url = to_url(argument)
        except NotAUrl as reason:
            self.unusable.append(Unusable("arguments", None, shown(argument), str(reason)))
            return "", "arguments"
        name = safe_name(hostname_of(url))
        if is_sitemap_url(url) and self._follow(url, named_by=None, depth=0):
            return name, without_password(url)
        self.urls[url] = None
        self.taken += 1
        return name, "arguments"

    def _take(self, entries: Iterable[Entry], label: str, remote: str | None = None, depth: int = 0) -> None:
        """Judge `entries`. `remote` is the URL of the sitemap that they came from, if they came from one."""
        for entry in entries:
            if self.taken + len(self.unusable) >= limits.ENTRIES:
                raise Unreadable(f"takes the list past {limits.ENTRIES:,} entries. Split it into several jobs.")
            try:
                url = self._usable(entry, remote)
            except NotAUrl as reason:
                self.unusable.append(Unusable(label + entry.part, entry.line, shown(entry.text), str(reason)))
                continue
            self.mapped |= entry.in_sitemap
            if not entry.is_sitemap:
                self.urls[url] = None
                self.taken += 1
            elif not self._follow(url, named_by=remote, depth=depth + 1):
                raise _lost_sitemap(entry, "is not a sitemap")

    def _usable(self, entry: Entry, remote: str | None) -> str:
        if entry.problem:
            raise NotAUrl(entry.problem)
        try:
            url = to_url(entry.text)
        except NotAUrl as reason:
            if entry.is_sitemap:
                raise _lost_sitemap(entry, str(reason)) from None
            raise
        if remote:
            key = (remote, host_of(url))
            if key not in self._allowed:
                self._allowed[key] = self._fetch.may_name(remote, url)
            if not self._allowed[key]:
                raise NotAUrl("is a private address, which a public sitemap may not name")
        return url

    def _follow(self, url: str, *, named_by: str | None, depth: int) -> bool:
        """Take the entries of the sitemap at `url`. False if there is something else there."""
        if url in self._sitemaps:
            return True
        with _reading(label := shown(url)):
            if depth > limits.INDEX_DEPTH:
                raise Unreadable(f"lies more than {limits.INDEX_DEPTH} sitemap indexes deep. Name a lower index.")
            if len(self._sitemaps) > limits.SITEMAPS:
                raise Unreadable(f"takes the list past {limits.SITEMAPS:,} sitemaps. Name only some of them.")
            if (entries := read_remote_sitemap(self._fetch(url, named_by=named_by))) is None:
                return False
            self._sitemaps.add(url)
            self.mapped = True
            self._take(entries, label, url, depth)
        return True


def _lost_sitemap(entry: Entry, reason: str) -> Unreadable:
    # Not merely unusable: a job that re-reads its list would drop every page of that sitemap.
    cause = f'line {entry.line} names "{shown(entry.text)}", which {reason}, so the list would be incomplete'
    return Unreadable(f"{cause}. Try again later, or name the other sitemaps directly.")
