"""How each entrant is installed and started, and where its Markdown is found."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import orjson

from crawler.browser.installed import installed_browser
from crawler.model.errors import BadInput, CannotGoOn
from scripts.bench.meter import Cost, measure
from scripts.bench.results import US
from scripts.bench.workloads import Workload
from scripts.command import PROGRAM, Command

ROOT = Path(__file__).parents[2]
HOME = ROOT / ".bench"
_KEPT_VARIABLES = ("PATH", "HOME", "LANG", "TMPDIR", "PLAYWRIGHT_BROWSERS_PATH", "CRAWLER_BROWSER")


def set_up(*what: str) -> None:
    if subprocess.run([ROOT / "scripts/setup", *what], check=False).returncode:
        raise CannotGoOn(f"{what[-1]} could not be installed. Mend the error above, or leave it out.")


@dataclass(frozen=True)
class Entrant:
    name: str
    python: Path
    version: str

    def crawl(self, workload: Workload, *, tabs: int, folder: Path) -> tuple[Cost, dict[str, str]]:
        """One cold run. Gives its cost, and Markdown by URL."""
        if self.name == US:
            Command(folder).write_list(workload.marks)
            command = [*PROGRAM, "start", "urls.txt", "--delay", "0", "--tabs", str(tabs)]
        else:
            order = {"urls": [*workload.marks], "tabs": tabs, "ready": workload.ready, "browser": installed_browser()}
            (folder / "order.json").write_bytes(orjson.dumps(order, default=str))
            command = [str(self.python), "-m", f"scripts.bench.peers.with_{self.name.replace('-', '_')}"]
        # A short list, so that no proxy, key or setting of the user's reaches an entrant.
        environment = {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ}
        environment["PYTHONPATH"] = str(ROOT)
        cost = measure(command, folder=folder, environment=environment, limit=60 + 2 * len(workload.marks))
        return cost, _our_markdown(folder) if self.name == US else _peer_markdown(folder)


def enter(name: str, *, existing: Path | None) -> Entrant:
    """Installs a peer, unless it is given an environment that exists."""
    if name != US and not existing:
        set_up("peer", name)
    python = Path(sys.executable) if name == US else (existing or HOME / name).absolute() / "bin/python"
    ask = [str(python), "-c", "import importlib.metadata as m, sys; print(m.version(sys.argv[1]))", name]
    try:
        return Entrant(name, python, subprocess.run(ask, capture_output=True, text=True, check=True).stdout.strip())
    except (OSError, subprocess.CalledProcessError):
        raise BadInput(f"{python} does not have {name}. Give --use a virtual environment that has it.") from None


def _our_markdown(folder: Path) -> dict[str, str]:
    pages = {}
    for file in (folder / "out").rglob("*.md"):
        front, _, markdown = file.read_text().partition("\n---\n")
        pages[orjson.loads(front.split("\nurl: ")[1].partition("\n")[0])] = markdown
    return pages


def _peer_markdown(folder: Path) -> dict[str, str]:
    file = folder / "pages.jsonl"
    lines = file.read_bytes().split(b"\n")[:-1] if file.exists() else []  # a kill may cut the last line short
    return dict(map(orjson.loads, lines))
