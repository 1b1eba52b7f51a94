"""The Python API in scripts of their own: the manual's examples, kills and Ctrl-C."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil

import crawler as api
from scripts.command import family, wait_for

MANUAL = Path(__file__).parents[2] / "docs/python.md"
UNTOUCHED = """
import gc, logging, signal, structlog
assert gc.isenabled() and not logging.root.handlers and not structlog.is_configured()
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
"""


def test_the_manuals_examples_run_and_print_only_their_own(web, gate):
    examples = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL)
    Path("script.py").write_text("\n".join(examples).replace("https://example.com", web.url("")) + UNTOUCHED)
    done = subprocess.run([sys.executable, "-W", "error", "script.py"], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    assert [line for line in done.stdout.splitlines() if line] == [
        f"{web.url('/a')} /a The page at /a says its piece.",
        f"{web.url('/b')} /b The page at /b says its piece.",
        "The page at /a says its piece.",
        "2 ['/a', '/b']",
        "/a",
        "2 /b",
    ]


def test_after_a_ctrl_c_and_a_kill_the_same_script_yields_every_record_once(web, gate):
    paths = [*(f"/{number}" for number in range(13)), "/held"]
    Path("script.py").write_text(
        f"import crawler\nfor record in crawler.crawl({[web.url(path) for path in paths]}, tabs=1, delay=0):\n"
        "    print(record.title)"
    )
    for count, number in enumerate((signal.SIGINT, signal.SIGKILL), 1):
        with psutil.Popen([sys.executable, "script.py"], stdout=subprocess.DEVNULL) as script:
            try:
                wait_for(lambda count=count: len(web.visits("/held")) == count)
                processes = family(script)
            finally:
                script.send_signal(number)
        wait_for(lambda processes=processes: all(map(is_gone, processes)))
        assert api.status().ok > 8  # Ctrl-C has committed a short chunk
    gate.set()
    assert subprocess.check_output([sys.executable, "script.py"], text=True, timeout=120).split() == paths
    assert (api.status().cycle, len(web.visits("/0"))) == (1, 1)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
