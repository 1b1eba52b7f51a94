"""Finding, reading and acknowledging changes, and a page's history."""

from typing import Any
from urllib.parse import urlencode

from scripts.growth.trial import API, JOB, PLAIN, START, VIEW, Trial, every_item


def many_changes(trial: Trial) -> None:
    trial.command.write_list(trial.site.urls())
    trial.command.output(*START)
    trial.site.edition = 1
    trial.cli("A cycle in which every page changes", *START)
    trial.check_status(badge=trial.size)

    def check(changes: list[dict[str, Any]]) -> None:
        edited = [change["url"] for change in changes if "{+edition1+}" in change["summary"]]
        trial.check(sorted(edited), sorted(trial.site.urls()))

    trial.check(trial.cli("Read every change", "changes").count("{+edition1+}"), trial.size)
    check(trial.cli_json("Read every change, as JSON", "changes"))
    check(trial.python("Read every change", f"[change.to_dict() for change in crawler.changes({JOB!r})]"))
    with trial.undone(), trial.open_service() as service:
        with trial.http("Read every change"):
            changes = every_item(service, f"{API}/changes")
        check(changes)
        with trial.http("Acknowledge"):
            service.post(f"{API}/ack")
        trial.check_status(badge=0)
    with trial.undone(), trial.open_service() as service, trial.open_dashboard(service) as board:
        with trial.dashboard("First page of changes"):
            board.open(f"{VIEW}/changes", ".diff ins", "edition1")
        trial.check(board.count(".change"), min(25, trial.size))
        with trial.dashboard("Acknowledge"):
            board.page.get_by_role("button", name="Acknowledge").first.click()
            board.see("main", "You are up to date")
        trial.check_status(badge=0)
    trial.cli("Acknowledge", "ack")
    trial.check_status(badge=0)


def long_diff(trial: Trial) -> None:
    """Each measure is a whole cycle of the one page."""
    site = trial.site
    trial.command.write_list([site.long_url])
    trial.command.output(*START)
    site.edition = 1

    def check(changes: list[dict[str, Any]]) -> None:
        (change,) = changes
        shown = [text for hunk in change["diff"] for sign, text in hunk["pieces"] if sign == "+"]
        trial.check(set(shown), {"edition1"})
        places = 1 if site.edited.step == 1 else len(site.edited)  # neighbours make one place
        trial.check(len(change["diff"]) + change["left_out"], places)

    for feature, step in {"Diff, every tenth paragraph edited": 10, "Diff, every paragraph edited": 1}.items():
        site.edited = range(0, trial.size, step)
        with trial.undone():
            trial.cli(feature, *START)
            check(trial.command.json("changes"))
        with trial.undone():
            trial.python(feature, "crawler.crawl('urls.txt').run().badge")
            check(trial.command.json("changes"))
        with trial.undone(), trial.open_service() as service:
            with trial.http(feature):
                service.post(f"{API}/run")
                service.until(JOB, state="finished", cycle=2)
            check(service.get(f"{API}/changes")["items"])
        with trial.undone(), trial.open_service() as service, trial.open_dashboard(service) as board:
            board.open(f"{VIEW}/changes", "main", "No changes yet")
            with trial.dashboard(feature):
                board.press("Run again")
                board.see(".diff ins", "edition1")
            check(service.get(f"{API}/changes")["items"])


def history(trial: Trial) -> None:
    site, url = trial.site, trial.site.url(trial.size - 1)
    kept = list(range(1, trial.size + 1))[-500:]
    with trial.open_service() as service:
        with trial.http("Run a cycle for each version"):
            service.crawl(JOB, [url], profile_toml=PLAIN)
            for site.edition in range(1, trial.size):
                service.post(f"{API}/run")
                service.until(JOB, state="finished", cycle=site.edition + 1)
        trial.check_status(badge=trial.size - 1)
        with trial.http("History"):
            versions = service.get(f"{API}/history", url=url)
        trial.check([version["cycle"] for version in versions], kept)
        with trial.open_dashboard(service) as board:
            with trial.dashboard("History"):
                board.open(f"{VIEW}/page?{urlencode({'url': url, 'show': 'history'})}", "ins", f"edition{site.edition}")
            trial.check(board.count("tbody tr"), min(200, trial.size))
    trial.check([version["cycle"] for version in trial.cli_json("History", "history", url)], kept)
