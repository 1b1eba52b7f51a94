"""A job whose every item waits for an approval."""

from scripts.growth.trial import API, JOB, VIEW, Trial, every_item

_ASKING = '[[steps]]\nid = "asked"\ndo = "approval"\nask = "Go on with {{ url }}?"\n'


def approvals(trial: Trial) -> None:
    urls = trial.site.urls()
    with trial.open_service() as service:
        with trial.http("Reach the approvals"):
            service.post("/api/jobs", name=JOB, urls=urls, profile_toml=_ASKING, delay=0)
            service.until(JOB, waiting=trial.size)
        with trial.http("List every wait"):
            waits = every_item(service, "/api/waits", job=JOB)
        trial.check(sorted(wait["url"] for wait in waits), sorted(urls))
    trial.check(trial.cli("List every wait", "waits").count("Go on with"), trial.size)
    trial.check(sorted(wait["url"] for wait in trial.cli_json("List every wait, as JSON", "waits")), sorted(urls))

    with trial.undone(), trial.open_service() as service:
        with trial.http("Approve a job, and finish it"):
            service.post(f"{API}/approve")
            service.until(JOB, state="finished")
        _check_approved(trial)
    with trial.undone(), trial.open_service() as service, trial.open_dashboard(service) as board:
        with trial.dashboard("First page of waits"):
            board.open(f"{VIEW}/waits", ".approval")
        trial.check(board.count(".approval"), min(25, trial.size))
        with trial.dashboard("Approve a job, and finish it"):
            board.press("Approve all")
            board.see("dialog[open]")
            board.press("Approve all")
            board.see("main", f"{trial.size:,} ok")
        _check_approved(trial)
    trial.cli("Approve a job", "approve", "--job", JOB)
    trial.check_status(waiting=0, pending=trial.size)
    trial.cli("Finish an approved job", "resume")
    _check_approved(trial)


def _check_approved(trial: Trial) -> None:
    trial.check(sum(record["steps"]["asked"]["approved"] for record in trial.command.records()), trial.size)
