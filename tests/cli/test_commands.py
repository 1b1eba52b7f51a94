"""The commands, run as a user runs them."""

import csv
import gzip
import io
import os
import pty
import re
import subprocess
import zipfile

import orjson
import pytest

from scripts.command import PROGRAM, Command, wait_for
from scripts.loopback import Answer, open_web


def article(visit):
    name = visit.path.rpartition("/")[2]
    script = f"p.textContent = 'The word of this page is w' + '{name}.'"
    return f"<title>Page {name}</title><p id=p></p><script>{script}</script>"


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """One finished job, for the tests that only read."""
    pages = {"/page/*": article, "/robots.txt": Answer("User-agent: *\nDisallow: /private", type="text/plain")}
    with open_web(pages) as web, Command(tmp_path_factory.mktemp("crawled")) as crawler:
        urls = [web.url(path) for path in ("/page/b", "/gone", "/page/a", "/private")]
        crawler.write_list([*urls, "ftp://example.com/file", urls[0]])
        yield crawler, urls, crawler.run("start", "urls.txt", "--delay", "0")


def test_a_run_with_failures_exits_3_and_groups_them_by_cause(crawled):
    _, urls, run = crawled
    assert (run.returncode, run.stdout) == (3, "")
    assert "urls: finished, with 2 ok, 1 failed, 1 skipped" in run.stderr
    assert f"1 failed (http-error) {urls[1]}: HTTP 404" in run.stderr
    assert "Files are in out/urls" in run.stderr
    assert 'urls.txt:5: "ftp://example.com/file"' in run.stderr
    assert "Dropped 1 repeated URL" in run.stderr


def test_each_good_page_is_one_file(crawled):
    texts = [path.read_text() for path in (crawled[0].folder / "out/urls").rglob("*.md")]
    assert sorted(re.search(r"is w(\w)", text)[1] for text in texts) == ["a", "b"]


def test_status_gives_the_counts(crawled):
    status = crawled[0].json("status", "urls")
    wanted = {"job": "urls", "state": "finished", "cycle": 1, "cursor": 0, "total": 4, "ok": 2, "failed": 1}
    assert status | wanted | {"skipped": 1, "pending": 0, "waiting": 0, "badge": 0} == status
    assert crawled[0].json("status") == [status]
    assert re.search(r"urls +finished +1 +4 +2 +1 +1", crawled[0].output("status"))


def test_exports_are_in_list_order_and_take_their_format_from_the_file_name(crawled):
    crawler, urls, _ = crawled
    assert [record["url"] for record in crawler.records()] == urls
    rows = csv.DictReader(io.StringIO(crawler.output("export", "--format", "csv").removeprefix("\ufeff")))
    assert [row["outcome"] for row in rows] == ["ok", "failed", "ok", "skipped"]
    crawler.output("export", "-o", "all.zip")
    with zipfile.ZipFile(crawler.folder / "all.zip") as archive:
        assert sum(name.endswith(".md") for name in archive.namelist()) == 2


def test_show_prints_a_page_or_why_there_is_none(crawled):
    crawler, urls, _ = crawled
    assert "The word of this page is wa." in crawler.output("show", urls[2].replace("http:", "HTTP:"))
    failed = crawler.run("show", urls[1])
    assert (failed.returncode, "HTTP 404" in failed.stderr) == (3, True)


def test_a_backup_is_a_sound_store(crawled):
    crawler = crawled[0]
    crawler.output("backup", "copy")
    assert "sound, with 4 items" in crawler.output("verify", "--store", "copy")
    assert crawler.output("export", "--store", "copy") == crawler.output("export")


def test_an_export_can_go_to_a_pipe_by_its_name(crawled):
    assert crawled[0].output("export", "-o", "/dev/stdout") == crawled[0].output("export")


def test_resume_takes_its_store_and_its_log_from_the_environment(crawled, crawler):
    crawler.environment |= {"CRAWLER_STORE": str(crawled[0].folder / ".crawler"), "CRAWLER_LOG": "json"}
    assert orjson.loads(crawler.run("resume").stderr.splitlines()[-1])["ok"] == 2


