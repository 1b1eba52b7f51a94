"""A worker with no browser, which answers each visit with a result of a real page's size and touches no site."""

import random
import sys
from pathlib import Path

import trio

from crawler.cluster.worker import Lender
from crawler.model.page import Content
from crawler.model.visit import Progress, Request, Result

MARKDOWN_CHARACTERS = 12_000
LINKS = 100
LOAD_SECONDS = 0.2


class StandIn:
    def __init__(self) -> None:
        # Real prose, so that it compresses as pages do.
        self._text = "".join(path.read_text("utf-8") for path in sorted(Path(__file__).parents[1].glob("docs/*.md")))

    async def visit(self, request: Request, progress: Progress) -> Result:
        progress.asked()
        await trio.sleep(LOAD_SECONDS * random.uniform(0.5, 1.5))
        progress.loaded()
        await trio.sleep(LOAD_SECONDS / 10)
        start = random.randrange(len(self._text) - MARKDOWN_CHARACTERS)
        content = Content(
            title=f"The page at {request.url}",
            markdown=self._text[start : start + MARKDOWN_CHARACTERS],
            description=self._text[start : start + 150],
            language="en",
            links=[f"{request.url}/section/{start + number}/an-article" for number in range(LINKS)],
        )
        return Result(final_url=request.url, status=200, content=content)

    async def ask(self, request: Request) -> bytes:
        return b"User-agent: *\nDisallow: /private/\n"


async def lend(url: str, tabs: int) -> None:
    await Lender(url, StandIn(), tabs=tabs).run()


if __name__ == "__main__":
    trio.run(lend, sys.argv[1], int(sys.argv[2]))
