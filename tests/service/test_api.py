"""Making, steering and reading jobs over HTTP."""

import contextlib
import csv
import http.client
import io
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import orjson
import pytest

from scripts.command import wait_for
from scripts.loopback import Answer

PLAIN = "render = false"
ASKING = PLAIN + '\n[[steps]]\ndo = "visit"\n[[steps]]\ndo = "approval"\nask = "Go on?"'


@pytest.fixture
def pages(web):
    web.pages["/page/*"] = lambda visit: f"<title>Title of {visit.path}</title><p>The text of {visit.path} is here."
    return [web.url(f"/page/{number}") for number in range(7)]


def all_of(service, path, **query):
    page = service.get(path, **query)
    return page["items"] + (all_of(service, path, **query | {"after": page["next"]}) if page["next"] else [])


def test_the_same_order_again_changes_nothing_even_after_the_job_has_finished(service, web, pages):
    order = {"urls": [*pages[:2], "junk"], "delay": 0, "profile_toml": PLAIN}
    with ThreadPoolExecutor() as threads:
        answers = list(threads.map(lambda _: service.api.post("/api/jobs", json=order), range(4)))
    assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 201]
    (name,) = {answer.json()["job"] for answer in answers}
    service.until(name, state="finished")
    again = service.post("/api/jobs", **order)
    assert (again["job"], again["cycle"], again["state"]) == (name, 1, "finished")
    assert again["unusable"] == ['urls[2]: "junk" is not a URL']
    assert len(web.visits("/page/")) == 2
    assert service.api.post("/api/jobs", json=order | {"name": name, "delay": 1}).status_code == 409


def test_records_are_paged_in_list_order_and_filtered(service, web, pages):
    urls = [*pages[:3], web.url("/Gone"), *pages[3:]]
    service.crawl("paged", urls, profile_toml=PLAIN)

    def found(**query):
        return [item["url"] for item in all_of(service, "/api/jobs/paged/records", limit=3, **query)]

    assert found() == urls
    assert found(outcome="ok") == pages
    assert found(outcome="failed") == found(cause="http-error") == found(q="gONE") == [urls[3]]
    assert found(outcome="pending") == []
    assert "The text of /page/0" in service.get("/api/jobs/paged/record", url=pages[0])["markdown"]
    assert service.api.get("/api/jobs/paged/record", params={"url": web.url("/other")}).status_code == 404
    (failure,) = service.get("/api/jobs/paged/failures")
    assert (failure["count"], failure["example"]["url"]) == (1, urls[3])


def test_a_job_is_extended_retried_run_again_and_removed_with_its_files(service, web, pages):
    out = service.command.folder / "out" / "steered"
    assert service.crawl("steered", [pages[0], web.url("/late")], profile_toml=PLAIN)["failed"] == 1
    assert service.post("/api/jobs/steered/urls", urls=pages[:2])["total"] == 3
    service.until("steered", state="finished", ok=2)
    web.pages["/late"] = "<p>Here at last."
    assert service.api.post("/api/jobs/steered/retry", json={"cause": "robots"}).status_code == 400
    assert service.post("/api/jobs/steered/retry", cause="timeout")["failed"] == 1
    service.post("/api/jobs/steered/retry")
    service.until("steered", state="finished", ok=3, cycle=1)
    service.post("/api/jobs/steered/run")
    service.until("steered", state="finished", ok=3, cycle=2)
    wait_for(lambda: len(list(out.rglob("*.md"))) == 3)
    assert service.api.delete("/api/jobs/steered?files=true").status_code == 204
    assert service.api.get("/api/jobs/steered").status_code == 404
    assert not out.exists()


def test_a_paused_job_keeps_its_pending_items_until_it_is_resumed(service, web, pages):
    held = threading.Event()
    web.pages["/robots.txt"] = lambda _: held.wait(60) and Answer("", 404)
    service.post("/api/jobs", name="paused", urls=pages, delay=0, profile_toml=PLAIN)
    assert service.post("/api/jobs/paused/pause")["state"] == "paused"
    assert service.api.post("/api/jobs/paused/run").status_code == 409
    # The first of these shows that the supervisor has seen the pause, and the second that it has read robots.txt.
    service.crawl("elsewhere", [web.url("/gone", 1)], profile_toml=PLAIN, ignore_robots=True)
    held.set()
    service.crawl("beside", [web.url("/gone")], profile_toml=PLAIN)
    assert not web.visits("/page/")
    assert len(all_of(service, "/api/jobs/paused/records", outcome="pending")) == len(pages)
    assert service.post("/api/jobs/paused/resume")["state"] == "running"
    service.until("paused", ok=len(pages))


