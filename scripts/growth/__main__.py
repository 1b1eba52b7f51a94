"""Times each feature through each interface, at a usual size and at ten times it. Linux only.

A wrong result stops the run. Memory is given for what runs as a process of its own.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from playwright.sync_api import Browser, sync_playwright

from crawler.browser.installed import installed_browser
from scripts.growth import crawls, lists, records, waits, watching
from scripts.growth.trial import Trial, open_trial

SMALLEST = 10  # every tenth page is missing, and every tenth paragraph is edited
HEADINGS = ("Feature", "Interface", "Usual size", "Seconds", "At ten times", "Ratio", "Peak MiB", "At ten times")


@dataclass(frozen=True)
class Group:
    run: Callable[[Trial], None]
    usual: int
    unit: str


GROUPS = {
    "lists": Group(lists.imports, 10_000, "URLs"),
    "records": Group(records.stored_job, 500, "pages"),
    "changes": Group(watching.many_changes, 200, "changes"),
    "diff": Group(watching.long_diff, 500, "paragraphs"),
    "history": Group(watching.history, 10, "versions"),
    "waits": Group(waits.approvals, 500, "waits"),
    "plain": Group(crawls.plain, 100, "pages"),
    "links": Group(crawls.links, 100, "pages"),
    "page": Group(crawls.large_page, 1000, "paragraphs"),
}


def rows(group: Group, factor: float, browser: Browser) -> Iterator[tuple[str, ...]]:
    size, timings = max(SMALLEST, round(group.usual * factor)), []
    for times in (1, 10):
        with open_trial(size * times, browser) as trial:
            group.run(trial)
            timings.append(trial.timings)
    usual, tenfold = timings
    features = [feature for feature, _ in usual]
    for key in sorted(usual, key=lambda key: features.index(key[0])):
        small, large = usual[key], tenfold[key]
        yield (
            *key,
            f"{size:,} {group.unit}",
            *(f"{timing.seconds:.3f}" for timing in (small, large)),
            f"{large.seconds / small.seconds:.1f}",
            *("" if timing.peak_mib is None else f"{timing.peak_mib:.0f}" for timing in (small, large)),
        )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.growth", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"any of {', '.join(GROUPS)}. By default, all")
    parser.add_argument("--size", type=float, default=1, metavar="FACTOR", help="multiplies each usual size")
    asked = parser.parse_args()
    if unknown := [name for name in asked.groups if name not in GROUPS]:
        parser.error(f'"{unknown[0]}" is not a group. Choose from {", ".join(GROUPS)}.')
    if not 0 < asked.size <= 100:
        parser.error("--size is out of range. Give a factor above 0, and up to 100.")
    print("|", " | ".join(HEADINGS), "|")
    print("| --- " * 2 + "| ---: " * (len(HEADINGS) - 2) + "|", flush=True)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=installed_browser()) as browser:
        for name in asked.groups or GROUPS:
            for row in rows(GROUPS[name], asked.size, browser):
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
