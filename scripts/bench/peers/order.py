"""What the benchmark asks of a peer, and where the peer puts its pages. Both are files in the working folder."""

import json
from dataclasses import dataclass
from pathlib import Path

SWITCHES = ["--blink-settings=imagesEnabled=false", "--disable-remote-fonts"]


@dataclass(frozen=True)
class Order:
    urls: list[str]
    tabs: int
    ready: str | None  # a selector to wait for
    browser: str | None  # None for Playwright's own


def read_order() -> Order:
    return Order(**json.loads(Path("order.json").read_text()))


def deliver(url: str, markdown: str) -> None:
    with Path("pages.jsonl").open("a") as pages:
        print(json.dumps([url, markdown]), file=pages)
