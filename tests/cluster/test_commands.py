"""The real commands, browser and broker together."""

from scripts.command import wait_for

PROSE = "<p>The ferry leaves the north pier on the hour, and calls at both islands on its way out.</p>" * 5
WORKFLOW = """
[[steps]]
do = "visit"
[[steps]]
id = "order"
do = "visit"
once = true
actions = [{ fill = "input", value = "two" }, { click = "button" }]
fields.said = { css = "h1" }
"""


def page(body):
    return f"<!doctype html><title>Ferry</title><main>{body}{PROSE}</main>"


def test_links_and_workflows_work_through_a_worker_and_the_password_stays_out_of_sight(brokers, crawler, web, tmp_path):
    web.pages |= {
        "/robots.txt": "User-agent: *\nDisallow: /hidden",
        "/": page('<a href="/next">Next</a> <a href="/hidden">Hidden</a>'),
        "/next": page("<script>document.write('<h1>Drawn</h1>')</script>"),
        "/form": page("<form method=post action=/order><input name=seats><button>Book</button></form>"),
        "/order": lambda visit: page(f"<h1>{visit.body.decode()}</h1>"),
    }
    crawler.write_list([web.url("/")])
    crawler.write_list([web.url("/form")], "orders.txt")
    (tmp_path / "order.toml").write_text(WORKFLOW)
    with brokers(tmp_path, "--requirepass", "hunter2") as broker:
        url = broker.url.replace("//", "//:hunter2@")
        start = crawler.spawn("start", "urls.txt", "--depth", "1", "--delay", "0", "--cluster", url)
        ordering = ["orders.txt", "--profile", "order.toml", "--store", "other", "--delay", "0", "--cluster", url]
        orders = crawler.spawn("start", *ordering)
        wait_for(lambda: "waiting for a worker" in crawler.log)
        assert not web.log and not start.children()
        status = crawler.output("status", "urls", "--json")
        worker = crawler.spawn("worker", url)
        assert (start.wait(120), orders.wait(120)) == (0, 0), crawler.log
        worker.terminate()
        assert worker.wait(60) == 0
    good = {record["url"]: record["markdown"] for record in crawler.records() if record["outcome"] == "ok"}
    assert list(good) == [web.url("/"), web.url("/next")] and "Drawn" in good[web.url("/next")]
    assert not web.visits("/hidden") and len(web.visits("/order")) == 1
    assert '"said":"seats=two"' in crawler.output("export", "orders", "--store", "other")
    assert "hunter2" not in status
    for path in filter(lambda path: path.is_file(), tmp_path.rglob("*")):
        with path.open("rb") as file:
            assert b"hunter2" not in file.read(2**24), path


def test_a_worker_for_public_addresses_refuses_a_private_one_that_is_listed(broker, crawler, web):
    crawler.write_list([web.url("/")])
    crawler.spawn("worker", broker.url, "--public-only")
    assert crawler.run("start", "urls.txt", "--ignore-robots", "--cluster", broker.url).returncode == 3
    assert "private" in crawler.records()[0]["error"] and not web.log
