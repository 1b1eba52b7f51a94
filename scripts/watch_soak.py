"""Watches real manual pages through noise, outages and kills, and checks that each planted change is raised once."""

import argparse
import random
import re
import shutil
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from scripts.command import Command, family, kill, wait_for
from scripts.loopback import Answer, Visit, Web, open_web

MANUAL = Path("/usr/share/doc/python3.11/html")
PROFILE = """
extends = "page-watch"
watch = { ignore = ".advert", ignore_patterns = 'Request id [0-9a-f]+' }
"""
OUTAGES = {
    "403": Answer("Forbidden", 403),
    "404": Answer("Not found", 404),
    "blank": Answer("<title>Python</title><div id=app></div>"),
    "apology": Answer("<title>Python</title><p>We will be back soon.</p>"),
    "503, once": Answer("Unavailable", 503),
}
TIMES = ("{} minutes ago", "{}h ago", "vor {} Stunden", "{}分前", "il y a {} jours", "yesterday", "just now")
LONGEST_OUTAGE = 2  # cycles. One more is a broken watch, which is rightly raised
_SENTENCE = re.compile(r"(?<=<p>)(?:The|This|If|A|It) [a-z]+ ")


@dataclass
class Page:
    path: str
    html: str
    days: int = 3
    planted: str | None = None  # what the diff must show, until a cycle can see it
    outage: str | None = None
    dark: int = 0

    def plant(self, chance: random.Random, cycle: int) -> None:
        places = list(_SENTENCE.finditer(self.html, self.html.index("</h1>")))
        if not places or chance.random() < 0.3:
            self.days += chance.randrange(1, 9)
            self.planted = str(self.days)
        else:
            self.planted, at = f"planted{cycle}", chance.choice(places).end()
            self.html = f"{self.html[:at]}{self.planted} {self.html[at:]}"

    def answer(self, chance: random.Random) -> Answer:
        outage = self.outage
        if outage == "503, once":
            self.outage = None
        return OUTAGES[outage] if outage else Answer(self._noisy(chance))

    def _noisy(self, chance: random.Random) -> str:
        token = f"{chance.getrandbits(48):x}"
        tags = "".join(f"<li>{tag}</li>" for tag in chance.sample(["library", "reference", "standard"], 3))
        noise = (
            f"<p>Edited {chance.choice(TIMES).format(chance.randrange(2, 50))}, and ships in {self.days} days"
            f" for ${chance.choice(['12.5', '12.50'])}. Request id {token}</p><ul>{tags}</ul>"
            f'<p><a href="/index.html?utm_source={token}&amp;fbclid={token}">Contents</a>'
            f' <img alt="Logo" src="/_static/py.png?{token}"></p><p class="advert">Buy number {token} now.</p>'
        )
        spaced = re.sub(" the ", lambda _: chance.choice([" the ", "  the ", " the&nbsp;"]), self.html)
        return spaced.replace("</h1>", f"</h1>{noise}", 1)


def sample(manual: Path, chance: random.Random, count: int) -> list[Page]:
    files = [file for file in sorted(manual.glob("library/*.html")) if 20_000 < file.stat().st_size < 80_000]
    return [Page(f"/library/{file.name}", file.read_text("utf-8")) for file in chance.sample(files, count)]


def serve(web: Web, manual: Path, pages: list[Page], seed: int) -> None:
    for file in manual.glob("_static/*.css"):
        web.pages[f"/_static/{file.name}"] = Answer(file.read_bytes(), type="text/css")
    for page in pages:
        chance = random.Random(f"{seed} {page.path}")  # its own, since the order of requests varies

        def answer(_: Visit, page: Page = page, chance: random.Random = chance) -> Answer:
            return page.answer(chance)

        web.pages[page.path] = answer


