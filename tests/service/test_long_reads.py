"""Reads that go on in a thread while the supervisor works."""

import pytest

from crawler.store.interruptible import Interruptible
from crawler.store.jobs import all_jobs
from crawler.store.tables import open_store


def test_the_store_is_not_mapped_anew_under_a_long_read(tmp_path):
    with open_store(tmp_path, "create") as store, Interruptible(store, lambda: None).read() as txn:
        store.shed()
        assert txn.get("meta", b"format")


def test_a_long_read_stops_at_its_next_transaction(tmp_path):
    def stop():
        raise TimeoutError

    with open_store(tmp_path, "create") as store, pytest.raises(TimeoutError):
        all_jobs(Interruptible(store, stop))
