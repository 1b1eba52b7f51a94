"""Supervisors and workers on a real broker, with a visitor whose visits the test holds and lets go."""

import contextlib
import gc
import subprocess
from collections import defaultdict

import pytest
import trio
from structlog.testing import capture_logs

from crawler.cluster import broker as line
from crawler.cluster import messages
from crawler.cluster.visitor import open_cluster
from crawler.cluster.worker import Lender
from crawler.model.errors import CannotGoOn, CrawlerError
from crawler.model.failure import Cause, Failure
from crawler.model.page import Content
from crawler.model.visit import Login, Progress, Request, Result

# coredis leaves the in-memory queues of a connection that failed to open to the garbage collector.
pytestmark = pytest.mark.filterwarnings("ignore:Unclosed <MemoryObject:ResourceWarning")


@pytest.fixture(autouse=True)
def garbage_is_collected():
    yield
    gc.collect()


@pytest.fixture
def quick_beat(monkeypatch):
    """Only for tests that wait for a lease to end, since a busy machine can stall for as long as a short one."""
    monkeypatch.setattr(line, "BEAT_SECONDS", 0.3)


async def until(condition):
    with trio.fail_after(30):
        while not condition():
            await trio.sleep(0.01)


class Tabs:
    """A page whose URL has `slow` in it waits at its gate after asking, and one with `late` before."""

    def __init__(self):
        self.begun, self.asked, self.cancelled = [], [], []
        self.gate = defaultdict(trio.Event)
        self.open = self.most_open = 0

    async def visit(self, request, progress):
        self.begun.append(request)
        self.open += 1
        self.most_open = max(self.most_open, self.open)
        try:
            if "late" in request.url:
                await self.gate[request.url].wait()
            self.asked.append(request.url)
            progress.asked()
            await (self.gate[request.url].wait() if "slow" in request.url else trio.sleep(0.005))
        except trio.Cancelled:
            self.cancelled.append(request.url)
            raise
        finally:
            self.open -= 1
        progress.loaded()
        state = request.login and request.login.state
        return Result(content=Content(markdown=request.url * 2000), attachments={".png": b"\0\xff"}, login_state=state)

    async def ask(self, request):
        return Failure(Cause.HTTP, "404") if "none" in request.url else b"\xffrules"


class Stages(Progress):
    def __init__(self):
        self.seen = []

    def loading(self):
        self.seen.append("loading")

    def asked(self):
        self.seen.append("asked")

    def loaded(self):
        self.seen.append("loaded")


class Rig:
    def __init__(self, nursery, url):
        self.nursery, self.url = nursery, url
        self.tabs = Tabs()
        self.workers, self.results = [], {}
        self.ended = []

    def lend(self, tabs=2, url=None, **options):
        lender = Lender(url or self.url, self.tabs, tabs=tabs, **options)
        lender.life = trio.CancelScope()

        async def run():
            with lender.life:
                await lender.run()
            self.ended.append(lender)

        self.nursery.start_soon(run)
        return lender

    def send(self, url, cluster=None, **options):
        stages = Stages()

        async def visit():
            self.results[url] = await (cluster or self.cluster).visit(request(url, **options), stages)

        self.nursery.start_soon(visit)
        return stages

    async def result(self, url):
        await until(lambda: url in self.results)
        return self.results[url]


def request(url, **options):
    return Request(url=url, listed=url, ticket=url, **options)


@contextlib.asynccontextmanager
async def open_rig(url):
    async with trio.open_nursery() as nursery:
        rig = Rig(nursery, url)
        async with open_cluster(url, on_workers=lambda now: setattr(rig, "workers", now), in_flight=False) as cluster:
            rig.cluster = cluster
            yield rig
        nursery.cancel_scope.cancel()


@contextlib.asynccontextmanager
async def open_cable(broker):
    """A way to the broker that can be cut, so that bytes wait and nobody is told."""

    class Cable:
        whole = True

    async def copy(source, sink, scope):
        with contextlib.suppress(trio.BrokenResourceError):
            async for data in source:
                while not Cable.whole:
                    await trio.sleep(0.01)
                await sink.send_all(data)
        scope.cancel()

    async def serve(near):
        async with await trio.open_tcp_stream(broker.host, broker.port) as far, trio.open_nursery() as both:
            both.start_soon(copy, near, far, both.cancel_scope)
            both.start_soon(copy, far, near, both.cancel_scope)

    async with trio.open_nursery() as nursery:
        listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
        await nursery.start(trio.serve_listeners, serve, listeners)
        Cable.url = f"redis://127.0.0.1:{listeners[0].socket.getsockname()[1]}"
        yield Cable
        nursery.cancel_scope.cancel()


