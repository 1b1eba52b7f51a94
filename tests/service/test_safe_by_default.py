"""What a service with its default options refuses."""

import contextlib
import http.client
import socket

import pytest

from scripts.command import Command
from scripts.served import Served


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Command(tmp_path_factory.mktemp("guarded")) as command, Served(command) as served:
        yield served
        assert "ended in an error" not in command.log
        assert served.token not in command.log


def refused(answer, status=400):
    assert answer.status_code == status, answer.text
    return answer.json()["detail"]


def test_every_route_but_the_health_check_wants_the_token(service):
    paths = service.get("/openapi.json")["paths"] | {"/openapi.json": ["get"]}
    assert len(paths) > 20
    for path, methods in paths.items():
        for method in methods:
            for header in ("", "Bearer wrong", f"Basic {service.token}", b"Bearer \xff"):
                answer = service.api.request(method, path, headers={"authorization": header})
                assert answer.status_code == (200 if path == "/healthz" else 401), (method, path)


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("host", "rebound.example", 403),
        ("host", "localhost.rebound.example", 403),
        ("host", "localhost:9", 200),
        ("host", "[::1]:9", 200),
        ("origin", "null", 403),
        ("origin", "http://127.0.0.1:9", 403),
        ("origin", "{own}", 200),
    ],
)
def test_host_and_origin_must_be_our_own(service, header, value, status):
    assert service.api.get("/api/jobs", headers={header: value.format(own=service.url)}).status_code == status


def test_the_open_paths_lead_to_no_other_file(service):
    for path in ("/static/../token.py", "/static/%2e%2e/token.py", "/static/%00", "/static/" + "x" * 5000):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", service.port)) as connection:
            connection.request("GET", path)
            answer = connection.getresponse()
            assert answer.status == 404
            assert "default-src 'none'" in answer.getheader("content-security-policy")


@pytest.mark.parametrize(
    "options", [{}, {"ignore_robots": True}, {"ignore_robots": True, "profile_toml": "render = false"}]
)
def test_a_private_url_is_never_connected_to(service, web, options):
    port = web.url().split(":")[2].rstrip("/")
    urls = [
        f"http://{host}:{port}/page"
        for host in ("127.0.0.1", "localhost", "a.localhost", "0x7f.1", "[::ffff:127.0.0.1]")
    ]
    name = f"private-{len(options)}"
    service.crawl(name, urls[:-1], **options)
    service.post(f"/api/jobs/{name}/urls", urls=urls[-1:])
    service.until(name, state="finished")
    records = [*service.get(f"/api/jobs/{name}/records")["items"], service.post("/api/render", url=urls[1], **options)]
    assert ["private" in record["error"] for record in records] == [True] * (len(urls) + 1)
    assert web.log == []


def test_a_private_sitemap_is_never_connected_to(service, web):
    sitemap = web.url("/sitemap.xml").replace("127.0.0.1", "localhost")
    assert "private" in refused(service.api.post("/api/jobs", json={"urls": [sitemap]}))
    index = f"<sitemapindex><sitemap><loc>{sitemap}</loc></sitemap></sitemapindex>"
    assert "private" in refused(service.api.post("/api/lists", content=index))
    assert web.log == []


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('proxy = "{url}"', "private"),
        ('proxy = "socks5://localhost:{port}"', "private"),
        ('proxy = "socks5://0x7f.1:{port}"', "private"),
        ('[hosts."127.0.0.1"]\nproxy = "{url}"', "private"),
        ('notify = [{{ webhook = "{url}" }}]', "private"),
        ('notify = [{{ webhook = " env:HOME" }}]', "cannot read the environment"),
        ('notify = [{{ webhook = "{url}", secret = "env:NOT_SET" }}]', "cannot read the environment"),
        ('notify = [{{ apprise = "json://127.0.0.1:{port}" }}]', "cannot use apprise"),
        ('extends = "{file}"', "not a built-in profile"),
        ('extends = "own.toml"', "not a built-in profile"),
    ],
)
def test_a_profile_names_nothing_of_this_machine(service, web, toml, cause):
    (file := service.command.folder / "own.toml").write_text("render = false")
    toml = toml.format(url=web.url(), port=web.url().split(":")[2].rstrip("/"), file=file)
    assert cause in refused(service.api.post("/api/jobs", json={"urls": [web.url()], "profile_toml": toml}))
    assert cause in refused(service.api.post("/api/render", json={"url": web.url(), "profile_toml": toml}))
    assert web.log == []


