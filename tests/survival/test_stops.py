"""Runs that are told to stop, or that cannot go on."""

import contextlib
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from crawler.store.chunk import CHUNK_SIZE
from scripts.command import Command
from scripts.faults.processes import open_census
from scripts.faults.site import open_site
from scripts.faults.verdict import Verdict, judge
from scripts.loopback import Answer


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)], ids=["Ctrl-C", "SIGTERM"])
def test_a_signal_commits_the_short_chunk_and_says_how_to_resume(crawl_of, number, status):
    crawl = crawl_of(0)
    crawl.command.write_list([crawl.site.web.url("/gone"), crawl.site.web.url("/page/1")])  # one host, so in this order
    crawl.site.web.pages["/gone"] = Answer(status=404)  # needs no reader, so its result is in before the tab moves on
    crawl.allow(1)
    crawl.start(tabs=1)
    crawl.run_to(1)
    crawl.supervisor.send_signal(number)
    assert crawl.supervisor.wait(60) == status
    assert crawl.command.log.endswith("Carry on with: crawler resume urls\n")
    assert crawl.census.strays(seconds=0) == []
    stood = crawl.command.json("status", "urls")
    assert (stood["cursor"], stood["pending"]) == (1, 1)


def test_a_second_supervisor_is_refused_and_changes_nothing(crawl_of):
    crawl = crawl_of(3)
    crawl.run_to(0)
    crawl.command.write_list(crawl.site.urls[:1], "other.txt")
    second = crawl.command.run("start", "other.txt")
    assert second.returncode == 1
    assert f"another crawler (process {crawl.supervisor.pid}) is already running" in second.stderr
    assert crawl.finish() == 0
    assert [job["job"] for job in crawl.command.json("status")] == ["urls"]
    crawl.assert_whole()
    assert crawl.site.fetched_again == 0


@pytest.fixture
def on_small_disk(tmp_path):
    """The command, in a folder that is a file system of its own. Only the command's namespace has the mount."""
    if not (shutil.which("unshare") and shutil.which("nsenter")):
        pytest.skip("needs Linux namespaces")
    script = 'mount -t tmpfs -o size=8m small "$0" && cd "$0" && echo mounted && exec cat'
    holding = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, tmp_path]
    with subprocess.Popen(holding, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this user may not make namespaces")
        with Command(Path(f"/proc/{holder.pid}/cwd")) as command:
            command.program[:0] = ["nsenter", f"-t{holder.pid}", "--user", "--mount", "--wd", "--preserve-credentials"]
            yield command


def test_a_full_disk_exits_1_and_the_job_resumes_once_there_is_room(on_small_disk):
    command, ballast = on_small_disk, on_small_disk.folder / "ballast"
    with open_site(3 * CHUNK_SIZE) as site, open_census(command) as census:

        def filling(visit):
            del site.web.pages[visit.path]
            with contextlib.suppress(OSError):
                ballast.write_bytes(bytes(8 * 2**20))
            return site.page(visit)

        site.web.pages[f"/page/{CHUNK_SIZE + 4}"] = filling
        command.write_list(site.urls)
        stopped = command.run("start", "urls.txt", "--delay", "0")
        assert stopped.returncode == 1
        assert "the disk is full" in stopped.stderr.splitlines()[-1]
        ballast.unlink()
        assert command.run("resume").returncode == 0
        assert judge(command, site) == Verdict()
        assert census.strays() == []
