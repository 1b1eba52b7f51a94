"""The dashboard as its owner uses it. One module, so that the service and the browser start once."""

import html
import re
import threading
import zipfile
from urllib.parse import urlencode

from playwright.sync_api import expect

from scripts.command import wait_for
from scripts.loopback import Answer
from scripts.served import Served

HOSTILE = "<img src=/probe onerror=alert(1)><script>alert(2)</script>"
QUICK = {"delay": 0, "ignore_robots": True}


def article(title, body=""):
    words = "The harbour is kept in good order through every season of the year. " * 4
    return f"<title>{html.escape(title)}</title><main><h1>{html.escape(title)}</h1><p>{words}</p>{body}</main>"


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("main").get_by_role("link", name=name)


def rendered(page, *texts):
    """The HTML that each piece of Markdown becomes."""
    script = """async (texts) => {
        const { renderMarkdown } = await import("/static/markdown.js");
        return texts.map((text) => renderMarkdown(text).map((element) => element.outerHTML).join(""));
    }"""
    return page.evaluate(script, texts)


def test_signing_in_takes_the_right_token_only_and_hides_it(stranger, service, expected_errors):
    expected_errors.append("401")
    stranger.goto("/#token=wrong")
    expect(stranger.get_by_role("alert")).to_contain_text("does not take that token")
    stranger.get_by_label("Link or token").fill(f" {service.url}/#token={service.token} ")
    stranger.keyboard.press("Enter")
    expect(stranger.get_by_role("heading", name="Jobs", exact=True)).to_be_visible()

    stranger.goto("/#token=wrong-again")  # as a crawled page could link to
    stranger.wait_for_url(f"{service.url}/#/")
    stranger.reload()
    button(stranger, "Sign out").click()
    expect(stranger.get_by_role("heading", name="Sign in")).to_be_visible()


def test_each_cause_of_failure_has_its_own_retry_button(page, service, web):
    web.pages["/blank"] = Answer(b"", 204)
    assert service.crawl("causes", [web.url("/late"), web.url("/blank")])["failed"] == 2
    page.goto(f"{service.url}/#/")
    page.get_by_role("link", name="causes").first.click()
    link(page, "Failures").click()
    expect(page.locator(".cause-row")).to_have_count(2)
    web.pages["/late"] = web.pages["/blank"] = article("Mended")
    button(page, "Retry: HTTP error").click()
    service.until("causes", state="finished", ok=1, failed=1)
    expect(page.locator(".cause-row")).to_have_count(1)


def test_a_pasted_list_is_crawled_read_retried_downloaded_and_removed(page, web, tmp_path):
    web.pages["/tides"] = article("Tides", "<ul><li>High water</li><li>Low water</li></ul>")
    page.get_by_role("navigation", name="Main").get_by_role("link", name="New job").click()
    button(page, "Start the job").click()
    expect(page.get_by_role("alert")).to_contain_text("The list is empty")
    page.get_by_label("URLs", exact=True).fill(f"{web.url('/tides')}\n{web.url('/late', 1)}\n{web.url('/tides')}")
    expect(page.get_by_text("2 URLs, leaving out 1 repeat")).to_be_visible()
    page.get_by_role("radio", name="archive").check()
    page.get_by_label("Name", exact=True).fill("harbour")
    button(page, "Start the job").click()
    expect(page.get_by_role("progressbar")).to_have_attribute("aria-valuenow", "2")

    link(page, "Failures").click()
    link(page, "HTTP error").click()
    expect(page.locator(".record-row")).to_have_count(1)
    page.go_back()
    web.pages["/late"] = article("Late")
    button(page, "Retry 1 failed page").click()
    expect(page.get_by_text("2 ok")).to_be_visible()

    link(page, "Results").click()
    link(page, "Tides").click()
    expect(page.locator(".prose li")).to_have_text(["High water", "Low water"])
    link(page, "Source").click()
    page.reload()
    expect(page.locator(".source")).to_contain_text("- High water")
    link(page, "Screenshot").click()
    assert page.get_by_alt_text("screenshot").evaluate("image => image.decode().then(() => image.naturalWidth)") > 500

    link(page, "harbour").click()
    button(page, "Download").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="ZIP").click()
    download.value.save_as(tmp_path / "job.zip")
    with zipfile.ZipFile(tmp_path / "job.zip") as bundle:
        assert any(b"High water" in bundle.read(name) for name in bundle.namelist())

    button(page, "Remove").click()
    button(page, "Remove the job").click()
    expect(page.get_by_text("harbour is removed")).to_be_visible()
    expect(page.get_by_role("link", name="harbour")).to_have_count(0)


def test_a_dropped_file_is_read_as_a_list(page, web):
    page.goto("/#/new")
    drop = """(zone, text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "shops.csv"));
        zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }"""
    page.locator(".drop-zone").evaluate(drop, f"name,url\nA,{web.url('/a')}\nB,{web.url('/b')}\n")
    expect(page.get_by_text("2 URLs")).to_be_visible()
    expect(page.get_by_label("Name", exact=True)).to_have_attribute("placeholder", "shops")