def test_an_order_names_no_path(service, web):
    service.command.write_list([web.url()])
    (service.command.folder / "own.toml").write_text("render = false")
    file = service.command.folder / "urls.txt"
    for entry in ("-", "urls.txt", str(file), file.as_uri()):
        assert "no usable URL" in refused(service.api.post("/api/jobs", json={"urls": [entry]}))
    for more in ({"name": "../up"}, {"name": ".hidden"}, {"name": ""}, {"profile": "own.toml"}, {"out": "elsewhere"}):
        refused(service.api.post("/api/jobs", json={"urls": [web.url()]} | more))


def test_a_job_that_may_reach_private_addresses_takes_no_urls_from_a_request(crawler, serve, web):
    web.pages["/"] = "<p>Listed by the owner."
    (crawler.folder / "plain.toml").write_text("render = false")
    crawler.output("start", web.url(), "--job", "own", "--profile", "plain.toml")
    assert "private" in refused(serve().api.post("/api/jobs/own/urls", json={"urls": [web.url("/inner")]}), 409)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "urls"),
        (b"{", "not JSON"),
        (b'{"urls": "x"}', "$.urls"),
        (b'{"urls": []}', "empty"),
        (b'{"urls": ["\\ud800"]}', "not JSON"),
        (b'{"urls": ["\xff"]}', "UTF-8"),
        (b'{"urls": ["http://localhost/\\u0000"]}', "control character"),
        (b'{"urls": ["localhost"], "name": "a\\u0000"}', "cannot name a job"),
        (b'{"urls": ["localhost"], "depth": 1' + b"0" * 30 + b"}", "depth"),
        (b'{"urls": ["localhost"], "delay": -1}', "delay"),
        (b'{"urls": ["localhost"], "every": "1h", "zone": "\\u0000"}', "zone"),
        pytest.param(b'{"urls": ' + b"[" * 200_000, "$.urls[0]", id="nested"),
        pytest.param(b'{"urls": ["localhost"], "profile_toml": "a = ' + b"[" * 200_000 + b'"}', "nested", id="toml"),
    ],
)
def test_a_malformed_body_is_refused_with_its_cause(service, body, cause):
    assert cause in refused(service.api.post("/api/jobs", content=body))


def test_oversized_requests_are_refused(service):
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", service.port)) as connection:
        headers = {"authorization": f"Bearer {service.token}", "content-length": str(2**30)}
        connection.request("POST", "/api/jobs", headers=headers)
        assert connection.getresponse().status == 413
    assert "4 MiB" in refused(service.api.post("/api/render", content=iter([b" " * (4 * 2**20 + 1)])), 413)
    assert "headers" in refused(service.api.get("/api/jobs", headers={"x-long": "x" * 150_000}), 431)
    assert "limit" in refused(service.api.get("/api/waits?limit=1001"))


def test_a_client_that_hangs_up_during_its_answer_is_no_error(service):
    head = f"POST /api/jobs HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {service.token}\r\n"
    for pause in range(600):
        with socket.create_connection(("127.0.0.1", service.port)) as connection:
            connection.sendall(f"{head}content-length: {2**30}\r\n\r\n".encode())
            sum(range(pause * 50))  # so that the hang-ups fall in every phase of the answer
            connection.shutdown(socket.SHUT_WR)
            while connection.recv(4096):
                pass
    assert service.api.get("/healthz").status_code == 200
    assert "ended in an error" not in service.command.log
