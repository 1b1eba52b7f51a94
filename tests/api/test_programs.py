"""The Python API inside this process: threads, event loops and mistakes."""

import asyncio
import json
import logging
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
import trio

import crawler as api
from scripts.command import wait_for


def test_two_lists_from_two_threads_keep_apart_and_a_second_run_is_the_next_cycle(web, gate, crawler):
    lists = [[web.url("/b"), web.url("/missing"), None, web.url("/a")], [web.url("/c")]]

    def run(urls):
        crawl = api.crawl(iter(urls), delay=0)
        return crawl, [(record, api.status(crawl.job).total) for record in crawl]

    with ThreadPoolExecutor() as pool:
        (first, found), (second, _) = pool.map(run, lists)
    assert [(record.title, record.ok, total) for record, total in found] == [
        ("/b", True, 3), ("", False, 3), ("/a", True, 3),
    ]  # fmt: skip
    assert [record.to_dict() for record, _ in found] == crawler.records(first.job)
    assert first.job != second.job and len(first.unusable) == 1
    assert len(list(Path("out", first.job).rglob("*.md"))) == 2

    web.pages["/a"] = "<title>/a</title><p>Now it says something else.</p>"
    again = api.crawl(lists[0][::-1]).run()
    assert (again.job, again.cycle, again.state, again.badge) == (first.job, 2, "finished", 1)
    assert [json.loads(json.dumps(change.to_dict())) for change in api.changes(first.job)] == crawler.json(
        "changes", first.job
    )


def test_links_follow_the_list_in_a_blocking_call_inside_asyncio(web, gate):
    web.pages["/"] = "<title>home</title><a href=/x>x</a> <a href=/y>y</a>"

    async def cell():
        return [record.title for record in api.crawl(web.url("/"), depth=1, delay=0)]

    assert asyncio.run(cell()) == ["home", "/x", "/y"]


async def test_break_and_cancellation_in_trio_leave_no_process(web, gate):
    urls = [web.url(f"/{number}") for number in range(8)] + [web.url("/held")]
    async for record in api.crawl(urls, job="left", delay=0, tabs=1):
        if record.url == urls[7]:
            break
    assert not psutil.Process().children()
    with trio.CancelScope() as scope:
        async for _ in api.crawl(urls, job="left"):
            scope.cancel()
    assert scope.cancelled_caught and not psutil.Process().children()
    assert (api.status().state, api.status().ok) == ("interrupted", 8)


def test_the_loop_waits_for_an_approval_and_says_so(web, crawler, caplog):
    Path("ask.toml").write_text('steps = [{ id = "asked", do = "approval", ask = "Keep it?" }]')
    Path("urls.txt").write_text(web.url())
    crawl = api.crawl(Path("urls.txt"), profile="ask.toml")
    with ThreadPoolExecutor() as pool:
        found = pool.submit(list, crawl)
        try:
            wait_for(lambda: "crawler waits" in caplog.text or found.done())
            crawler.output("approve", "--job", "urls")
            assert [record.steps["asked"]["approved"] for record in found.result(60)] == [True]
        finally:
            crawl.stop()


def test_a_service_is_handed_the_job(web, gate, crawler):
    service = crawler.spawn("serve", "--port", "0")
    wait_for(lambda: "Serving" in crawler.log)
    assert [record.title for record in api.crawl(f"{web.url('/a')}\n\n{web.url('/b')}\n", job="x")] == ["/a", "/b"]
    assert len(list(Path("out/x").rglob("*.md"))) == 2
    service.terminate()
    service.wait(60)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: api.crawl(None), "urls: this is NoneType"),
        (lambda: api.crawl("127.0.0.1", tabs="3"), "tabs: Expected `int"),
        (lambda: api.crawl("127.0.0.1", tabs=0), "tabs: 0 is out of range"),
        (lambda: api.crawl("127.0.0.1", job="../x"), "cannot name a job"),
        (lambda: list(api.crawl("absent.txt")), "no such file"),
        (lambda: api.get(["127.0.0.1"]), "url: Expected `str`"),
        (lambda: api.status("x"), r"no store here. Begin with crawler.crawl\(\), or name the store with `store`"),
        (lambda: api.crawl("127.0.0.1", depth=1, prefix="/a?"), "use `include`"),
        (lambda: list(api.crawl("127.0.0.1", store=__file__)), "Name another with `store`"),
    ],
)
def test_a_mistake_is_bad_input(call, message):
    with pytest.raises(api.BadInput, match=message):
        call()
    assert not Path(".crawler").exists()


def test_a_taken_name_is_refused_in_the_terms_of_python():
    Path("steps.toml").write_text('steps = [{ do = "set", values = { seen = true } }]')
    for name in ("urls.txt", "urls.csv"):
        Path(name).write_text("http://127.0.0.1/")
    api.crawl("urls.txt", profile="steps.toml").run()
    with pytest.raises(api.BadInput, match='with job="NAME", or pass job="urls" to'):
        api.crawl("urls.csv", profile="steps.toml").run()


def test_a_missing_browser_is_one_plain_error(web, gate, monkeypatch):
    monkeypatch.setenv("CRAWLER_BROWSER", "/absent/chrome")
    with pytest.raises(api.CannotGoOn, match="CRAWLER_BROWSER"):
        list(api.crawl(web.url("/a")))


def test_an_error_in_the_crawls_thread_reaches_the_loop(web, monkeypatch):
    monkeypatch.setattr(logging.getLogger("crawler"), "filters", [lambda record: 1 / 0])
    with pytest.raises(ZeroDivisionError):
        list(api.crawl([web.url(), "an entry to warn of"]))


def test_a_crawl_that_is_never_run_warns():
    with pytest.warns(UserWarning, match="did nothing"):
        api.crawl("127.0.0.1")


def test_importing_the_package_imports_nothing_else():
    code = "import sys; before = set(sys.modules); import crawler; print(*set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["crawler"]
    assert all(getattr(api, name) for name in api.__all__)
