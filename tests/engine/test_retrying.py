"""Trying failed pages again, by cause."""

import pytest

from crawler.model.failure import Cause, Failure
from crawler.model.scope import Following
from crawler.store.cycles import retry_failed
from tests.engine.harness import ERROR_404, pages


@pytest.mark.parametrize("depth", [0, 1])
def test_a_retry_by_cause_leaves_the_other_failures_as_they_are(world, depth):
    urls = pages("a.test", 4)
    world.add(urls, following=Following(depth=depth))
    world.web.trouble = {urls[0]: ERROR_404, urls[1]: Failure(Cause.BOT_WALL, "a wall"), urls[2]: ERROR_404}.get
    world.run()
    finished = world.job()
    assert retry_failed(world.store, finished, world.now(), Cause.TIMEOUT) == 0
    assert world.job() == finished
    assert retry_failed(world.store, finished, world.now(), Cause.HTTP) == 2
    world.web.trouble = lambda url: None
    world.run()
    assert sorted(hit.url for hit in world.web.visits[4:]) == [urls[0], urls[2]]
    assert world.not_ok() == {urls[1]: Cause.BOT_WALL}
