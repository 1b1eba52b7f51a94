"""A kill at every point around the commit."""

import subprocess
import sys
from collections import Counter

from crawler.store.audit import audit
from crawler.store.jobs import all_jobs
from crawler.store.records import records
from crawler.store.tables import open_store
from tests.store.crash_sweep import URLS, crawl
from tests.store.stores import ROOT


def lines(path):
    return path.read_text().split() if path.exists() else []


def test_a_kill_at_any_point_loses_and_doubles_nothing(tmp_path):
    subprocess.run([sys.executable, "-m", "tests.store.crash_sweep", tmp_path], cwd=ROOT, check=True, timeout=120)
    points = set()
    for died in tmp_path.glob("*/died"):
        folder = died.parent
        points.add(died.read_text())
        with open_store(folder) as store:
            assert [fault for job in all_jobs(store) for fault in audit(store, job)] == []
            kept = {record.entry.url for job in all_jobs(store) for record in records(store, job)}
        assert len(kept) in (0, 8, 10)
        assert set(lines(folder / "published")) <= kept
        crawl(folder)
        with open_store(folder) as store:
            [job] = all_jobs(store)
            assert (audit(store, job), job.ok, job.cycle, job.cursor) == ([], 10, 1, 0)
            assert [record.content.markdown for record in records(store, job)] == URLS
        fetched = Counter(lines(folder / "fetched"))
        assert all(fetched[url] == 1 for url in kept)
        assert fetched.total() - len(URLS) <= 8 + 1
        assert max(Counter(lines(folder / "published")).values(), default=1) == 1
    around = {f"{side} {step}" for side in ("before", "after") for step in ("commit", "publish")}
    assert points == around | {"put", "put_all", "delete", "clear", "add", "replace"}
