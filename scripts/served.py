"""Running `crawler serve` and calling it, for the tests, the stress test and the benchmark."""

import re
from typing import Any, Self

import httpx2

from scripts.command import Command, wait_for

TOKEN = "token-for-tests"


class Served:
    """The service in `command`'s folder. `api` bears the token, and follows the service from one start to the next."""

    def __init__(self, command: Command, *options: str) -> None:
        self.command = command
        self.options = options
        self.token = command.environment["CRAWLER_TOKEN"] = TOKEN
        self.port = 0
        self.api = httpx2.Client(headers={"authorization": f"Bearer {TOKEN}"}, timeout=120, trust_env=False)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.api.close()
        if self.process.poll() is None:
            self.stop()

    def start(self) -> None:
        """On the port that it had before, if it has run."""
        (self.command.folder / "log").touch()
        before = len(self.command.log)
        self.process = self.command.spawn("serve", "--port", str(self.port), *self.options)

        def port() -> int:
            if self.process.poll() is not None:
                raise RuntimeError(f"crawler serve exited: {self.command.log[before:]}")
            found = re.search(r"Serving.*?:(\d+)/", self.command.log[before:])
            return int(found[1]) if found else 0

        self.port = wait_for(port)
        self.url = f"http://127.0.0.1:{self.port}"
        self.api.base_url = httpx2.URL(self.url)

    def stop(self) -> int:
        self.process.terminate()
        self.process.wait(60)
        status: int = self.process.returncode
        return status

    def get(self, path: str, **query: Any) -> Any:
        return self.api.get(path, params=query or None).raise_for_status().json()

    def post(self, path: str, **body: Any) -> Any:
        return self.api.post(path, json=body).raise_for_status().json()

    def until(self, job: str, **wanted: Any) -> dict[str, Any]:
        """The job's status, once it holds `wanted`."""
        found: dict[str, Any] = wait_for(
            lambda: status if wanted.items() <= (status := self.get(f"/api/jobs/{job}")).items() else {}
        )
        return found

    def crawl(self, job: str, urls: list[str], **options: Any) -> dict[str, Any]:
        self.post("/api/jobs", name=job, urls=urls, **({"delay": 0} | options))
        return self.until(job, state="finished")