def test_a_sitemap_among_the_urls_is_read(service, web, pages):
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in pages[:2])
    web.pages["/sitemap.xml"] = Answer(f"<urlset>{entries}</urlset>", type="application/xml")
    service.crawl("mapped", [pages[2], web.url("/sitemap.xml")], profile_toml=PLAIN)
    assert [item["url"] for item in all_of(service, "/api/jobs/mapped/records")] == [pages[2], *pages[:2]]


def test_an_uploaded_list_is_read_as_its_file_would_be(service, pages):
    data = f"name;link\r\na;{pages[0]}\r\nb;nothing\r\nc;{pages[0]}\r\n".encode("utf-16")
    found = service.api.post("/api/lists", params={"filename": "../My list.csv"}, content=data).json()
    assert (found["name"], found["urls"], found["repeats"]) == ("My-list", pages[:1], 1)
    assert found["unusable"] == ['My-list.csv:3: "nothing" is not a URL']
    assert service.api.post("/api/lists", content=b"").json()["detail"].startswith("list: ")


def test_exports_stream_and_a_download_link_works_once_with_no_token(service, pages):
    service.crawl("пример", pages, profile_toml=PLAIN)
    lines = service.api.get("/api/jobs/пример/export").content.splitlines()
    assert [orjson.loads(line)["url"] for line in lines] == pages
    rows = csv.DictReader(
        io.StringIO(service.api.get("/api/jobs/пример/export?format=csv").content.decode("utf-8-sig"))
    )
    assert [row["url"] for row in rows] == pages
    link, nobody = service.post("/api/jobs/пример/download", format="zip")["url"], {"authorization": ""}
    assert len(zipfile.ZipFile(io.BytesIO(service.api.get(link, headers=nobody).content)).namelist()) == len(pages) + 1
    assert service.api.get(link, headers=nobody).status_code == 404


def test_saved_html_is_never_served_as_html(service, pages):
    service.crawl("saved", pages[:1], profile_toml='save = ["html", "screenshot"]')
    html, picture = (
        service.api.get("/api/jobs/saved/attachment", params={"url": pages[0], "suffix": suffix})
        for suffix in (".html", ".png")
    )
    assert b"The text of /page/0" in html.content
    assert (html.headers["content-type"], html.headers["x-content-type-options"]) == (
        "application/octet-stream",
        "nosniff",
    )
    assert picture.headers["content-type"] == "image/png"
    assert picture.content.startswith(b"\x89PNG")


def test_approvals_are_listed_and_answered_once(service, pages):
    service.post("/api/jobs", name="asking", urls=pages[:3], delay=0, profile_toml=ASKING)
    service.until("asking", waiting=3)
    keys = [wait["key"] for wait in all_of(service, "/api/waits", job="asking", kind="approval", limit=2)]
    assert len(set(keys)) == len(keys) == 3
    assert service.post(f"/api/waits/{keys[0]}/reject", note="no")["reply"] == "taken"
    assert service.post(f"/api/waits/{keys[0]}/approve")["reply"] == "rejected"
    assert service.api.post("/api/waits/nothing/approve").status_code == 404
    assert service.post("/api/jobs/asking/approve") == {"answered": 2}
    service.until("asking", state="finished")


def test_a_render_gives_its_record_and_shows_in_no_listing(service, web):
    asked, held = threading.Event(), threading.Event()
    web.pages["/slow"] = lambda _: (asked.set(), held.wait(60)) and "<p>Rendered <script>document.write(6 * 7)</script>"
    before = [job["job"] for job in service.get("/api/jobs")]
    with ThreadPoolExecutor() as threads:
        rendering = threads.submit(service.post, "/api/render", url=web.url("/slow"))
        assert asked.wait(60)
        seen = service.get("/api/jobs"), service.get("/api/pool"), service.api.get("/metrics").text
        held.set()
    assert "Rendered 42" in rendering.result()["markdown"]
    assert [job["job"] for job in seen[0]] == before
    assert seen[1]["loading"] == []
    assert 'name=".' not in seen[2]
    assert service.post("/api/render", url=web.url("/gone"))["status"] == 404


def test_metrics_count_each_jobs_items(service, pages):
    service.crawl("counted", pages[:2], profile_toml=PLAIN)
    assert 'crawler_job_items{name="counted",outcome="ok"} 2.0' in service.api.get("/metrics").text


def test_an_answer_that_beats_its_requests_body_says_that_the_connection_closes(service, pages):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", service.port)) as connection:
        headers = {"authorization": f"Bearer {service.token}"}
        connection.request("POST", "/api/lists", pages[0], headers)
        with connection.getresponse() as answer:
            assert (orjson.loads(answer.read())["urls"], answer.will_close) == (pages[:1], False)
        connection.request("POST", "/api/jobs/absent/pause", headers=headers | {"content-length": "2"})
        with connection.getresponse() as answer:
            assert (answer.status, answer.will_close) == (404, True)
