"""Giving back the buffers of a large transaction."""

import ctypes

import psutil
import pytest

from crawler.store.audit import audit
from crawler.store.jobs import need_job
from crawler.store.tables import LARGE_WRITE, open_store
from tests.store.stores import add, finish, urls

trim = getattr(ctypes.CDLL(None), "malloc_trim", None)


def swell(store):
    """By more than 50 MB."""
    with store.write() as txn:
        txn.put_all("hosts", ((b"%08d" % number, bytes(1000)) for number in range(LARGE_WRITE)))


def memory():
    trim(ctypes.c_size_t(0))
    return psutil.Process().memory_info().rss


@pytest.mark.skipif(trim is None, reason="only glibc can be asked to give freed memory back")
def test_the_buffers_go_once_the_store_is_not_in_use_and_it_works_on(tmp_path):
    with open_store(tmp_path, "create") as store:
        job = add(store, urls(20))
        swell(store)
        with store.read() as txn:
            store.shed()
            assert txn.get("hosts", b"%08d" % 7) == bytes(1000)
        swollen = memory()
        store.shed()
        assert memory() < swollen - 30e6
        finish(store, job)
    with open_store(tmp_path) as store:
        job = need_job(store, "job")
        assert (job.ok, audit(store, job)) == (20, [])


def test_a_store_that_has_been_moved_stays_open(tmp_path):
    with open_store(tmp_path / "store", "create") as store:
        job = add(store, urls(20))
        swell(store)
        (tmp_path / "store").rename(tmp_path / "moved")
        store.shed()
        finish(store, job)
        assert need_job(store, "job").ok == 20
