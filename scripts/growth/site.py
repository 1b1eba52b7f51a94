"""The pages that are measured. Each part bears a numbered mark, by which a result shows that it is whole."""

import random
import re

from scripts.loopback import Answer, Visit, Web

_WORDS = re.findall(
    r"\w+",
    "the tide turned an hour before dawn and keeper wrote its height in a book while boats left harbour under grey "
    "cloud with nets rope lamps charts bread for three days of wind from north past rocks where seals sleep",
)


def marks(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"mark(\d+)x", text)]


def _prose(seed: str) -> str:
    """Pages that differ only in their numbers would be taken for a trap."""
    return " ".join(random.Random(seed).choices(_WORDS, k=40)).capitalize()


class Site:
    """`size` pages, each of which links to ten more, and one long page of `size` paragraphs."""

    def __init__(self, web: Web, size: int) -> None:
        self.web = web
        self.size = size
        self.edition = 0  # each page says it, and so do the `edited` paragraphs of the long page
        self.edited = range(0)
        self.missing = range(0)
        self.long_url = web.url("/long")
        web.pages.update({"/page/*": self._page, "/long": self._long_page})

    def url(self, number: int) -> str:
        return self.web.url(f"/page/{number}")

    def urls(self) -> list[str]:
        first = self.web.url("/page/")
        return [f"{first}{number}" for number in range(self.size)]

    def _page(self, visit: Visit) -> str | Answer:
        number = int(visit.path.removeprefix("/page/"))
        if number in self.missing:
            return Answer("Not found", 404)
        text = "".join(f"<p>{_prose(f'{number} {part}')}.</p>" for part in range(8))
        linked = [number // 10, *range(10 * number + 1, min(10 * number + 11, self.size))]
        links = " ".join(f'<a href="/page/{other}">Page {other}</a>' for other in linked)
        return (
            f"<title>Page {number}</title><main><h1>Page {number}</h1>{text}"
            f"<p>This is edition{self.edition} of mark{number}x. {_prose(str(number))}: {links}.</p></main>"
        )

    def _long_page(self, _: Visit) -> str:
        text = "".join(
            f"<p>{_prose(str(number))}, in edition{self.edition if number in self.edited else 0} of mark{number}x.</p>"
            for number in range(self.size)
        )
        return f"<title>The log</title><main><h1>The log</h1>{text}</main>"
