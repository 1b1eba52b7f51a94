"""Clearing away what a child leaves, and nothing else."""

import os
import signal
import subprocess
import sys
import tempfile

import pytest

from crawler.children.folder import claim_folder, clear_away, sweep
from crawler.model.errors import CannotGoOn


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


def resident(folder, *arguments):
    return subprocess.Popen([sys.executable, "-c", "open(0).read()", *arguments], cwd=folder, stdin=subprocess.PIPE)


def test_a_sweep_takes_abandoned_folders_and_leaves_those_in_use(tmp_path):
    (abandoned, freed), (used, held) = claim_folder(), claim_folder()
    (abandoned / "profile").mkdir()
    (unrelated := tmp_path / "crawler-notes").mkdir()
    (link := abandoned.with_name(f"{abandoned.name}-link")).symlink_to(unrelated)
    os.close(freed)
    sweep()
    os.close(held)
    assert {path.name for path in tmp_path.iterdir()} == {used.name, unrelated.name, link.name}


def test_a_browser_in_the_folder_is_killed_and_someone_looking_around_is_not():
    folder, lock = claim_folder()
    with resident(folder, "--remote-debugging-pipe") as browser, resident(folder, "chromium.log") as editor:
        clear_away(folder)
        assert browser.wait(60) == -signal.SIGKILL
    os.close(lock)
    assert editor.returncode == 0
    assert not folder.exists()


def test_any_other_folder_is_refused(tmp_path):
    with pytest.raises(ValueError, match="not a child's folder"):
        clear_away(tmp_path)
    assert tmp_path.exists()


def test_a_temporary_folder_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(CannotGoOn, match=r"gone.*cannot be written"):
        claim_folder()