def entries(broker):
    return sum(broker.call("XLEN", key) for key in broker.call("KEYS", "*"))


async def test_a_visit_comes_back_whole_with_its_stages_and_is_acknowledged_once_committed(broker):
    async with open_rig(broker.url) as rig:
        rig.lend()
        stages = rig.send("page", login=Login("me", 1.0, {"cookies": ["secret"]}))
        result = await rig.result("page")
        assert (result.content.markdown, result.attachments) == ("page" * 2000, {".png": b"\0\xff"})
        assert result.login_state == {"cookies": ["secret"]}
        assert list(dict.fromkeys(stages.seen)) == ["loading", "asked", "loaded"]
        assert broker.call("XPENDING", line.VISITS, line.GROUP)[0] == 1
        assert all("secret" not in str(broker.call("XRANGE", key, "-", "+")) for key in [line.VISITS, line.ASKS])
        rig.cluster.committed(["page"])
        await until(lambda: broker.call("XPENDING", line.VISITS, line.GROUP)[0] == entries(broker) == 0)


async def test_an_ask_waits_for_a_worker_and_needs_no_tab(broker):
    async with open_rig(broker.url) as rig:
        rig.send("slow")
        await until(lambda: broker.call("XLEN", line.VISITS))
        answers = []

        async def ask(url):
            answers.append(await rig.cluster.ask(request(url)))

        rig.nursery.start_soon(ask, "robots")
        await until(lambda: broker.call("XLEN", line.ASKS))
        rig.lend(tabs=1)
        await until(lambda: answers and rig.tabs.open)
        await ask("none")
        assert answers == [b"\xffrules", Failure(Cause.HTTP, "404")]


async def test_two_stores_share_a_worker_within_its_tabs(broker):
    async with open_rig(broker.url) as rig, open_rig(broker.url) as other:
        rig.lend(tabs=2)
        for number in range(20):
            rig.send(f"a{number}")
            rig.send(f"b{number}", other.cluster)
        await until(lambda: len(rig.results) == 40)
        assert all(result.content.markdown == url * 2000 for url, result in rig.results.items())
        assert (len(rig.tabs.begun), rig.tabs.most_open) == (40, 2)


async def test_a_draining_worker_lends_no_tabs_and_finishes_what_it_has(broker):
    async with open_rig(broker.url) as rig:
        lender = rig.lend(tabs=2)
        rig.send("slow")
        await until(lambda: [(w.name, w.tabs, w.busy) for w in rig.workers] == [(lender.name, 2, 1)])
        lender.drain()
        await until(lambda: [(w.tabs, w.busy) for w in rig.workers] == [(0, 1)])
        rig.send("next")
        rig.tabs.gate["slow"].set()
        await until(lambda: rig.ended and not rig.workers)
        assert rig.results["slow"].content and rig.tabs.asked == ["slow"]
        rig.lend()
        assert (await rig.result("next")).content


async def test_a_visit_whose_worker_dies_is_a_crash_and_is_not_run_again(broker, quick_beat):
    async with open_rig(broker.url) as rig:
        lender = rig.lend()
        rig.send("slow")
        await until(lambda: rig.tabs.asked)
        rig.lend()
        lender.life.cancel()
        assert (await rig.result("slow")).failure.cause is Cause.CRASH
        assert len(rig.tabs.begun) == 1


async def test_an_offer_that_a_dead_worker_took_is_made_again_at_no_cost(broker, quick_beat):
    async with open_rig(broker.url) as rig:
        rig.send("page")
        await until(lambda: broker.call("XLEN", line.VISITS))
        assert broker.call("XREADGROUP", "GROUP", line.GROUP, "dead/1", "STREAMS", line.VISITS, ">")
        rig.lend()
        assert (await rig.result("page")).content


async def test_a_worker_that_is_cut_off_stops_a_visit_before_the_supervisor_gives_it_up(broker, quick_beat):
    async with open_cable(broker) as cable, open_rig(broker.url) as rig:
        lender = rig.lend(url=cable.url)
        rig.send("late")
        await until(lambda: rig.tabs.begun)
        cable.whole = False
        assert (await rig.result("late")).failure.cause is Cause.CRASH
        assert rig.tabs.cancelled == ["late"]
        cable.whole = True
        rig.tabs.gate["late"].set()
        rig.send("next")
        assert (await rig.result("next")).content and rig.tabs.asked == ["next"]
        await until(lambda: [worker.name for worker in rig.workers] == [lender.name])


