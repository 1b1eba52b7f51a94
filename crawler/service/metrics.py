"""The routes for monitors: /healthz, and /metrics for Prometheus."""

from collections.abc import Iterator
from typing import Any, get_args

from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Metric, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from crawler.operations.board import Board
from crawler.operations.status import State
from crawler.service.answers import Json
from crawler.service.asking import TheBoard

router = APIRouter(tags=["Live"])

_COUNTS = ("ok", "failed", "skipped", "pending", "waiting")
_GAUGES = {
    "cycle": ("cycle", "The number of the present cycle."),
    "badge": ("unacknowledged_changes", "Changes that nobody has acknowledged."),
    "rate": ("pages_per_second", "Items settled a second, over the last minute."),
    "undelivered": ("undelivered_notifications", "Notifications that are still to be delivered."),
}


@router.get("/healthz", openapi_extra={"security": []})
async def health() -> Response:
    """Needs no token. The supervisor shares this event loop, and its end is the service's."""
    return Json({"status": "ok"})


@router.get("/metrics", response_class=Response)
async def metrics(board: TheBoard) -> Response:
    """Prometheus's text format."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Standing(board, board.pool()))
    return Response(await board.service.read(lambda _: generate_latest(registry)), media_type=CONTENT_TYPE_LATEST)


class _Standing(Collector):
    def __init__(self, board: Board, pool: dict[str, Any]) -> None:
        self._board = board
        self._pool = pool

    def collect(self) -> Iterator[Metric]:
        jobs = self._board.service.jobs()
        statuses = [self._board.status(job) for job in jobs]
        yield GaugeMetricFamily("crawler_tabs", "Tabs in the pool.", self._pool["tabs"])
        yield GaugeMetricFamily(
            "crawler_tabs_loading", "Tabs that are loading a job's page.", len(self._pool["loading"])
        )
        if (workers := self._pool["workers"]) is not None:
            yield GaugeMetricFamily("crawler_workers", "Live workers of the cluster.", len(workers))
        states = GaugeMetricFamily("crawler_jobs", "Jobs by state.", labels=["state"])
        for state in get_args(State):
            states.add_metric([state], sum(status["state"] == state for status in statuses))
        yield states
        # Not `job`, which is Prometheus's own label for what it scrapes.
        items = GaugeMetricFamily("crawler_job_items", "Items of the present cycle.", labels=["name", "outcome"])
        for status in statuses:
            for count in _COUNTS:
                items.add_metric([status["job"], count], status[count])
        yield items
        for key, (name, meaning) in _GAUGES.items():
            gauge = GaugeMetricFamily(f"crawler_job_{name}", meaning, labels=["name"])
            for status in statuses:
                gauge.add_metric([status["job"]], status[key])
            yield gauge
        ended = GaugeMetricFamily(
            "crawler_job_last_cycle_timestamp_seconds", "When a cycle last ended.", labels=["name"]
        )
        for job in jobs:
            if job.last_cycle_at:
                ended.add_metric([job.name], job.last_cycle_at)
        yield ended
