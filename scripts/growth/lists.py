"""Importing each list format. `start` and `crawl` are timed to their first page, and the service reads with no job."""

import shutil

from scripts.growth.formats import FORMATS
from scripts.growth.trial import API, JOB, PLAIN, Trial


def imports(trial: Trial) -> None:
    urls = trial.site.urls()
    for name, (file, write) in FORMATS.items():
        (trial.folder / file).write_bytes(write(urls))
        _start(trial, f"Import {name}", file)

    with trial.open_service() as service:
        for name, (file, _) in FORMATS.items():
            data = (trial.folder / file).read_bytes()
            with trial.http(f"Import {name}"):
                reply = service.api.post("/api/lists", params={"filename": file}, content=data).raise_for_status()
            trial.check(reply.json()["urls"], urls)
        with trial.http("Make a job"):
            made = service.post("/api/jobs", name=JOB, urls=urls, profile_toml=PLAIN)
        trial.check(made["total"], trial.size)
        service.api.delete(API).raise_for_status()

        with trial.open_dashboard(service) as board:
            for name, (file, _) in FORMATS.items():
                board.open("/#/", "h1", "Jobs")
                board.open("/#/new", ".drop-zone")
                carried = board.pick_up(trial.folder / file)
                with trial.dashboard(f"Import {name}"):
                    board.drop(carried)
                    board.see("[role=status] b", "URLs")
                trial.check(board.page.inner_text("[role=status] b"), f"{trial.size:,} URLs")
            with trial.dashboard("Make a job"):
                board.press("Start the job")
                board.see(".record-row")
            trial.check_status(total=trial.size)


def _start(trial: Trial, feature: str, file: str) -> None:
    web = trial.site.web
    web.log.clear()
    trial.cli_until(feature, lambda: web.visits("/page/"), "start", file, "--job", JOB, "--profile", "plain.toml")
    _check_and_clear(trial)
    crawl = f"crawler.crawl({file!r}, job={JOB!r}, profile='plain.toml', delay=0)"  # records come a chunk at a time
    first = trial.python(feature, f"next(iter({crawl})).url")
    trial.check(first, trial.site.url(0))
    _check_and_clear(trial)


def _check_and_clear(trial: Trial) -> None:
    trial.check_status(total=trial.size)
    shutil.rmtree(trial.folder / ".crawler")
