"""`make run`: serves a small site on loopback, crawls it, and shows one of the files that come out."""

import mimetypes
import signal
import subprocess
import sys
from pathlib import Path

from scripts.command import PROGRAM
from scripts.loopback import Answer, Page, open_web

SITE = Path(__file__).with_name("demo_site")
LISTED = ("/", "/tides", "/predicting", "/logbook", "/moorings")  # the last is not there, to show a failure
JOB = "demo"
_FINISHED_WITH_FAILURES = 3


def site() -> dict[str, Page]:
    layout = (SITE / "layout.html").read_text(encoding="utf-8")
    pages: dict[str, Page] = {}
    for path in (SITE / "pages").iterdir():
        body = path.read_text(encoding="utf-8")
        title = body.partition("<h1>")[2].partition("</h1>")[0]
        pages["/" + path.stem.removesuffix("index")] = layout.replace("{title}", title).replace("{main}", body)
    for path in (SITE / "assets").iterdir():
        pages[f"/{path.name}"] = Answer(path.read_bytes(), type=f"{mimetypes.guess_type(path)[0]}; charset=utf-8")
    return pages


def main() -> int:
    signal.signal(signal.SIGINT, lambda *_: None)  # the crawler gets it too, and has results to commit
    with open_web(site()) as web:
        print(f"Crawling a demo site at {web.url()}. One of its pages is missing on purpose.", file=sys.stderr)
        # The site has a new port each time, so the last run's job is of no use.
        subprocess.run([*PROGRAM, "remove", JOB, "--files"], capture_output=True, check=False)
        crawl = [*PROGRAM, "start", *map(web.url, LISTED), "--job", JOB, *sys.argv[1:]]
        if (status := subprocess.run(crawl, check=False).returncode) != _FINISHED_WITH_FAILURES:
            return status
        print("\nThis page is drawn by a script:\n", file=sys.stderr)
        status = subprocess.run([*PROGRAM, "show", web.url("/logbook")], check=False).returncode
    print("\nCrawl a list of your own with: make run URLS=urls.txt", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
