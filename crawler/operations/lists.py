"""Reading a list, with the network at hand for its sitemaps."""

import functools
import sys
from collections.abc import Sequence

from crawler.lists import UrlList, limits, read_list
from crawler.model.errors import BadInput
from crawler.model.failure import Failure
from crawler.model.page import Snapshot
from crawler.model.profile import Profile
from crawler.model.url import hostname_of, without_password
from crawler.net.addresses import is_private_host

_SITEMAP_SECONDS = 120.0
_TRIES = 3


def gather_list(arguments: Sequence[str], profile: Profile, *, allow_private: bool = True) -> UrlList:
    """Blocks, so call it before trio starts or in a thread."""
    return read_list(arguments, stdin=sys.stdin.buffer, fetch=_Sitemaps(profile, allow_private))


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
