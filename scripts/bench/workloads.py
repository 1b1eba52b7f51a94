"""The sites that are crawled, and the mark that each of their pages must yield."""

import functools
import mimetypes
import random
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote, unquote

import jinja2
import orjson

from crawler.model.errors import BadInput
from scripts.bench.server import Reply, Site

TITLES = {
    "manual": "A real manual",
    "apps": "Script-drawn pages",
    "hosts": "Many hosts with latency",
    "heavy": "Heavy pages with trackers",
}
HOSTS = 46  # the last six are the trackers
_TRACKERS = 6
_FILES = Path(__file__).with_name("site")
_MISSING = Reply(b"Not found", status=404)
_SUBJECTS = ("The council", "A local grower", "The survey team", "Our correspondent", "The harbour board")
_VERBS = ("has measured", "will review", "argued against", "wrote at length about", "is paying for")
_OBJECTS = ("the new footbridge", "this year's barley crop", "a plan for the old mill", "the winter timetable")
_REASONS = ("though few expected it", "as the costs have risen", "after a long and wet spring", "and more will follow")


@dataclass(frozen=True)
class Workload:
    site: Site
    marks: dict[str, str]  # by URL
    ready: str | None = None  # the selector that peers are told to wait for


def manual(package: str, origin: str, *, pages: int, seed: int) -> Workload:
    listed = subprocess.run(["dpkg", "--listfiles", package], capture_output=True, text=True, check=False).stdout
    files = {name: Path(name) for name in listed.splitlines() if Path(name).is_file()}
    marks = own_phrases({name: file.read_text(errors="replace") for name, file in files.items() if ".htm" in name})
    if len(marks) < pages:
        raise BadInput(
            f"{package} has {len(marks)} usable pages on disk, not {pages}. Lower --pages or change --manual."
        )

    @functools.cache
    def site(path: str) -> Reply:
        if not (file := files.get(unquote(path))):
            return _MISSING
        kind = mimetypes.guess_type(file)[0] or "application/octet-stream"
        return Reply(file.read_bytes(), kind, cached=kind != "text/html")

    chosen = random.Random(seed).sample(sorted(marks), pages)
    return Workload(site, {origin + quote(name): marks[name] for name in chosen})


def own_phrases(pages: dict[str, str]) -> dict[str, str]:
    """For each page that has some, the middle one of the paragraph openings that no other page shares."""
    openings = {
        name: [" ".join(found.split()) for found in re.findall(r"<p>\s*((?:[A-Za-z]+\s+){7}[A-Za-z]+)", html)]
        for name, html in pages.items()
    }
    uses = Counter(phrase for phrases in openings.values() for phrase in set(phrases))
    own = {name: [phrase for phrase in phrases if uses[phrase] == 1] for name, phrases in openings.items()}
    return {name: phrases[len(phrases) // 2] for name, phrases in own.items() if phrases}


def generated(kind: str, origins: list[str], *, pages: int, seed: int) -> Workload:
    hosts = origins[: {"apps": 1, "hosts": HOSTS - _TRACKERS, "heavy": 5}[kind]]
    trackers = origins[-_TRACKERS:] if kind == "heavy" else []
    latency = {"apps": 0.0, "hosts": 0.08, "heavy": 0.03}[kind]
    template = jinja2.Template((_FILES / "page.html").read_text(), autoescape=True)
    chance = random.Random(seed)
    replies, marks = _assets(), {}
    for number in range(pages):
        key = f"{seed}n{number}"
        path, mark = f"/story/{key}", f"docket{key}end"
        paragraphs = [_paragraph(chance) for _ in range(40 if kind == "heavy" else 10)]
        paragraphs[-1] += f" The papers are kept as {mark} at the town hall."
        story = {"title": f"Report {number} from the valley", "paragraphs": paragraphs}
        replies[path] = Reply(template.render(story, kind=kind, key=key, trackers=trackers).encode())
        replies[f"/data{path}"] = Reply(orjson.dumps(story), "application/json", delay=chance.uniform(0.03, 0.09))
        marks[chance.choice(hosts) + path] = mark

    def site(path: str) -> Reply:
        reply = replies.get("/picture/" if path.startswith("/picture/") else path, _MISSING)
        return replace(reply, delay=reply.delay + latency)

    return Workload(site, marks, "#story p" if kind == "apps" else None)


def _paragraph(chance: random.Random) -> str:
    parts = (_SUBJECTS, _VERBS, _OBJECTS, _REASONS)
    return " ".join("{} {} {}, {}.".format(*map(chance.choice, parts)) for _ in range(4))


def _assets() -> dict[str, Reply]:
    def file(name: str, kind: str) -> Reply:
        return Reply((_FILES / name).read_bytes(), kind, cached=True)

    bundle = "".join(f"function part{n}(a, b) {{ return {{ ...a, id: {n}, sum: b + {n} }}; }}\n" for n in range(3000))
    return {
        "/site.css": file("site.css", "text/css"),
        "/draw.js": file("draw.js", "text/javascript"),
        "/tag.js": file("tag.js", "text/javascript"),
        "/advert": file("advert.html", "text/html"),
        "/picture/": file("picture.svg", "image/svg+xml"),
        "/bundle.js": Reply(bundle.encode(), "text/javascript", cached=True),
        "/house.woff2": Reply(bytes(50_000), "font/woff2", cached=True),
        "/collect": Reply(type="text/plain", delay=0.2),
    }