def test_a_long_job_is_paged_and_filtered_and_keeps_the_focus_as_it_moves(page, service, web, expected_errors):
    expected_errors.append("404")
    release = threading.Event()
    web.pages["/item/*"] = lambda _: Answer(article("Item"), 200 if release.wait(120) else 500)
    service.post("/api/jobs", name="long", urls=[web.url(f"/item/{n}") for n in range(12_000)], timeout=120, **QUICK)
    wait_for(lambda: web.visits("/item/"))
    page.goto("/#/jobs/long")
    rows = page.locator(".record-row")
    expect(rows).to_have_count(50)
    link(page, "Next").click()
    expect(rows.first).to_contain_text("/item/50")
    link(page, "Previous").click()
    expect(rows.first).to_contain_text("/item/0")
    page.get_by_label("Filter by URL").fill("item/11999")
    expect(rows).to_have_count(1)
    rows.get_by_role("link").click()
    expect(page.get_by_text("No record yet")).to_be_visible()
    link(page, "long").click()
    expect(page.get_by_label("Filter by URL")).to_have_value("item/11999")
    page.get_by_label("Filter by URL").fill("")

    button(page, "Pause").press("Enter")
    expect(button(page, "Resume")).to_be_focused()
    rows.nth(1).get_by_role("link").focus()
    release.set()
    expect(rows.first).to_contain_text("OK")
    expect(rows.nth(1).get_by_role("link")).to_be_focused()


def test_a_change_shows_as_a_diff_and_a_chart_until_it_is_acknowledged(page, service, web):
    web.pages["/kettle"] = article("Kettle", '<p class="price">€89.00</p>')
    profile = 'fields.price = { css = ".price", type = "price" }'
    page.goto("/#/new")
    page.get_by_label("URLs", exact=True).fill(web.url("/kettle"))
    page.get_by_text("a profile of your own").click()
    page.get_by_label("Profile in TOML").fill(profile)
    page.get_by_label("Name", exact=True).fill("prices")
    page.get_by_label("Schedule").fill("0 7 1 1 *")
    button(page, "Start the job").click()
    expect(page.get_by_role("main").get_by_text("Scheduled")).to_be_visible()
    link(page, "Changes").click()
    expect(page.get_by_text("No changes yet")).to_be_visible()
    web.pages["/kettle"] = article("Kettle", '<p class="price">€69.00</p>')
    button(page, "Run now").click()
    expect(page.locator(".diff del")).to_have_text("89.00")
    expect(page.locator(".diff ins")).to_have_text("69.00")
    expect(page).to_have_title(re.compile(r"\(\d+\) prices · crawler"))

    button(page, "Acknowledge 1 change").click()
    expect(page.get_by_text("You are up to date")).to_be_visible()
    assert service.get("/api/jobs/prices")["badge"] == 0
    link(page, "All").click()
    link(page, "Kettle").click()
    dots = page.get_by_role("img", name="price over time: from 89.00 EUR to 69.00 EUR").locator("circle")
    expect(dots).to_have_count(2)
    before, after = (dot.bounding_box() for dot in dots.all())
    assert before["x"] < after["x"]
    assert before["y"] < after["y"]


def test_changes_are_paged_and_only_those_seen_are_acknowledged(page, service, web):
    urls = [web.url(f"/note/{number}") for number in range(27)]
    web.pages["/note/*"] = Answer("The harbour is open.", type="text/plain")
    service.crawl("notes", urls, **QUICK)
    web.pages["/note/*"] = Answer("The harbour is closed.", type="text/plain")
    service.post("/api/jobs/notes/run")
    service.until("notes", state="finished", badge=27)
    page.goto("/#/jobs/notes/changes")
    button(page, "Acknowledge 25 changes").click()
    cards = page.locator(".change")
    expect(cards).to_have_count(2)
    link(page, "All").click()
    expect(cards).to_have_count(25)
    expect(cards.first).to_have_attribute("data-key", "27")
    link(page, "Next").click()
    expect(cards).to_have_count(2)
    expect(cards.last).to_have_attribute("data-key", "1")


def test_a_note_outlives_a_restart_of_the_service_and_reaches_the_workflow(page, service, web, expected_errors):
    expected_errors.append("net::ERR_")
    profile = f'[[steps]]\nid = "asked"\ndo = "approval"\nask = "{HOSTILE}"'
    service.post("/api/jobs", name="asking", urls=[web.url("/")], profile_toml=profile, **QUICK)
    page.goto("/#/approvals")
    expect(page.locator(".approval h2")).to_have_text(HOSTILE)
    page.get_by_label("Note").fill("Two, please")
    service.stop()
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    service.start()
    expect(page.get_by_text("Reconnecting")).to_be_hidden()
    button(page, "Approve").click()
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    service.until("asking", state="finished")
    answer = service.get("/api/jobs/asking/record", url=web.url("/"))["steps"]["asked"]
    assert (answer["approved"], answer["note"]) == (True, "Two, please")


