"""Damage, rivals, backups and full disks."""

import os
import random
import resource
import shutil
import subprocess
import sys
import threading

import pytest

from crawler.model.errors import BadInput, CannotGoOn
from crawler.store import codec, records
from crawler.store.audit import audit
from crawler.store.chunk import Chunk, commit
from crawler.store.flight import Flight, open_flight_log
from crawler.store.jobs import all_jobs, need_job, save_job
from crawler.store.lock import hold_lock, holder
from crawler.store.tables import DATA_FILE, open_store
from tests.store.stores import ROOT, add, finish, settled, to_do, urls

MODES = pytest.mark.parametrize("mode", ["read", "write", "create"])


@pytest.fixture
def path(tmp_path):
    """A store whose job has settled 8 of 20."""
    with open_store(tmp_path / "store", "create") as store:
        items = to_do(store, add(store, urls(20)), 8)
        commit(store, Chunk(settled=[settled(item, attachments={".html": b"<p>"}) for item in items]), 3.0)
    return tmp_path / "store"


def first(txn, table):
    return next(txn.scan(table))


def miscount(txn, job):
    job.cursor += 1
    save_job(txn, job)


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (miscount, "cursor is stored as 9, but counts as 8"),
        (lambda txn, job: txn.delete("todo", first(txn, "todo")[0]), "neither queued nor settled"),
        (lambda txn, job: txn.delete("results", first(txn, "results")[0]), "neither queued nor settled"),
        (lambda txn, job: txn.delete("cache", first(txn, "cache")[0]), "not in the cache"),
        (lambda txn, job: txn.delete("bodies", first(txn, "bodies")[0] + b".html"), "damaged body (.html)"),
        (lambda txn, job: txn.put("bodies", first(txn, "bodies")[0], first(txn, "bodies")[1][:-1]), "damaged body"),
        (lambda txn, job: txn.put("bodies", codec.url_key(job, "x"), b"x"), "belong to no listed URL"),
        (lambda txn, job: txn.put("order", codec.PAIR.pack(1, 20), first(txn, "order")[1]), "listed twice"),
        (
            lambda txn, job: txn.put(
                "alarms", codec.ALARM_KEY.pack(1, 1) + first(txn, "todo")[0], first(txn, "todo")[1]
            ),
            "queued twice",
        ),
    ],
)
def test_the_audit_finds_planted_damage(path, damage, fault):
    with open_store(path, "write") as store:
        job = need_job(store, "job")
        assert audit(store, job) == []
        with store.write() as txn:
            damage(txn, job)
        assert fault in "\n".join(audit(store, job))


def assert_refused(path, mode, message):
    before = (path / DATA_FILE).read_bytes()
    with pytest.raises(CannotGoOn, match=message), open_store(path, mode) as store:
        all_jobs(store)
    assert (path / DATA_FILE).read_bytes() == before


@MODES
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: random.Random(1).randbytes(len(data)),
        lambda data: bytes(len(data)),
        lambda data: data[:100],
        lambda data: data[: 2 * resource.getpagesize()],
        lambda data: data[: len(data) // 2],
        lambda data: data[: 2 * resource.getpagesize()].ljust(len(data), b"\0"),
        lambda data: data.replace(b'"name":', b'"name"?'),
    ],
    ids=["noise", "zeros", "stub", "headers only", "half", "zeroed pages", "bad row"],
)
def test_a_damaged_store_is_refused_and_left_alone(path, mode, damage):
    (path / DATA_FILE).write_bytes(damage((path / DATA_FILE).read_bytes()))
    assert_refused(path, mode, "the store is damaged .*Restore a backup")


@MODES
def test_a_newer_store_is_refused_and_left_alone(path, mode):
    with open_store(path, "write") as store, store.write() as txn:
        txn.put("meta", b"format", b"99")
    assert_refused(path, mode, "format 99.*Upgrade")


def test_a_missing_store_is_named_and_not_created(tmp_path):
    with pytest.raises(BadInput, match="no store here"), open_store(tmp_path / "none", "write"):
        pass
    assert not list(tmp_path.iterdir())


def test_names_that_differ_in_case_are_one_job(path):
    with open_store(path, "write") as store:
        assert add(store, urls(20), "JOB").ok == 8


def test_a_second_supervisor_is_told_who_holds_the_store(path):
    with hold_lock(path) as lock:
        lock.announce([1])
        with pytest.raises(CannotGoOn, match=rf"process {os.getpid()}\) is already running"), hold_lock(path):
            pass
        assert holder(path).jobs == [1]
    assert holder(path) is None


def test_the_flight_log_holds_its_last_note_and_shrugs_off_a_torn_one(path):
    with open_store(path) as store, open_flight_log(path) as log:
        flights = [Flight(item) for item in to_do(store, need_job(store, "job"))]
        log.add(flights[1])
        log.replace(flights[:1])
        log.add(ended := Flight(flights[0].item, running=False))
        assert log.read() == [ended]
        (path / "flight").write_bytes(b'[{"item":\xff')
        assert log.read() == []


def test_backups_taken_during_commits_are_whole(tmp_path):
    with open_store(tmp_path / "store", "create") as store:
        job, copies = add(store, urls(1600)), []
        writer = threading.Thread(target=finish, args=(store, job))
        writer.start()
        while len(copies) < 20:
            copies.append(tmp_path / str(len(copies)))
            copies[-1].mkdir()
            store.copy_to(copies[-1])
        writer.join()
    for copy in copies:
        with open_store(copy) as store:
            assert audit(store, job) == [] and need_job(store, "job").ok % 8 == 0
    with open_store(copies[0], "write") as store:
        finish(store, job)
        assert need_job(store, "job").ok == 1600


FILL = """
import os, pathlib, resource, sys
from crawler.model.errors import CannotGoOn
from crawler.store import jobs, tables
from tests.store.stores import finish
with tables.open_store(pathlib.Path(sys.argv[1]), "write") as store:
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
    try:
        finish(store, jobs.need_job(store, "job"), text=os.urandom(50_000).hex())
    except CannotGoOn as error:
        print(error)
"""


@pytest.mark.parametrize("room", [0, 5000, 550_000])
def test_a_store_that_cannot_grow_names_the_cause_and_resumes(path, room):
    limit = (path / DATA_FILE).stat().st_size + room
    said = subprocess.check_output([sys.executable, "-c", FILL, path, str(limit)], cwd=ROOT, text=True)
    assert "the disk took no more data" in said and "committed is safe" in said
    with open_store(path, "write") as store:
        job = need_job(store, "job")
        assert (audit(store, job), job.ok) == ([], 16 if room > 5000 else 8)
        finish(store, job)
        assert len(list(records.records(store, job))) == 20


def test_a_short_write_on_a_disk_with_no_room_is_called_a_full_disk(path, monkeypatch):
    usage = shutil.disk_usage(path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with open_store(path, "write") as store, pytest.raises(CannotGoOn, match="the disk is full"):
        resource.setrlimit(resource.RLIMIT_FSIZE, ((path / DATA_FILE).stat().st_size + 5000, limits[1]))
        try:
            finish(store, need_job(store, "job"), text=random.Random(1).randbytes(50_000).hex())
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
