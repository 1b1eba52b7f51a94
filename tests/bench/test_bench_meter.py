"""The benchmark's account of a process tree."""

import subprocess
import sys

import pytest

# The grandchild outlives its parent, and the command ends when the grandchild has closed the pipe.
ORPHAN = """
import os, time
reader, writer = os.pipe()
if not os.fork():
    if not os.fork():
        while time.process_time() < 0.3: pass
    os._exit(0)
os.close(writer)
os.read(reader, 1)
"""
# In a process of its own, because the meter adopts orphans for good.
METER = """
import pathlib, sys
from scripts.bench.meter import measure
cost = measure([sys.executable, "-c", sys.argv[1]], folder=pathlib.Path(sys.argv[2]), environment={}, limit=60)
print(cost.cpu_seconds)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmark runs on Linux")
def test_cpu_time_includes_a_dead_orphan(tmp_path, pytestconfig):
    printed = subprocess.check_output([sys.executable, "-c", METER, ORPHAN, tmp_path], cwd=pytestconfig.rootpath)
    assert float(printed) >= 0.3