def test_crawled_text_stays_text_and_fits_a_phone(page, service, web):
    url = web.url("/odd?q='><b>&%=#/route")
    body = f'<p>{html.escape(HOSTILE)} {"w" * 400}</p><p><img src="/photo.png" alt="Boats" width=600 height=400></p>'
    web.pages["/odd"] = article(HOSTILE, body)
    service.crawl("hostile", [url], **QUICK)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/#/jobs/hostile")
    link(page, HOSTILE).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    expect(page.locator(".prose")).to_contain_text(HOSTILE)
    expect(link(page, "Picture: Boats")).to_have_attribute("rel", "noopener noreferrer")
    assert page.locator("main img, main script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_addresses_that_lead_nowhere_say_so(page):
    page.goto(f"/#/jobs/%E0%A4%A/page?{urlencode({'url': HOSTILE})}")
    expect(page.get_by_text("There is no job called")).to_be_visible()
    page.goto("/#/constructor")
    expect(page.get_by_text("Nothing is here")).to_be_visible()


def test_markdown_is_rendered_with_no_markup_or_link_that_could_act(page, service):
    outside = 'target="_blank" rel="noopener noreferrer"'
    cases = {
        "## A *b* **c** ~~d~~ `<e>`": "<h3>A <em>b</em> <strong>c</strong> <s>d</s> <code>&lt;e&gt;</code></h3>",
        r"***a*** 2 * 3 \*b\* c<sup>2</sup>": "<p><em><strong>a</strong></em> 2 * 3 *b* c<sup>2</sup></p>",
        "3. a\n   - b\n4. c": '<ol start="3"><li><p>a</p><ul><li><p>b</p></li></ul></li><li><p>c</p></li></ol>',
        "> a\n\n````js\n```\n````": "<blockquote><p>a</p></blockquote><pre><code>```</code></pre>",
        "[a](http://a.example/b_(c))": f'<p><a href="http://a.example/b_(c)" {outside}>a</a></p>',
        "[a](javascript:alert(1))": "<p><span>a</span></p>",
        "[a](data:text/html,x) [b](//a.example)": "<p><span>a</span> <span>b</span></p>",
        f"[a]({service.url}/#token=x)": "<p><span>a</span></p>",
        '<a href="x">a</a>': '<p>&lt;a href="x"&gt;a&lt;/a&gt;</p>',
    }
    assert dict(zip(cases, rendered(page, *cases), strict=True)) == cases
    assert "<tr><td>a|b</td><td>c<br>d</td></tr>" in rendered(page, "| x | y |\n| --- | --- |\n| a\\|b | c<br>d |")[0]


def test_markdown_that_nests_or_never_closes_keeps_its_text(page):
    texts = [unit * 20_000 + "end" for unit in ("> ", "- ", "[", "*a ", "](", "<sup>", "[a](<", "|")]
    assert all("end" in made for made in rendered(page, *texts))


def test_a_late_answer_does_not_undo_what_has_happened_since(page, service, web):
    web.pages["/quick"] = Answer("The harbour is open.", type="text/plain")
    service.crawl("quick", [web.url("/quick")], profile_toml="render = false", **QUICK)

    def answer_late(route):
        status = route.fetch().json()
        expect(page.locator(".figures")).to_contain_text("Cycle2")
        route.fulfill(json=status | {"state": "running"})  # as it is, unless the cycle has been quicker

    page.route("**/run", answer_late)
    page.goto("/#/jobs/quick")
    button(page, "Run again").click()
    expect(page.get_by_text("A new cycle has begun")).to_be_visible()
    page.evaluate("new Promise(requestAnimationFrame)")
    assert page.locator(".heading .pill").inner_text() == "Finished"


def test_a_service_on_a_cluster_shows_its_worker_join_work_and_leave(browser, broker, crawler, web):
    release = threading.Event()
    web.pages["/ferry"] = lambda _: release.wait(120) and article("Ferry")
    with Served(crawler, "--allow-private", "--cluster", broker.url) as served, browser.new_page() as page:
        served.post("/api/jobs", name="far", urls=[web.url("/ferry")], timeout=120, **QUICK)
        page.goto(f"{served.url}/#token={served.token}")
        card = page.get_by_role("region", name="Workers")
        expect(card).to_contain_text("Waiting for a worker")
        worker = crawler.spawn("worker", broker.url, "--tabs", "2")
        expect(card).to_contain_text(re.compile(rf"-{worker.pid}-\w+1 of 2 tabs busy"))
        assert "crawler_workers 1.0" in served.api.get("/metrics").text
        assert not served.process.children()
        release.set()
        served.until("far", state="finished", ok=1)
        assert served.post("/api/render", url=web.url("/ferry"))["title"] == "Ferry"
        worker.terminate()
        expect(card).to_contain_text("Waiting for a worker")
        assert worker.wait(60) == 0


def test_the_api_reference_shows_every_operation(page, service):
    page.get_by_role("link", name="API").click()
    operations = sum(map(len, service.get("/openapi.json")["paths"].values()))
    expect(page.locator("summary .pill")).to_have_count(operations)
    page.get_by_text("/api/render").click()
    expect(page.locator("details[open]")).to_contain_text("profile_toml")
