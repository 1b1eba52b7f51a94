"""The command line on a store that a service is running on."""


def test_start_hands_the_job_over_and_follows_it(serve, web, crawler):
    service = serve()
    web.pages["/page"] = "<p>The service has fetched this page for the command line.</p>"
    crawler.write_list([web.url("/page"), web.url("/late")])
    done = crawler.run("start", "urls.txt", "--delay", "0")
    assert (done.returncode, "The service on this store has taken the work" in done.stderr) == (3, True)
    assert len(list((crawler.folder / "out/urls").rglob("*.md"))) == 1
    web.pages["/late"] = web.pages["/page"]
    assert crawler.run("retry").returncode == 0
    assert service.get("/api/jobs/urls")["ok"] == 2
    crawler.output("remove", "urls")
    assert service.get("/api/jobs") == []


def test_a_folder_that_cannot_be_written_pauses_its_job_and_no_other(serve, web, crawler):
    service = serve("--allow-private")
    (crawler.folder / "out").mkdir()

    def page(visit):
        (crawler.folder / "out/blocked").touch()  # a file where the folder belongs
        return "<p>This page has a sentence on it.</p>"

    web.pages["/page/*"] = page
    urls = [web.url(f"/page/{n}") for n in range(200)]
    service.post("/api/jobs", name="blocked", urls=urls, delay=0.05, profile_toml="render = false")
    service.until("blocked", state="paused")
    assert service.crawl("free", urls[:2], profile_toml="render = false")["ok"] == 2
