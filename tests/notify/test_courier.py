"""When notifications are sent, on the virtual clock."""

import random
from collections import Counter

import pytest
import trio

from crawler.model.notice import Undelivered
from crawler.operations.status import status_of
from crawler.store import outbox
from tests.engine.conftest import no_threads  # noqa: F401
from tests.engine.harness import gaps, pages

pytestmark = pytest.mark.filterwarnings("ignore:'imghdr':DeprecationWarning")  # apprise imports it

HOOK = '{ webhook = "https://hook.test/" }'
OTHER = '{ webhook = "https://other.test/" }'
MAIL = '{ apprise = "json://mail.test" }'
VISIT = '{ do = "visit" }'
SAY = '{ do = "notify", say = "saw {{ url }}" }'
DOWN = Undelivered("HTTP 503")


class Receivers:
    def __init__(self, world):
        self.tries = []
        self.delivered = []
        self.trouble = lambda target, message: None
        self.seconds = lambda target: 0.01
        world.hooks["send"] = self

    async def __call__(self, job, target, message):
        self.tries.append((trio.current_time(), message))
        await trio.sleep(self.seconds(target))
        if not (failure := self.trouble(target, message)):
            self.delivered.append((trio.current_time(), message))
        return failure


@pytest.fixture
def receivers(world):
    return Receivers(world)


def add(world, count, targets, steps, **settings):
    profile = world.profile(f"notify = [{', '.join(targets)}]\nsteps = [{', '.join(steps)}]")
    world.add(pages("a.test", count), profile=profile, **settings)


def status(world, name):
    return status_of(world.store, world.job())[name]


@pytest.mark.parametrize("seed", range(4))
def test_each_notify_step_gives_one_id_through_kills(world, receivers, seed):
    chance = random.Random(seed)
    receivers.trouble = lambda target, message: DOWN if chance.random() < 0.1 else None
    first, last = (f'{{ do = "notify", say = "{word} {{{{ value }}}}" }}' for word in ("first", "last"))
    each = f'{{ do = "each", in = [1, 2], steps = [{first}, {{ do = "sleep", for = "1s" }}, {last}] }}'
    add(world, 6, [HOOK], [SAY, VISIT, each, '{ do = "notify", say = "end" }'])
    while world.run_until_killed(lambda at=world.time + chance.uniform(0.1, 1.5): world.time > at):  # noqa: B008
        pass
    receivers.trouble = lambda target, message: None
    world.run()
    by_id = {message.id: message.notices[0] for _, message in receivers.delivered}
    assert Counter((notice.url, notice.summary) for notice in by_id.values()) == Counter(
        (url, said)
        for url in pages("a.test", 6)
        for said in (f"saw {url}", "first 1", "first 2", "last 1", "last 2", "end")
    )


def test_retries_back_off_and_heed_retry_after_across_a_restart(world, receivers):
    failures = iter([DOWN, DOWN, DOWN, Undelivered("HTTP 429", "100")])
    receivers.trouble = lambda target, message: next(failures, None)
    add(world, 1, [HOOK], [SAY, '{ do = "sleep", for = "200s" }'])
    world.run_until_killed(lambda: world.time > 30)
    world.run()
    assert gaps(at for at, _ in receivers.tries) == pytest.approx([1, 4, 15, 100], abs=0.1)
    assert len({message.id for _, message in receivers.tries}) == 1


def test_a_target_that_hangs_holds_up_nothing_and_the_next_run_sends_the_rest(world, receivers):
    receivers.seconds = lambda target: 10_000 if "other" in target.address else 0.01
    add(world, 20, [OTHER, HOOK], [VISIT, SAY])
    assert world.run() < 20
    assert (len(receivers.delivered), status(world, "undelivered")) == (20, 20)
    receivers.seconds = lambda target: 2
    world.run()
    assert (len(receivers.delivered), status(world, "undelivered")) == (40, 0)


@pytest.mark.parametrize("step", [SAY, '{ do = "approval", ask = "Buy?" }'])
def test_people_get_one_digest_of_five_hundred(world, receivers, step):
    add(world, 500, [MAIL], [VISIT, step])
    world.run(stop_after=60)
    assert [(message.count, len(message.notices)) for _, message in receivers.delivered] == [(500, 50)]


def test_a_lone_notice_does_not_wait_for_the_end_of_a_long_cycle(world, receivers):
    add(world, 10, [MAIL], [VISIT, """{ do = "notify", if = "url.endswith('/0')", say = "now" }"""], delay=60.0)
    assert world.run() > 500
    assert [at for at, _ in receivers.delivered] == pytest.approx([305], abs=5)  # its chunk takes up to 5 s


def test_a_target_gets_only_its_kinds(world, receivers):
    picky = '{ webhook = "https://other.test/", kinds = ["step"] }'
    add(world, 1, [picky], [SAY, '{ do = "approval", ask = "Buy?", deadline = "1s" }'])
    world.run()
    assert [message.counts for _, message in receivers.delivered] == [{"step": 1}]


def test_a_message_that_is_refused_lets_the_next_one_by(world, receivers):
    refused = Undelivered("HTTP 413", blame="message")
    receivers.trouble = lambda target, message: refused if message.notices[0].url.endswith("/0") else None
    add(world, 3, [HOOK], [SAY])
    world.run()
    assert (len(receivers.delivered), status(world, "given_up"), status(world, "undelivered")) == (2, 0, 1)
    world.skip(4 * 86_400)
    world.run()
    assert (status(world, "given_up"), status(world, "undelivered")) == (1, 0)


def test_old_notices_are_given_up_only_after_many_tries(world, receivers):
    receivers.trouble = lambda target, message: DOWN
    add(world, 3, [HOOK], [SAY])
    world.run()
    world.skip(30 * 86_400)
    left = []
    for _ in range(30):
        world.run()
        left.append(status(world, "undelivered"))
    assert (left[0], left[20], left[-1], status(world, "given_up")) == (3, 3, 0, 3)


def test_a_queue_is_bounded_and_goes_with_its_target(world, receivers, monkeypatch):
    monkeypatch.setattr(outbox, "MOST_QUEUED", 4)
    receivers.trouble = lambda target, message: DOWN if "other" in target.address else None
    add(world, 20, [OTHER], [SAY])
    world.run()
    assert (status(world, "undelivered"), status(world, "given_up")) in ((4, 16), (5, 15))
    add(world, 1, [HOOK], [SAY])
    world.run()
    assert (len(receivers.delivered), status(world, "undelivered")) == (1, 0)
