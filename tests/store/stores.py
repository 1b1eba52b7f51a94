"""Filling stores for tests."""

from pathlib import Path

from crawler.model.failure import Cause, Failure
from crawler.model.job import Settings
from crawler.model.page import Content
from crawler.model.record import Record
from crawler.model.visit import Result
from crawler.store import queue
from crawler.store.chunk import Chunk, Settled, commit
from crawler.store.cycles import import_list

ROOT = Path(__file__).parents[2]
FAILURES = {"ok": None, "failed": Failure(Cause.HTTP, "HTTP 404"), "skipped": Failure(Cause.ROBOTS, "disallowed")}


def urls(count):
    return [f"https://h{number % 3}.test/{number}" for number in range(count)]


def add(store, listed, name="job"):
    return import_list(store, name=name, source=name, urls=listed, settings=Settings(out="out"), now=1.0)


def to_do(store, job, most=1000):
    items = {}
    while len(items) < most and (item := queue.first_item(store, job, from_lane=0, skip=items)):
        items[item] = None
    return list(items)


def settled(item, outcome="ok", text="text", attachments=None):
    failure = FAILURES[outcome]
    result = (
        Result(failure=failure) if failure else Result(content=Content(markdown=text), attachments=attachments or {})
    )
    return Settled(item, Record.of(item.url, result, cycle=item.cycle, now=2.0))


def finish(store, job, **record):
    while items := to_do(store, job, 8):
        commit(store, Chunk(settled=[settled(item, **record) for item in items]), 3.0)