async def test_a_slow_start_keeps_its_lease_until_its_supervisor_has_gone(broker, quick_beat):
    async with open_rig(broker.url) as rig:
        lender = rig.lend()
        async with open_rig(broker.url) as doomed:
            doomed.send("late")
            await until(lambda: rig.tabs.begun)
            (held,) = lender.working
            first = held.lease.deadline
            await until(lambda: trio.current_time() > first)
            assert not rig.tabs.cancelled
        async with open_cluster(broker.url, on_workers=lambda _: None):
            assert rig.tabs.cancelled == ["late"]


async def test_a_broker_that_restarts_empty_costs_no_visit_anything(broker, quick_beat):
    async with open_rig(broker.url) as rig:
        rig.lend(tabs=1)
        stages = rig.send("slow")
        await until(lambda: "asked" in stages.seen)
        rig.send("queued")
        await until(lambda: broker.call("XLEN", line.VISITS) == 2)
        broker.stop()
        await until(lambda: not rig.workers)
        rig.tabs.gate["slow"].set()
        rig.send("meanwhile")
        await trio.sleep(line.beats(line.LOST_BEATS + 2))  # the length of the outage is the point
        broker.start()
        assert all([(await rig.result(url)).content for url in ("slow", "queued", "meanwhile")])
        assert sorted(rig.tabs.asked) == ["meanwhile", "queued", "slow"]


async def test_a_grant_that_is_lost_on_its_way_is_offered_again(broker, monkeypatch):
    post, lost = line.Line.post, []

    def lose_first_grant(self, to, message):
        if isinstance(message, messages.Grant) and not lost:
            return lost.append(message)
        return post(self, to, message)

    monkeypatch.setattr(line.Line, "post", lose_first_grant)
    async with open_rig(broker.url) as rig:
        rig.lend()
        rig.send("page")
        assert (await rig.result("page")).content and lost and len(rig.tabs.begun) == 1


async def test_every_key_expires(broker):
    async with open_rig(broker.url) as rig:
        rig.lend()
        rig.send("page")
        await rig.result("page")
        lives = [broker.call("PTTL", key) for key in broker.call("KEYS", "*")]
        assert len(lives) == 4 and all(0 < life <= line.milliseconds(line.KEY_BEATS) for life in lives)


async def test_foreign_messages_are_refused_and_work_goes_on(broker):
    async with open_rig(broker.url) as rig:
        rig.lend()
        await until(lambda: rig.workers)
        junk = [
            ["a", "b"],
            ["version", "2", "json", "{}"],
            ["version", "1", "zstd", "x"],
            ["version", "1", "json", "["],
        ]
        with capture_logs() as logs:
            for key in broker.call("KEYS", "*"):
                for fields in junk:
                    broker.call("XADD", key, "*", *fields)
            rig.send("page")
            assert (await rig.result("page")).content
        assert {"it is not of version 1", "it is malformed"} <= {entry.get("error") for entry in logs}


async def test_a_result_past_the_limit_fails_its_page_as_too_large(broker, monkeypatch):
    monkeypatch.setattr(messages, "MOST_BYTES", 5000)
    async with open_rig(broker.url) as rig:
        rig.lend()
        rig.send("page")
        assert (await rig.result("page")).failure.cause is Cause.TOO_LARGE


def test_a_letter_that_unpacks_past_the_limit_is_refused(monkeypatch):
    fields = list(messages.to_fields(messages.Offer("x" * 2**22, 1)))
    monkeypatch.setattr(messages, "MOST_BYTES", 0)
    with pytest.raises(messages.Refused, match="too large"):
        messages.from_fields(fields, messages.Offer)


async def refusal_of(url):
    with trio.fail_after(30), pytest.raises(BaseExceptionGroup) as caught:
        await Lender(url, Tabs(), tabs=1).run()
    error = CrawlerError.first_of(caught.value)
    assert isinstance(error, CannotGoOn)
    return str(error)


async def test_tls_and_a_password_work_and_are_checked(brokers, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=broker"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(["openssl", *making.split(), *names], check=True, capture_output=True)
    files = ["--tls-cert-file", str(certificate), "--tls-key-file", str(key), "--tls-auth-clients", "no"]
    with brokers(tmp_path, *files, "--requirepass", "hunter2", tls=True) as broker:
        place = f"127.0.0.1:{broker.port}/2"
        async with open_rig(f"rediss://:hunter2@{place}?ssl_ca_certs={certificate}") as rig:
            rig.lend()
            rig.send("page")
            assert (await rig.result("page")).content
        untrusted = await refusal_of(f"rediss://:hunter2@{place}")
        wrong = await refusal_of(f"rediss://:hunter3@{place}?ssl_ca_certs={certificate}")
        missing = await refusal_of(f"rediss://{place}?ssl_ca_certs={certificate}")
    assert "not trusted" in untrusted and "password is wrong" in wrong and "password is wrong" in missing
    assert "hunter" not in untrusted + wrong
