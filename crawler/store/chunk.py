"""The chunk transaction: the one place where results are recorded."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from crawler.model.checkpoint import Checkpoint, Turn
from crawler.model.job import HostState, Item, Job, Wait
from crawler.model.page import Content
from crawler.model.record import Record
from crawler.model.visit import Login
from crawler.store import codec, history, outbox
from crawler.store.cycles import move_on
from crawler.store.holds import hold
from crawler.store.jobs import find_by_id, save_job
from crawler.store.links import note_links
from crawler.store.logins import refresh_login, signed_in_at
from crawler.store.records import spelling_key
from crawler.store.runs import advance, end_runs, keep_page
from crawler.store.tables import Store, Transaction
from crawler.store.todo import claim, enqueue

CHUNK_SIZE = 8


class Settled(Struct, frozen=True):
    item: Item
    record: Record
    retry_from: Checkpoint | None = None
    notices: list[str] = []  # from its workflow's last turn


class Stepped(Struct, frozen=True):
    """A run has taken a turn that does not settle its item."""

    item: Item
    turn: Turn
    page: Record | None = None  # to be the item's content
    notices: list[str] = []


class Deferred(Struct, frozen=True):
    """`item` is to be tried again as `then`: at `due`, or at its next turn if that is None."""

    item: Item
    then: Item
    due: float | None


class Lapsed(Struct, frozen=True):
    """`item` met a sign-in page, though it had the login that was made at `signed_in_at`."""

    item: Item
    login: str
    signed_in_at: float | None


class Chunk(Struct, frozen=True, kw_only=True):
    settled: list[Settled] = []
    stepped: list[Stepped] = []
    deferred: list[Deferred] = []
    lapsed: list[Lapsed] = []
    hosts: dict[str, HostState] = {}
    logins: dict[tuple[int, str], Login] = {}  # by job and name

    def items(self) -> Iterator[Item]:
        for part in (self.settled, self.stepped, self.deferred, self.lapsed):
            yield from (each.item for each in part)


class Committed(Struct, frozen=True):
    jobs: dict[int, Job]  # those that the chunk touched, as they now stand
    settled: list[Settled] = []  # less any that were stale
    queued: list[Item] = []
    approvals: list[Wait] = []  # newly asked for


def commit(store: Store, chunk: Chunk, now: float) -> Committed:
    ahead = history.judge_ahead(store, ((settled.item, settled.record) for settled in chunk.settled))
    with store.write() as txn:
        ids = {item.job for item in chunk.items()} | {job_id for job_id, _ in chunk.logins}
        done = Committed({job_id: job for job_id in ids if (job := find_by_id(txn, job_id))})
        under_way = [job for job in done.jobs.values() if not job.finished]

        def claimed(item: Item) -> Job | None:
            return job if (job := done.jobs.get(item.job)) and claim(txn, job, item) else None

        for settled in chunk.settled:
            if job := claimed(settled.item):
                _settle(txn, job, settled, ahead.get(settled.item), done, now)
        for stepped in chunk.stepped:
            if job := claimed(stepped.item):
                _step(txn, job, stepped, done, now)
        for deferred in chunk.deferred:
            if claimed(deferred.item):
                enqueue(txn, deferred.then, deferred.due)
                done.queued.append(deferred.then)
        for lapsed in chunk.lapsed:
            if signed_in_at(txn, lapsed.login) != lapsed.signed_in_at:  # it stays queued, for the new login
                done.queued.append(lapsed.item)
            elif (job := claimed(lapsed.item)) and (wait := hold(txn, job, lapsed.item, lapsed.login)):
                done.approvals.append(wait)
        for wait in done.approvals:
            outbox.post_approval(txn, done.jobs[wait.item.job], wait, now)
        for name, state in chunk.hosts.items():
            txn.put("hosts", codec.digest(name), codec.encode(state))
        for (job_id, name), login in chunk.logins.items():
            if job_id in done.jobs:
                refresh_login(txn, job_id, name, login)
        for job in under_way:
            move_on(txn, job, now)
        for job in done.jobs.values():
            save_job(txn, job)
    return done


def _settle(
    txn: Transaction, job: Job, settled: Settled, ahead: history.Judged | None, done: Committed, now: float
) -> None:
    item, record = settled.item, settled.record
    judged = history.judged(txn, job, record, ahead)
    if (due := history.second_look(job, item, judged, now)) is not None:
        enqueue(txn, replace(item, looked=True), due)
        return
    if item.turn:
        end_runs(txn, item, settled.retry_from)
    for text in settled.notices:
        outbox.post_step(txn, job, item, text, now)
    history.observe(txn, job, judged, now)
    note_links(txn, job, item, record)
    _record(txn, job, record)
    job.pending -= 1
    job.count(record.entry.outcome, 1)
    done.settled.append(settled)


def _step(txn: Transaction, job: Job, stepped: Stepped, done: Committed, now: float) -> None:
    if stepped.page:
        keep_page(txn, stepped.item, stepped.page)
        note_links(txn, job, stepped.item, stepped.page)
    for text in stepped.notices:
        outbox.post_step(txn, job, stepped.item, text, now)
    placed = advance(txn, job, stepped.item, stepped.turn)
    done.queued.extend(placed.queued)
    done.approvals.extend(placed.approvals)


def _record(txn: Transaction, job: Job, record: Record) -> None:
    key, entry = codec.url_key(job, record.entry.url), codec.encode(record.entry)
    txn.put("results", key, entry)
    if spelling := spelling_key(job, record.entry.url):
        txn.put("spellings", spelling, record.entry.url.encode())
    if record.entry.outcome == "ok":
        txn.put("cache", key, entry)
        txn.clear("bodies", key)
        txn.put("bodies", key, codec.compress(codec.encode(record.content)))
        for suffix, data in record.attachments.items():
            txn.put("bodies", key + suffix.encode(), codec.compress(data))
    elif record.content == Content():
        txn.delete("bodies", key + codec.UNFINISHED)
    else:
        txn.put("bodies", key + codec.UNFINISHED, codec.compress(codec.encode(record.content)))
