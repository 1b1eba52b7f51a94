"""Writing, healing and removing a job's folder."""

import errno
import os
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.export import folder
from crawler.export.folder import heal, remove_files, write_page
from crawler.export.page import page_text
from crawler.model.errors import CannotGoOn
from crawler.model.page import Content
from crawler.model.record import Entry, Record
from crawler.model.visit import Result
from crawler.store.records import leftovers

A, B = "https://example.com/a", "https://example.com/docs/b"
WITH_FILES = Result(content=Content(markdown="text"), attachments={".html": b"<p>", ".png": b"picture"})


def healed(site):
    return heal(site.store, site.job)


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(codec="utf-8") | st.sampled_from("\n\r\x85\u2028\ufeff\uffff\x7f-:#'\"\\ ")))
def test_front_matter_gives_back_any_title(title):
    entry = Entry(url="https://user:secret@example.com/", cycle=1, outcome="ok", fetched_at=0)
    head, _, body = page_text(Record(entry, Content(title=title, markdown="Body"))).decode().partition("\n---\n")
    expected = {"url": "https://user@example.com/", "title": title, "fetched_at": "1970-01-01T00:00:00.000Z"}
    assert (yaml.safe_load(head), body) == (expected, "\nBody\n")


def test_only_good_pages_get_files_and_healing_finds_nothing_to_do(site):
    for record in site.crawl({A: WITH_FILES, B: None}):
        write_page(site.folder, record)
    assert site.files().keys() == {"example.com/a.md", "example.com/a.html", "example.com/a.png"}
    assert healed(site) == 0


@pytest.mark.parametrize("name", ["a.md", "a.png"])
@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_bytes(b""), lambda path: os.utime(path, (1, 1))])
def test_a_missing_empty_or_old_file_is_written_again(site, name, harm):
    site.crawl({A: WITH_FILES, B: "b"})
    assert healed(site) == 2
    before = site.files()
    harm(site.folder / "example.com" / name)
    (site.folder / ".crawler-1.tmp").write_text("half")
    assert (healed(site), site.files()) == (1, before)


def test_a_later_edit_is_kept_while_an_attachment_is_healed(site):
    site.crawl({A: WITH_FILES})
    healed(site)
    page = site.folder / "example.com/a.md"
    page.write_text("mine")
    os.utime(page, (site.now + 5, site.now + 5))
    page.with_suffix(".png").unlink()
    assert (healed(site), page.read_text()) == (1, "mine")


def test_a_time_that_the_disk_rounded_down_is_told_from_a_page_just_older(site):
    site.crawl({A: "first"})
    healed(site)
    os.utime(site.folder / "example.com/a.md", (int(site.now),) * 2)
    assert healed(site) == 0
    site.now -= 59.5
    site.crawl({A: "second"})
    assert healed(site) == 1


def test_a_failed_page_keeps_its_last_good_file(site):
    site.crawl({A: "good"})
    site.crawl({A: None})
    healed(site)
    assert site.files()["example.com/a.md"].endswith(b"\ngood\n")


@pytest.mark.parametrize("clock_moves", [0, -3600])
def test_healing_does_not_undo_a_page_written_meanwhile(site, monkeypatch, clock_moves):
    site.crawl({A: "old"})
    stale = folder._stale

    def overtaken(*arguments):
        monkeypatch.undo()
        found = stale(*arguments)
        site.now += clock_moves
        write_page(site.folder, *site.crawl({A: "new"}))
        return found

    monkeypatch.setattr(folder, "_stale", overtaken)
    assert healed(site) == 0
    assert site.files()["example.com/a.md"].endswith(b"\nnew\n")


def test_files_of_a_dropped_url_go_even_if_healing_was_interrupted(site):
    def stop():
        raise KeyboardInterrupt

    site.crawl({A: "a", B: WITH_FILES})
    healed(site)
    site.crawl({A: "a"})
    with pytest.raises(KeyboardInterrupt):
        heal(site.store, site.job, tick=stop)
    healed(site)
    assert [path.name for path in site.folder.rglob("*")] == ["example.com", "a.md"]
    assert leftovers(site.store, site.job) == []


def test_a_url_that_left_and_came_back_keeps_its_file(site):
    site.crawl({A: "a", B: "b"})
    site.crawl({A: "a"})
    for record in site.crawl({A: "a", B: "b"}):
        write_page(site.folder, record)
    assert (healed(site), len(site.files())) == (0, 2)


def test_attachments_that_a_newer_record_lacks_go(site):
    write_page(site.folder, *site.crawl({A: WITH_FILES}))
    write_page(site.folder, *site.crawl({A: "plain"}))
    assert site.files().keys() == {"example.com/a.md"}


def test_removal_spares_what_others_wrote(site):
    site.crawl({A: WITH_FILES, B: "b"})
    healed(site)
    theirs = {"example.com/a.pdf": b"printed", "example.com/docs/b.md": b"notes"}
    for name, data in theirs.items():
        (site.folder / name).write_bytes(data)
    remove_files(site.store, site.job)
    assert site.files() == theirs


def test_removal_leaves_no_empty_folder(site):
    site.crawl({A: WITH_FILES, B: "b"})
    healed(site)
    remove_files(site.store, site.job)
    assert not site.folder.exists()


def test_a_full_disk_is_named_and_the_old_file_stays(site, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_page(site.folder, *site.crawl({A: "old"}))
    before = site.files()
    monkeypatch.setattr(os, "utime", full)
    with pytest.raises(CannotGoOn, match="the disk is full"):
        write_page(site.folder, *site.crawl({A: "new"}))
    assert site.files() == before
