"""The service as a process: starting, stopping, being killed, and the events that outlast it."""

import contextlib
import re
import signal
import socket
import stat

import orjson

from scripts.command import wait_for
from scripts.faults import service as scenario
from scripts.faults.processes import role_of
from scripts.loopback import Answer

WATCH = 'render = false\n[fields]\nprice = { css = "b", type = "number" }'


def events(answer):
    event = {}
    for line in answer.iter_lines():
        key, _, value = line.partition(": ")
        event[key] = value
        if not line:
            if "data" in event:
                yield event["event"], orjson.loads(event["data"]), event.get("id")
            event = {}


def test_a_token_is_made_once_kept_private_and_shown_only_in_the_link(crawler):
    crawler.environment.pop("CRAWLER_TOKEN", None)
    for starts in (1, 2):
        process = crawler.spawn("serve", "--port", "0")
        wait_for(lambda starts=starts: crawler.log.count("#token=") == starts)
        assert not any(map(role_of, process.children(recursive=True)))
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    token = crawler.folder / ".crawler" / "token"
    assert stat.S_IMODE(token.stat().st_mode) == 0o600
    assert re.findall(r"http://127\.0\.0\.1:\d+/#token=(.+)", crawler.log) == [token.read_text().strip()] * 2
    assert crawler.log.count(token.read_text().strip()) == 2


def test_a_taken_port_is_named(crawler):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = crawler.run("serve", "--port", str(port := taken.getsockname()[1]))
    assert done.returncode == 1
    assert done.stderr.startswith(f"Port {port} is taken")


def test_a_stop_waits_for_no_stream_even_if_its_client_has_stopped_reading(serve, web):
    web.pages["/*"] = Answer("A line of a long text.\n" * 100_000, type="text/plain")
    service = serve("--allow-private")
    service.crawl("long", [web.url(f"/{number}") for number in range(8)], profile_toml="render = false")
    with service.api.stream("GET", "/api/events") as live, service.api.stream("GET", "/api/jobs/long/export") as export:
        assert live.status_code == export.status_code == 200
        service.get("/api/jobs/long/records", full=True)  # reads as much, so the export has filled its socket
        assert service.stop() == 143
    assert "error" not in service.command.log


def test_changes_are_neither_missed_nor_doubled_across_a_kill(serve, web):
    service, urls = serve("--allow-private"), [web.url("/a"), web.url("/b")]

    def cycle(number):
        web.pages["/*"] = f"<p>It costs <b>{number}0</b> today."
        if number == 1:
            return service.crawl("prices", urls, profile_toml=WATCH)
        service.post("/api/jobs/prices/run")
        return service.until("prices", cycle=number, state="finished")

    cycle(1), cycle(2)
    with service.api.stream("GET", "/api/events") as answer, contextlib.closing(events(answer)) as stream:
        assert next(stream)[1]["badge"] == 2
        cycle(3)
        _, change, place = next(event for event in stream if event[0] == "change")
    assert (change["id"], change["job"]) == (3, "prices")
    service.process.kill()
    service.process.wait()
    service.start()
    assert cycle(4)["badge"] == 6
    assert service.post("/api/jobs/prices/ack", up_to=5)["badge"] == 1
    assert [change["id"] for change in service.get("/api/jobs/prices/changes")["items"]] == [6]
    assert len(service.get("/api/jobs/prices/history", url=urls[0])) == 4
    told = []
    resuming = service.api.stream("GET", "/api/events", headers={"last-event-id": place})
    with resuming as answer, contextlib.closing(events(answer)) as stream:
        for kind, data, _ in stream:
            told.append((kind, data.get("id")))
            if kind == "pool":
                service.api.delete("/api/jobs/prices")
            if kind == "removed":
                break
    assert [number for kind, number in told if kind == "change"] == [4, 5, 6]


def test_kills_under_load_lose_no_acknowledged_job(tmp_path):
    row = scenario.run(tmp_path / "row", tabs=3, faults=2, seed=1)
    assert (row.troubles, row.resumed) == ([], 2)
    assert row.pages > 20
