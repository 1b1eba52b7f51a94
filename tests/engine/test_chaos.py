"""Every kind of trouble at once, from a seed."""

import random
from collections import Counter

import pytest

from crawler.model.failure import Cause, Failure
from tests.engine.harness import CRASH, ERROR_404, ERROR_500, REFUSED, SILENT, gaps

TROUBLES = [CRASH, ERROR_404, ERROR_500, REFUSED, SILENT, Failure(Cause.RATE_LIMITED, "HTTP 429", "7")]


@pytest.mark.parametrize("seed", range(25))
def test_jobs_finish_with_one_result_for_each_item_and_keep_their_pace(world, seed):
    chance = random.Random(seed)
    hosts, delay, rate = chance.choice([1, 3, 12]), chance.choice([0, 0.25, 3]), chance.choice([0.1, 0.5, 0.9])
    for name in ("job", "other"):
        urls = [f"{chance.choice(['http', 'https'])}://h{chance.randrange(hosts)}.test/{name}{n}" for n in range(20)]
        world.add(urls, name, delay=delay, tabs=chance.randint(1, 4), ignore_robots=chance.random() < 0.5)
    world.web.trouble = lambda url: chance.choice(TROUBLES) if chance.random() < rate else None
    world.web.seconds = lambda url: chance.choice([0, 0.1, 0.1, 3])
    world.run(stop_after=chance.uniform(0, 5))
    kill_at = world.time + chance.uniform(0, 5)
    world.run_until_killed(lambda: world.time > kill_at)
    world.run()
    assert world.job().settled == world.job("other").settled == 20
    assert set(Counter(each.url for each in world.published if each.at > kill_at + 0.1).values()) <= {1}
    assert all(gap >= delay for host in range(hosts) for gap in gaps(world.web.times(f"/h{host}.")))
