"""The script that times each feature at two sizes."""

import subprocess
import sys

import pytest

from scripts.growth.trial import WrongResult, open_trial

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the script runs on Linux")


def test_a_group_gives_a_row_for_each_interface_and_memory_for_processes(pytestconfig):
    command = [sys.executable, "-m", "scripts.growth", "plain", "--size", "0.1"]
    table = subprocess.check_output(command, cwd=pytestconfig.rootpath, text=True)
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]
    has_memory = {row[1]: bool(row[-1]) for row in rows[2:]}
    assert has_memory == {"command line": True, "Python": True, "HTTP": False}


def test_a_wrong_result_names_its_measure():
    with open_trial(10, browser=None) as trial:
        with trial.http("Counting"):
            pass
        with pytest.raises(WrongResult, match="Counting, HTTP, at 10: found 9, not 10"):
            trial.check(9, 10)
