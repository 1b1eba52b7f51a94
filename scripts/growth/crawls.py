"""Fetching: a list over plain HTTP, a site by its links, and one large page.

The dashboard's form sets no delay, so a crawl from it would time only the default pace.
"""

import shutil
from urllib.parse import urlencode

from scripts.growth.site import marks
from scripts.growth.trial import JOB, PLAIN, START, VIEW, Trial


def plain(trial: Trial) -> None:
    _crawl(trial, "Crawl, `render = false`", trial.site.urls(), depth=0)


def links(trial: Trial) -> None:
    _crawl(trial, "Follow links, `render = false`", [trial.site.url(0)], depth=10)


def _crawl(trial: Trial, feature: str, urls: list[str], *, depth: int) -> None:
    def check_and_clear() -> None:
        trial.check(marks(trial.command.output("export", JOB)), list(range(trial.size)))
        shutil.rmtree(trial.folder / ".crawler")
        shutil.rmtree(trial.folder / "out")

    trial.command.write_list(urls)
    trial.cli(feature, *START, "--depth", str(depth))
    check_and_clear()
    trial.python(feature, f"crawler.crawl('urls.txt', profile='plain.toml', delay=0, depth={depth}).run().ok")
    check_and_clear()
    with trial.open_service() as service, trial.http(feature):
        service.crawl(JOB, urls, profile_toml=PLAIN, depth=depth)
    check_and_clear()


def large_page(trial: Trial) -> None:
    url, whole = trial.site.long_url, list(range(trial.size))
    profiles = {"One large page": 'extends = "article"\n', "One large page, `render = false`": PLAIN}
    for feature, profile in profiles.items():
        (trial.folder / "page.toml").write_text(profile)
        trial.check(marks(trial.cli(feature, "get", url, "--profile", "page.toml")), whole)
        trial.check(marks(trial.python(feature, f"crawler.get({url!r}, profile='page.toml').markdown")), whole)
    with trial.open_service() as service:
        for feature, profile in profiles.items():
            service.post("/api/render", url=trial.site.url(0), profile_toml=profile)  # its processes start on demand
            with trial.http(feature):
                record = service.post("/api/render", url=url, profile_toml=profile)
            trial.check(marks(record["markdown"]), whole)
        service.crawl(JOB, [url], profile_toml=PLAIN)
        with trial.open_dashboard(service) as board:
            with trial.dashboard("Show a large page"):
                board.open(f"{VIEW}/page?{urlencode({'url': url})}", ".prose")
            shown = marks(board.page.inner_text(".prose"))
            is_cut = board.count(".notice:has-text('These are the first')")
            trial.check(shown, whole[: max(1, len(shown))] if is_cut else whole)
