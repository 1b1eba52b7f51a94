"""One watched page in the engine's world, told cycle by cycle."""

import pytest

from crawler.model.failure import Cause, Failure
from crawler.model.page import Content
from crawler.model.visit import Result
from crawler.operations.changes import changes_of
from crawler.store import history, outbox
from tests.engine.conftest import no_threads, world  # noqa: F401

URL = "https://shop.test/item"


def result_of(said):
    """Text, fields, an HTTP status or a whole result."""
    if isinstance(said, int):
        return Result(status=said, failure=Failure(Cause.HTTP, f"HTTP {said}"))
    if isinstance(said, Result):
        return said
    return Result(status=200, content=Content(markdown=said) if isinstance(said, str) else Content(fields=said))


class Watch:
    url = URL

    def __init__(self, world):  # noqa: F811
        self.world = world
        self.notices = []
        self.settings = {}
        self.begun = False

    def use(self, text):
        self.settings["profile"] = self.world.profile(text)

    def cycle(self, *looks):
        """The page says each of `looks` in turn, and then the last. Returns the changes that the cycle raised."""
        queue, seen = list(looks), len(self.changes()) if self.begun else 0
        self.world.web.result = lambda _: result_of(queue.pop(0) if len(queue) > 1 else queue[0])
        self.world.add([URL], **self.settings)
        self.world.run()
        self.begun = True
        with self.world.store.read() as txn:
            assert list(history.faults(txn, self.world.job())) == []
        return self.changes()[seen:]

    def story(self, *cycles):
        """The kinds of change that each cycle raised, as one word each."""
        return [" ".join(change["kind"] for change in self.cycle(said)) for said in cycles]

    def changes(self):
        return list(changes_of(self.world.store, [self.world.job()], everything=True))


@pytest.fixture
def watch(world, monkeypatch):  # noqa: F811
    watch = Watch(world)
    monkeypatch.setattr(outbox, "post", lambda txn, job, notice, now: watch.notices.append(notice))
    return watch
