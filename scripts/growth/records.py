"""Reading, exporting, retrying and removing a finished job, of which every tenth page has failed."""

import io
import shutil
import zipfile

from scripts.growth.site import marks
from scripts.growth.trial import API, JOB, START, VIEW, Trial, every_item
from scripts.served import Served

_STREAMED = ("jsonl", "csv", "md", "zip")
_BUTTONS = {"jsonl": "JSONL", "csv": "CSV", "zip": "ZIP"}


def stored_job(trial: Trial) -> None:
    trial.site.missing = range(5, trial.size, 10)
    trial.command.write_list(trial.site.urls())
    trial.cli("Crawl, `render = false`, a tenth failing", *START, status=3)
    trial.check_status(ok=len(_good(trial)), failed=len(trial.site.missing))
    _commands(trial)
    _exports(trial)
    with trial.open_service() as service:
        _requests(trial, service)
        _views(trial, service)
    _retry(trial)
    _remove(trial)


def _good(trial: Trial) -> list[int]:
    return [number for number in range(trial.size) if number not in trial.site.missing]


def _check_export(trial: Trial, form: str, data: bytes) -> None:
    if form == "zip":
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            data = b"".join(archive.read(name) for name in archive.namelist() if name.endswith(".md"))
    trial.check(marks(data.decode()), _good(trial))


def _commands(trial: Trial) -> None:
    good = _good(trial)
    trial.check(trial.cli_json("Status", "status", JOB)["ok"], len(good))
    trial.check(trial.python("Status", f"crawler.status({JOB!r}).ok"), len(good))
    trial.check(marks(trial.cli("Show a record", "show", trial.site.url(good[-1]))), good[-1:])
    urls = trial.python("Read every record", f"[record.url for record in crawler.records({JOB!r})]")
    trial.check(urls, trial.site.urls())
    sound = f"{JOB}: sound, with {trial.size:,} items\n"
    trial.check(trial.cli("Verify", "verify"), sound)
    trial.cli("Back up", "backup", "copy")
    trial.check(trial.command.output("verify", "--store", "copy"), sound)


def _exports(trial: Trial) -> None:
    target = trial.folder / "exported"
    for form in _STREAMED:
        trial.cli(f"Export {form}", "export", "--format", form, "-o", target.name)
        _check_export(trial, form, target.read_bytes())
        target.unlink()
    for feature, options in {"Export folder": [], "Export folder, relative links": ["--relative-links"]}.items():
        trial.cli(feature, "export", "--format", "folder", "-o", target.name, *options)
        text = "".join(file.read_text("utf-8") for file in target.rglob("*.md"))
        trial.check(sorted(marks(text)), _good(trial))
        trial.check(f"]({trial.site.url(0)})" not in text, bool(options))
        shutil.rmtree(target)


def _requests(trial: Trial, service: Served) -> None:
    site, last = trial.site, _good(trial)[-1]
    with trial.http("Status"):
        status = service.get(API)
    trial.check(status["ok"], len(_good(trial)))
    with trial.http("Show a record"):
        record = service.get(f"{API}/record", url=site.url(last))
    trial.check(marks(record["markdown"]), [last])
    with trial.http("Failures by cause"):
        failures = service.get(f"{API}/failures")
    trial.check([cause["count"] for cause in failures], [len(site.missing)])
    with trial.http("First page of records"):
        items = service.get(f"{API}/records", limit=10)["items"]
    trial.check([item["url"] for item in items], site.urls()[:10])
    queries: dict[str, tuple[dict[str, object], list[str]]] = {
        "Read every record": ({"full": True}, site.urls()),
        "Filter by outcome": ({"outcome": "failed"}, [site.url(number) for number in site.missing]),
        "Filter by URL": ({"q": f"/page/{last}"}, [site.url(last)]),
    }
    for feature, (query, urls) in queries.items():
        with trial.http(feature):
            items = every_item(service, f"{API}/records", **query)
        trial.check([item["url"] for item in items], urls)
    for form in _STREAMED:
        with trial.http(f"Export {form}"):
            data = service.api.get(f"{API}/export", params={"format": form}).raise_for_status().content
        _check_export(trial, form, data)


def _views(trial: Trial, service: Served) -> None:
    good, failed = _good(trial), len(trial.site.missing)
    with trial.open_dashboard(service) as board:
        with trial.dashboard("Status"):
            board.page.reload()
            board.see("main", f"{len(good):,} ok")
        with trial.dashboard("First page of records"):
            board.open(VIEW, ".record-row")
        trial.check(board.count(".record-row"), min(50, trial.size))
        with trial.dashboard("Failures by cause"):
            board.open(f"{VIEW}/failures", "main button", f"Retry {failed:,} failed")
        with trial.dashboard("Filter by outcome"):
            board.open(f"{VIEW}?outcome=failed", ".record-row")
        trial.check(board.count(".record-row"), min(50, failed))
        with trial.dashboard("Filter by URL"):
            board.open(f"{VIEW}?q=/page/{good[-1]}", ".record-row", f"Page {good[-1]}")
        trial.check(board.count(".record-row"), 1)
        for form, label in _BUTTONS.items():
            with trial.dashboard(f"Export {form}"):
                file = board.download(label)
            _check_export(trial, form, file.read_bytes())
        with trial.dashboard("Show a record"):
            board.page.click(".record-row a")
            board.see(".prose", f"mark{good[-1]}x")


def _retry(trial: Trial) -> None:
    failed, trial.site.missing = len(trial.site.missing), range(0)
    with trial.undone(), trial.open_service() as service:
        with trial.http("Retry"):
            service.post(f"{API}/retry")
            service.until(JOB, state="finished", failed=0)
        trial.check_status(ok=trial.size)
    with trial.undone(), trial.open_service() as service, trial.open_dashboard(service) as board:
        board.open(f"{VIEW}/failures", "main button", f"Retry {failed:,} failed")
        with trial.dashboard("Retry"):
            board.page.get_by_role("button", name=f"Retry {failed:,} failed").click()
            board.see("main", f"{trial.size:,} ok")
    trial.cli("Retry", "retry")
    trial.check_status(ok=trial.size)


def _remove(trial: Trial) -> None:
    with trial.undone(), trial.open_service() as service:
        with trial.http("Remove"):
            service.api.delete(API).raise_for_status()
        trial.check(service.api.get(API).status_code, 404)
    with trial.undone(), trial.open_service() as service, trial.open_dashboard(service) as board:
        board.open(VIEW, ".record-row")
        with trial.dashboard("Remove"):
            board.press("Remove")
            board.press("Remove the job")
            board.see("body", f"{JOB} is removed")
        trial.check(service.api.get(API).status_code, 404)
    for feature, options, left in (("Remove", [], trial.size), ("Remove, with files", ["--files"], 0)):
        with trial.undone():
            trial.cli(feature, "remove", JOB, *options)
            trial.check(trial.command.json("status"), [])
            trial.check(len(list(trial.folder.glob("out/**/*.md"))), left)
