"""Judging a finished job by what can be seen from outside: the site's log, `verify`, the export and the files."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

from scripts.command import Command
from scripts.faults.site import Site, marks, number_of

_LISTED = re.compile(r'^url: "(.*)"$', re.MULTILINE)


@dataclass
class Verdict:
    lost: list[str] = field(default_factory=list)  # never asked for, or not ok and whole in both export and file
    doubled: list[str] = field(default_factory=list)
    complaints: list[str] = field(default_factory=list)


def judge(command: Command, site: Site, *, job: str = "urls", guilty: Collection[str] = ()) -> Verdict:
    """The `guilty` pages are those that should have failed."""
    verdict = Verdict()
    if (verified := command.run("verify", job)).returncode:
        verdict.complaints.append(f"verify: {verified.stdout}{verified.stderr}")
    records = command.records(job)
    if [record["url"] for record in records] != site.urls:
        verdict.complaints.append("the export is not the list, in its order")
    files = []
    for path in (command.folder / "out" / job).rglob("*"):
        if path.suffix == ".md" and (listed := _LISTED.search(text := path.read_text(encoding="utf-8"))):
            files.append((listed[1], text))
        elif path.is_file():
            verdict.complaints.append(f"{path.name} is among the files, and is no page")
    exported = [(record["url"], record["markdown"]) for record in records if record["outcome"] == "ok"]
    good = {f"http://{visit.host}{visit.path}" for visit in site.asked}
    for copies in (exported, files):
        good &= {url for url, text in copies if all(mark in text for mark in marks(number_of(url)))}
        counts = Counter(url for url, _ in copies)
        verdict.doubled += [url for url, count in counts.items() if count > 1 and url not in verdict.doubled]
    errors = {record["url"]: record["error"] for record in records}
    verdict.lost = [f"{url} ({errors.get(url)})" for url in site.urls if url not in good and url not in guilty]
    status = command.json("status", job)
    expected = {"state": "finished", "cycle": 1, "cursor": 0, "ok": len(site.urls) - len(guilty), "failed": len(guilty)}
    if (found := {name: status[name] for name in expected}) != expected:
        verdict.complaints.append(f"status says {found}")
    return verdict
