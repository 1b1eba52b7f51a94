"""What is read back of a job, and how much of the store that takes."""

import contextlib

import pytest

from crawler.model.errors import BadInput, CannotGoOn
from crawler.model.job import Settings
from crawler.operations.changes import history_of, page_of_changes
from crawler.operations.paging import page_of_records
from crawler.operations.records import latest_record
from crawler.operations.refusals import Missing
from crawler.operations.status import troubles
from crawler.store import history
from crawler.store.chunk import Chunk, commit
from crawler.store.codec import url_key
from crawler.store.cycles import import_list, retry_failed
from crawler.store.jobs import need_job
from crawler.store.tables import Store, Transaction, open_store
from tests.store.stores import add, finish, settled, to_do, urls


@pytest.fixture
def store(tmp_path):
    with open_store(tmp_path, "create") as store:
        yield store


@pytest.fixture
def scanned(monkeypatch):
    """The table of each row that a scan has come to."""
    tables, scan = [], Transaction.scan

    def noting(txn, table, *arguments):
        for row in scan(txn, table, *arguments):
            tables.append(table)
            yield row

    monkeypatch.setattr(Transaction, "scan", noting)
    return tables


def test_looking_up_a_pending_url_reads_no_list(store, scanned):
    job = add(store, urls(100))
    scanned.clear()
    with pytest.raises(Missing, match="has not been fetched yet, or is not in the list of job"):
        latest_record(store, [job], urls(100)[-1])
    assert history_of(store, [job], urls(100)[-1]) == []
    assert scanned == []


@pytest.mark.parametrize(
    ("listed", "typed"),
    [
        ("https://me:secret@a.test/x", "https://me@a.test/x"),
        ("https://A.test/é", "https://a.test/%C3%A9"),
        ("https://a.test/", "A.test"),
    ],
)
def test_a_record_is_found_under_another_spelling_until_its_url_leaves_the_list(store, scanned, listed, typed):
    finish(store, add(store, [listed, *urls(3)]))
    scanned.clear()
    assert latest_record(store, [need_job(store, "job")], typed).entry.url == listed
    assert "order" not in scanned
    finish(store, add(store, urls(3)))
    with pytest.raises(Missing, match=r"^\S+ is not in the list of job"):
        history_of(store, [need_job(store, "job")], typed)


def test_a_failed_page_that_is_queued_again_counts_as_pending_and_keeps_its_record(store):
    finish(store, job := add(store, urls(3)), outcome="failed")
    retry_failed(store, job, 4.0)
    commit(store, Chunk(settled=[settled(to_do(store, job)[0], "failed")]), 5.0)
    job = need_job(store, "job")
    assert [trouble.count for trouble in troubles(store, job)] == [job.failed] == [1]
    pending = page_of_records(store, job, outcome="pending")["items"]
    assert [(item["url"], item["error"]) for item in pending] == [(url, "HTTP 404") for url in urls(3)[1:]]


def test_a_page_is_compared_once_and_before_the_write_begins(store, monkeypatch):
    finish(store, add(store, urls(2)), text="The lamp is lit.")
    job, events, judge, write = add(store, urls(2)), [], history.judge, Store.write

    @contextlib.contextmanager
    def writing(store):
        events.append("write")
        with write(store) as txn:
            yield txn

    monkeypatch.setattr(Store, "write", writing)
    monkeypatch.setattr(history, "judge", lambda case: events.append("judge") or judge(case))
    finish(store, job, text="The lamp is out.")
    assert events == ["judge", "judge", "write"]
    assert [change["summary"] for change in page_of_changes(store, job)["changes"]] == [
        "The lamp is [-lit-]{+out+}."
    ] * 2


def test_a_damaged_row_in_a_page_of_records_is_named_as_damage(store):
    finish(store, job := add(store, urls(1)))
    with store.write() as txn:
        txn.put("results", url_key(job, urls(1)[0]), b"{")
    with pytest.raises(CannotGoOn, match="the store is damaged"):
        page_of_records(store, job)


def test_a_hidden_job_is_not_named_among_the_known_ones(store):
    add(store, urls(1))
    import_list(store, name=".one", source="", urls=urls(1), settings=Settings(out="", hidden=True), now=1.0)
    with pytest.raises(BadInput, match=r"Its jobs: job\.$"):
        need_job(store, "other")