def test_a_closed_pipe_is_no_error(crawled):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*PROGRAM, "export"], cwd=crawled[0].folder, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.stderr == b""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["start", "missing.txt"], "no such file"),
        (["start", "urls.txt", "--tabs", "0"], "from 1 to 64"),
        (["start", "urls.txt", "--delay", "nan"], "out of range"),
        (["start", "urls.txt", "--job", "../up"], "cannot name a job"),
        (["start", "urls.txt", "--profile", "artical"], "article"),
        (["start", "-", "--job", "empty"], "the list is empty"),
        (["status", "other"], 'no job "other"'),
        (["status", "--store", "nowhere"], "no store here"),
        (["show", "http://127.0.0.1:1/unlisted"], "not in the list"),
        (["backup", "out"], "already exists"),
        (["export", "--format", "pdf"], "jsonl"),
        (["resume", "urls", "redis://:secret@broker"], "redis://:***@broker"),
        (["login", "me", "--from", "~no-such-user/cookies.txt"], "cannot be read"),
        (["stats"], "status"),
    ],
)
def test_a_wrong_call_exits_2_and_names_the_cause(crawled, arguments, message):
    done = crawled[0].run(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_another_file_under_a_taken_name_is_refused(crawled):
    crawler, urls, _ = crawled
    crawler.write_list(urls, "urls.csv")
    done = crawler.run("start", "urls.csv")
    assert (done.returncode, "--job" in done.stderr) == (2, True)
    assert crawler.json("status", "urls")["cycle"] == 1


def test_other_arguments_under_a_taken_name_delete_nothing(web, crawler):
    web.pages["/page/*"] = article
    crawler.output("start", web.url("/page/a"))
    done = crawler.run("start", web.url("/page/b"))
    assert (done.returncode, "--job" in done.stderr) == (2, True)
    crawler.output("start", web.url("/page/a"), web.url("/page/b"))
    assert len(list((crawler.folder / "out").rglob("*.md"))) == 2


def test_help_describes_the_options(crawler):
    assert "begins the next cycle" in " ".join(crawler.output("start", "--help").split())


def test_retry_fetches_only_what_failed_and_resume_heals_the_folder(web, crawler):
    web.pages["/page/*"] = article
    crawler.write_list([web.url("/page/a"), web.url("/late")])
    assert crawler.run("start", "urls.txt", "--out", "pages").returncode == 3
    web.pages["/late"] = article
    mistyped = crawler.run("retry", "--cause", "http")
    assert mistyped.returncode == 2 and "http-error" in mistyped.stderr
    assert "Trying 0 failed pages" in crawler.run("retry", "--cause", "timeout").stderr
    assert crawler.run("retry", "urls", "--cause", "http-error").returncode == 0
    assert len(web.visits("/page/a")) == 1
    files = list((crawler.folder / "pages/urls").rglob("*.md"))
    files[0].unlink()
    assert crawler.run("resume").returncode == 0
    assert (len(files), files[0].exists(), len(web.visits("/page/a"))) == (2, True, 1)
    crawler.output("remove", "urls", "--files")
    assert (crawler.json("status"), (crawler.folder / "pages/urls").exists()) == ([], False)


def test_pause_stops_a_run_and_resume_finishes_it(web, crawler):
    web.pages["/page/*"] = article
    crawler.write_list(web.url(f"/page/{n}") for n in range(6))
    run = crawler.spawn("start", "urls.txt", "--delay", "1000")
    wait_for(lambda: web.visits("/page/"))
    assert crawler.json("status", "urls")["state"] == "running"
    assert crawler.run("remove", "urls").returncode == 2
    crawler.output("pause")
    assert run.wait(60) == 130
    assert "crawler resume urls" in crawler.log
    assert crawler.json("status", "urls")["state"] == "paused"
    assert crawler.run("resume", "--delay", "0").returncode == 0
    assert crawler.json("status", "urls")["ok"] == 6


def test_a_sitemap_is_fetched_and_every_log_line_can_be_json(web, crawler):
    entries = "".join(f"<url><loc>{web.url(f'/page/{n}')}</loc></url>" for n in range(2))
    web.pages |= {"/page/*": article, "/sitemap.xml.gz": Answer(gzip.compress(f"<urlset>{entries}</urlset>".encode()))}
    done = crawler.run("start", web.url("/sitemap.xml.gz"), "--job", "site", "--log", "json")
    events = [orjson.loads(line) for line in done.stderr.splitlines()]
    assert sum(event["event"] == "ok" for event in events) == events[-1]["ok"] == 2


def test_a_terminal_shows_what_each_tab_is_on(web, crawler):
    shown = bytearray()
    web.pages["/held"] = lambda visit: wait_for(lambda: b"/held" in shown) and article(visit)
    ours, theirs = pty.openpty()
    environment = crawler.environment | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(
        [*PROGRAM, "start", web.url("/held")], cwd=crawler.folder, stderr=theirs, env=environment
    ) as run:
        while b"Files are in" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert run.returncode == 0
    assert re.search(rb"tab 1 +[\d.]+ s +http://\S+/held", shown)


def test_get_prints_a_page_and_makes_no_store(web, crawler):
    web.pages["/page/*"] = article
    assert crawler.json("get", web.url("/page/x"))["markdown"].strip() == "The word of this page is wx."
    assert list(crawler.folder.iterdir()) == []


def test_doctor_draws_a_page_or_says_what_is_wrong(crawler):
    assert "drew a page" in crawler.output("doctor")
    crawler.environment["CRAWLER_BROWSER"] = "no-such-browser"
    crawler.write_list([])
    done = crawler.run("doctor", "--store", "urls.txt/store")
    assert re.search(r"problem  store: \S+urls.txt is not a folder", done.stdout)
    assert (done.returncode, "problem  browser: CRAWLER_BROWSER" in done.stdout) == (1, True)