def run_cycle(crawler: Command, web: Web, kill_after: int | None) -> bool:
    """Whether it was killed before its end."""
    start = ("start", "urls.txt", "--profile", "watch.toml", "--delay", "0", "--timeout", "60")
    killed = False
    if kill_after:
        wanted, process = len(web.visits("/library/")) + kill_after, crawler.spawn(*start)
        wait_for(lambda: len(web.visits("/library/")) >= wanted or process.poll() is not None, 240)
        kill(family(process))
        process.wait()
        killed = crawler.json("status", "urls")["state"] != "finished"
    done = crawler.run(*(("resume",) if kill_after else start))
    if done.returncode not in (0, 3):
        raise RuntimeError(f"crawler exited with {done.returncode}: {done.stderr}")
    return killed


def troubles_of(expected: dict[tuple[str, int], str], raised: list[dict[str, Any]]) -> list[str]:
    troubles, due = [], dict(expected)
    for change in raised:
        planted = due.pop((change["url"], change["cycle"]), None)
        gained = [text for hunk in change["diff"] for sign, text in hunk["pieces"] if sign == "+"]
        if change["kind"] != "changed" or planted is None or not any(planted in text for text in gained):
            troubles.append(f"not planted: cycle {change['cycle']}, {change['url']}, {change['summary']}")
    return troubles + [f"not raised: cycle {cycle}, {url}, {planted}" for (url, cycle), planted in due.items()]


def soak(crawler: Command, web: Web, pages: list[Page], chance: random.Random, cycles: int) -> list[str]:
    expected: dict[tuple[str, int], str] = {}
    counts: Counter[str] = Counter()
    for cycle in range(1, cycles + 1):
        for page in pages if cycle > 1 else ():
            if not page.planted and chance.random() < 0.15:
                page.plant(chance, cycle)
            down = cycle < cycles and page.dark < LONGEST_OUTAGE and chance.random() < 0.1
            page.outage = chance.choice(list(OUTAGES)) if down else None
            page.dark = page.dark + 1 if down and page.outage != "503, once" else 0
            counts["outages"] += down
            if page.planted and not page.dark:
                expected[web.url(page.path), cycle], page.planted = page.planted, None
        counts["kills"] += run_cycle(crawler, web, chance.randint(1, len(pages)) if chance.random() < 0.3 else None)
        print(f"cycle {cycle} of {cycles}", file=sys.stderr)
    raised, status, audit = crawler.json("changes", "urls"), crawler.json("status", "urls"), crawler.run("verify")
    troubles = troubles_of(expected, raised)
    if (status["cycle"], status["badge"]) != (cycles, len(expected)):
        troubles.append(f"the job is at cycle {status['cycle']}, with a badge of {status['badge']}")
    if audit.returncode:
        troubles.append(f"the audit failed: {audit.stdout}{audit.stderr}")
    print(
        f"{cycles} cycles of {len(pages)} pages, {counts['outages']} outages, {counts['kills']} kills: "
        f"{len(expected)} changes planted, {len(raised)} raised, {len(troubles)} troubles"
    )
    return troubles


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--cycles", type=int, default=50, help="the first is the baseline")
    parser.add_argument("--pages", type=int, default=10, help="more than 8, so that a kill can fall between chunks")
    parser.add_argument("--seed", type=int, default=1, help="decides the pages, the changes and the faults")
    parser.add_argument("--manual", type=Path, default=MANUAL, help="from Debian's python3.11-doc")
    asked = parser.parse_args()
    if asked.cycles < 2 or not 1 <= asked.pages <= 100:
        parser.error("--cycles must be 2 or more, and --pages from 1 to 100")
    if not (asked.manual / "library").is_dir():
        parser.error(f"{asked.manual} holds no manual. Install python3.11-doc, or name its html folder with --manual")
    chance, folder = random.Random(asked.seed), Path(tempfile.mkdtemp(prefix="crawler-soak-"))
    pages = sample(asked.manual, chance, asked.pages)
    (folder / "watch.toml").write_text(PROFILE)
    with open_web() as web, Command(folder) as crawler:
        serve(web, asked.manual, pages, asked.seed)
        crawler.write_list(web.url(page.path) for page in pages)
        troubles = soak(crawler, web, pages, chance, asked.cycles)
    if troubles:
        print(*troubles, f"The store and log are in {folder}", sep="\n", file=sys.stderr)
        return 1
    shutil.rmtree(folder)
    return 0


if __name__ == "__main__":
    sys.exit(main())
