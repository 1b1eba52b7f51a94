"""Reading a list, with the network at hand for its sitemaps."""

import functools
import io
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path, PurePath

from msgspec.structs import replace

from crawler.lists import Unusable, UrlList, limits, read_list
from crawler.lists.address import NotAUrl, to_url
from crawler.lists.arguments import is_sitemap_url, safe_name
from crawler.lists.values import shown
from crawler.model.errors import BadInput, translating_disk_errors
from crawler.model.failure import Failure
from crawler.model.page import Snapshot
from crawler.model.profile import Profile
from crawler.model.url import hostname_of, without_password
from crawler.net.addresses import is_private_host

_SITEMAP_SECONDS = 120.0
_TRIES = 3
_SHORT_LIST = 100
_MOST_ORIGINS = 1000  # they are kept in the job's row, which every chunk writes


def gather_list(arguments: Sequence[str], profile: Profile, *, allow_private: bool = True) -> UrlList:
    """Blocks, so call it before trio starts or in a thread."""
    return read_list(arguments, stdin=sys.stdin.buffer, fetch=_Sitemaps(profile, allow_private))


def sorted_out(entries: Sequence[str]) -> tuple[list[str], list[Unusable]]:
    """The URLs among what a caller has sent, and the rest."""
    if len(entries) > limits.ENTRIES:
        raise BadInput(f"urls: there are more than {limits.ENTRIES:,}. Split them into several jobs.")
    usable, unusable = [], []
    for place, text in enumerate(entries):
        try:
            usable.append(to_url(text))
        except NotAUrl as reason:
            unusable.append(Unusable(f"urls[{place}]", None, shown(text), str(reason)))
    if not usable:
        cause = f"there is no usable URL ({unusable[0]})" if unusable else "the list is empty"
        raise BadInput(f"urls: {cause}. Give URLs like https://example.com/page.")
    return usable, unusable


def sent_list(entries: Sequence[str], profile: Profile, *, allow_private: bool) -> UrlList:
    """The list of a caller who may name pages and sitemaps, but no file. Blocks."""
    usable, unusable = sorted_out(entries)
    urls: dict[str, None] = {}
    fetch, taken, mapped = _Sitemaps(profile, allow_private), len(usable), False
    for url in dict.fromkeys(usable):
        # In a long list, an XML file is far more likely a page than a sitemap, unless it is called one.
        if (len(usable) <= _SHORT_LIST or "sitemap" in url.lower()) and is_sitemap_url(url):
            found = read_list([url], stdin=io.BytesIO(), fetch=fetch)  # with its scheme, it is never taken for a file
            urls |= dict.fromkeys(found.urls)
            unusable += found.unusable
            taken, mapped = taken + len(found.urls) + found.repeats - 1, mapped or found.mapped
            if len(urls) > limits.ENTRIES:
                raise BadInput(f"{shown(url)}: takes the list past {limits.ENTRIES:,} entries. Split the job.")
        else:
            urls[url] = None
    origins = tuple(usable) if mapped and len(usable) <= _MOST_ORIGINS else ()
    return UrlList(safe_name(hostname_of(usable[0])), "", list(urls), unusable, taken - len(urls), origins, mapped)


def uploaded_list(data: bytes, file_name: str, *, allow_private: bool) -> UrlList:
    """`data` read as a file of that name would be. Blocks."""
    given = PurePath(file_name.replace("\\", "/"))
    name = ".".join(safe_name(part) for part in (given.stem, given.suffix) if part) or "list"
    with translating_disk_errors(Path(tempfile.gettempdir())), tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(data)
        label = shown(str(path))
        try:
            found = read_list([str(path)], stdin=io.BytesIO(), fetch=_Sitemaps(Profile(), allow_private))
        except BadInput as error:
            raise BadInput(str(error).replace(label, name)) from None
    unusable = [replace(line, source=line.source.replace(label, name)) for line in found.unusable]
    return replace(found, source="", origins=(), unusable=unusable)


class _Sitemaps:
    def __init__(self, profile: Profile, allow_private: bool) -> None:
        self._profile = profile
        self._allow_private = allow_private
        self._is_private = functools.cache(is_private_host)

    def __call__(self, url: str, *, named_by: str | None) -> bytes:
        import trio  # most lists name no sitemap, and so need none of the network's code

        answer = trio.run(self._fetch, url, named_by or url)
        if isinstance(answer, Failure):
            raise BadInput(f"{without_password(url)}: the sitemap could not be fetched: {answer.message}.")
        assert isinstance(answer.body, bytes)
        return answer.body

    def may_name(self, sitemap_url: str, url: str) -> bool:
        return self._is_private(hostname_of(sitemap_url)) or not self._is_private(hostname_of(url))

    async def _fetch(self, url: str, trusted: str) -> Snapshot | Failure:
        import trio

        from crawler.net.client import open_client
        from crawler.net.responses import status_failure

        async with open_client() as client:
            for attempt in range(_TRIES):
                await trio.sleep(attempt)
                answer = await client.fetch(
                    url,
                    trusted=trusted if self._allow_private else None,
                    profile=self._profile.for_host(hostname_of(url)),
                    timeout=_SITEMAP_SECONDS,
                    limit=limits.LIST_BYTES,
                )
                if isinstance(answer, Snapshot):
                    answer = status_failure(answer) or answer
                if not (isinstance(answer, Failure) and answer.cause.passes):
                    break
        return answer
