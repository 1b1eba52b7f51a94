"""A site of numbered pages, each with words that no other has, so that a mixed-up or cut-off result shows."""

import contextlib
from collections.abc import Iterator

from scripts.loopback import Answer, Visit, Web, open_web

_HOSTS = 3
_PROSE = "The tide came in over the flats and went out again, as it does twice on most days of the year. " * 4
_DRAWING = (
    "<script>fetch('/body/%d').then(r => r.text()).then(t => document.querySelector('main').innerHTML = t)</script>"
)


def marks(number: int) -> tuple[str, str]:
    """The first and the last words of a page."""
    return f"Opening{number}x", f"Closing{number}x"


def number_of(url: str) -> int:
    return int(url.rpartition("/")[2])


def body(number: int) -> str:
    opening, closing = marks(number)
    return f"<h1>Page {number}</h1><p>{opening} {_PROSE}</p><p>{_PROSE}</p><p>{_PROSE} {closing}.</p>"


class Site:
    """Every fourth page is drawn by a script."""

    def __init__(self, web: Web, pages: int) -> None:
        self.web = web
        self.urls = [web.url(f"/page/{number}", number % _HOSTS) for number in range(pages)]
        self.asked: list[Visit] = []  # the requests for pages, and not for their parts
        web.pages["/page/*"] = self.page
        web.pages["/body/*"] = lambda visit: body(number_of(visit.path))

    def page(self, visit: Visit) -> Answer:
        self.asked.append(visit)
        number = number_of(visit.path)
        main = f"<main></main>{_DRAWING % number}" if number % 4 == 3 else f"<main>{body(number)}</main>"
        return Answer(f"<!doctype html><title>Page {number}</title>{main}")

    @property
    def fetched_again(self) -> int:
        return len(self.asked) - len({visit.path for visit in self.asked})


@contextlib.contextmanager
def open_site(pages: int) -> Iterator[Site]:
    with open_web(address=lambda _: "127.0.0.1") as web:  # its hosts differ by port, which works on any system
        yield Site(web, pages)
