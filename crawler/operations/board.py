"""How a lasting supervisor's jobs and tabs stand at this moment."""

import time
from typing import Any

import msgspec
import trio

from crawler.engine.supervisor import Supervisor
from crawler.model.job import Job
from crawler.model.pace import Pace
from crawler.model.url import without_password
from crawler.operations.service import Service
from crawler.operations.status import status_of

_SAMPLE_SECONDS = 0.5
_HOSTS_SHOWN = 100


class Board:
    def __init__(self, service: Service, supervisor: Supervisor) -> None:
        self.service = service
        self.supervisor = supervisor
        self._paces: dict[int, Pace] = {}
        self._rates: dict[int, float] = {}  # for threads to read, while the paces change

    @property
    def is_busy(self) -> bool:
        return bool(self.supervisor.visits) or any(
            job.pending and not job.paused for job in self.supervisor.jobs.values()
        )

    async def run(self) -> None:
        while True:
            jobs = [job for job in self.supervisor.frontier.jobs.values() if job.pending]
            self._paces = {job.id: self._paces.get(job.id) or Pace() for job in jobs}
            for job in jobs:
                self._paces[job.id].note(job, trio.current_time())
            self._rates = {job_id: pace.rate for job_id, pace in self._paces.items()}
            await (trio.sleep(_SAMPLE_SECONDS) if jobs else self.service.moved())

    def status(self, job: Job) -> dict[str, Any]:
        status = status_of(self.service.store, job)
        if status["state"] == "interrupted":  # it has only just been written, and is about to be taken on
            status["state"] = "running"
        rate = self._rates.get(job.id, 0.0) if status["state"] == "running" else 0.0
        return status | {"rate": round(rate, 2), "seconds_left": round(job.pending / rate) if rate else None}

    def pool(self) -> dict[str, Any]:
        supervisor, now = self.supervisor, time.time()
        loading = [
            {"job": job.name, "url": without_password(item.url), "seconds": round(now - stages.began_at, 1)}
            for item, stages in supervisor.visits.items()
            if item in supervisor.frontier.loading
            and (job := supervisor.jobs.get(item.job))
            and not job.settings.hidden
        ]
        held = [
            {
                "host": host.name,
                "why": host.outage.failure.message
                if host.outage
                else f"it asks for {host.state.hold_until - now:.0f} s more",
            }
            for host in supervisor.frontier.held_hosts(now)[:_HOSTS_SHOWN]
        ]
        return {
            "tabs": supervisor.tabs,
            "loading": loading,
            "held": held,
            "workers": msgspec.to_builtins(supervisor.workers),
        }
