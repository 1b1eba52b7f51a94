"""The store against a model of it, under any order of operations."""

import contextlib
import tempfile
from collections import Counter
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from msgspec.structs import replace

from crawler.store import records
from crawler.store.audit import audit
from crawler.store.chunk import Chunk, Deferred, commit
from crawler.store.cycles import retry_failed
from crawler.store.jobs import all_jobs, need_job, remove_job
from crawler.store.tables import open_store
from crawler.store.waits import wake
from tests.store.stores import FAILURES, add, settled, to_do, urls

names = st.sampled_from(["a", "b"])
lists = st.lists(st.sampled_from([*urls(6), "https://h0.test/" + "é" * 600]), min_size=1, unique=True)
numbers = st.integers(0, 100)


class Model:
    def __init__(self):
        self.cycle = 1
        self.states = {}  # by URL, in list order: an outcome, "todo", or the time of an alarm
        self.cache = {}

    def having(self, *states):
        return [url for url, state in self.states.items() if state in states]

    @property
    def pending(self):
        return len(self.states) - len(self.having(*FAILURES))


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.stack = contextlib.ExitStack()
        self.reopen()
        self.models = {}
        self.handed_out = []
        self.commits = 0

    def teardown(self):
        self.stack.close()
        self.folder.cleanup()

    @initialize(first=lists, second=lists)
    def begin(self, first, second):
        self.start("a", first)
        self.start("b", second)

    @rule()
    def reopen(self):
        self.stack.close()
        self.store = self.stack.enter_context(open_store(Path(self.folder.name), "create"))

    @rule(name=names, listed=lists)
    def start(self, name, listed):
        model = self.models.setdefault(name, Model())
        if model.states and not model.pending:
            model.cycle, model.states = model.cycle + 1, {}
        model.states = {url: model.states.get(url, "todo") for url in listed}
        model.cache = {url: text for url, text in model.cache.items() if url in listed}
        add(self.store, listed, name)

    @rule(name=names)
    def start_with_the_same_list(self, name):
        if name in self.models:
            self.start(name, list(self.models[name].states))

    @rule(name=names)
    def remove(self, name):
        if self.models.pop(name, None):
            job = need_job(self.store, name)
            remove_job(self.store, job)
            self.handed_out = [item for item in self.handed_out if item.job != job.id]
            assert not [*records.listed(self.store, job), *records.entries(self.store, job), *to_do(self.store, job)]

    @rule(picks=st.lists(st.tuples(numbers, st.sampled_from(["ok", *FAILURES, "todo", 10, 20])), max_size=8))
    def commit_fresh_stale_and_repeated_results(self, picks):
        live = {item: job.name for job in all_jobs(self.store) for item in to_do(self.store, job)}
        pool = self.handed_out = [*live, *self.handed_out[:8]]
        self.commits += 1
        chunk, accepted, text = Chunk(), [], str(self.commits)
        for number, state in sorted(picks if pool else [], key=lambda pick: pick[1] not in FAILURES):
            item = pool[number % len(pool)]
            if state in FAILURES:
                chunk.settled.append(settled(item, state, text, {".html": b"<p>"} if number % 2 else {}))
            else:
                then = replace(item, attempts=item.attempts + 1)
                chunk.deferred.append(Deferred(item, then, None if state == "todo" else state))
                live_again = state == "todo" and then in pool
                if live_again:  # a later pick could then claim it, which the model does not follow
                    chunk.deferred.pop()
                    continue
            if name := live.pop(item, None):
                self.models[name].states[item.url] = state
                accepted += [item] if state in FAILURES else []
                if state == "ok":
                    self.models[name].cache[item.url] = text
        assert [each.item for each in commit(self.store, chunk, 5.0).settled] == accepted

    @rule(now=st.sampled_from([5, 15, 25]))
    def wake(self, now):
        for name, model in self.models.items():
            due = model.having(*range(now))
            assert sorted(item.url for item in wake(self.store, need_job(self.store, name), now)) == sorted(due)
            model.states |= dict.fromkeys(due, "todo")

    @rule(name=names)
    def retry(self, name):
        if model := self.models.get(name):
            failed = model.having("failed")
            assert retry_failed(self.store, need_job(self.store, name), 5.0) == len(failed)
            model.states |= dict.fromkeys(failed, "todo")

    @invariant()
    def agrees_with_the_model(self):
        assert {job.name for job in all_jobs(self.store)} == self.models.keys()
        for job in all_jobs(self.store):
            model = self.models[job.name]
            counts = Counter(model.states.values())
            assert audit(self.store, job) == []
            assert (job.ok, job.failed, job.skipped) == (counts["ok"], counts["failed"], counts["skipped"])
            assert (job.cycle, job.pending) == (model.cycle, model.pending)
            assert job.cursor == (len(model.states) - model.pending if model.pending else 0)
            assert list(records.listed(self.store, job)) == list(model.states)
            assert sorted(item.url for item in to_do(self.store, job)) == sorted(model.having("todo"))
            cache = records.records(self.store, job, "cache", whole=True)
            assert {record.entry.url: record.content.markdown for record in cache} == model.cache


TestStoreAgreesWithItsModel = Machine.TestCase
TestStoreAgreesWithItsModel.settings = settings(
    max_examples=60, stateful_step_count=30, derandomize=True, deadline=None, database=None,
    suppress_health_check=list(HealthCheck),
)  # fmt: skip
