"""Checkpoints: each run of an item's workflow, and its place in the queue.

An item is pending while any of its runs has work to do, and waiting while all of them wait.
"""

import secrets

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from crawler.model.checkpoint import Answer, Checkpoint, Ended, Turn
from crawler.model.job import NEVER, STEP_LANE, Item, Job, Wait
from crawler.model.record import Record
from crawler.model.url import host_of
from crawler.store import codec
from crawler.store.codec import NUMBER
from crawler.store.jobs import find_by_id
from crawler.store.tables import Store, Transaction
from crawler.store.todo import enqueue, is_current, lane_of

_PAGE = b"p"
_OPEN_CHILDREN = b"n"


class Run(Struct, frozen=True, kw_only=True, omit_defaults=True):
    checkpoint: Checkpoint | None = None
    ended: Ended | None = None  # a sub-workflow's result, until its parent has taken it
    turn: int = 0
    parent: int | None = None
    key: str | None = None  # of its wait
    children: tuple[int, int] = (0, 0)  # a range of runs
    answer: Answer | None = None
    begun: bool = False  # the intent to make a visit that is not safe to repeat


class _Family(Struct):
    """The runs of one item. It is stored only once there is more than one."""

    busy: int
    runs: int = 1


def item_key(item: Item) -> bytes:
    return NUMBER.pack(item.job) + codec.digest(item.listed)


def _run_key(item: Item, run: int | None = None) -> bytes:
    return item_key(item) + NUMBER.pack(item.run if run is None else run)


def get_run(txn: Transaction, item: Item, run: int | None = None) -> Run:
    return codec.decode(txn.need("runs", _run_key(item, run)), Run)


def has_run(txn: Transaction, item: Item) -> bool:
    return txn.get("runs", _run_key(item)) is not None


def put_run(txn: Transaction, item: Item, run: Run) -> None:
    txn.put("runs", _run_key(item), codec.encode(run))


class Standing(Struct, frozen=True):
    """All that it takes to move a run on."""

    run: Run
    children: list[Ended]


def standing(store: Store, item: Item) -> Standing | None:
    """None if `item` is stale."""
    with store.read() as txn:
        if not ((job := find_by_id(txn, item.job)) and is_current(txn, job, item)):
            return None
        run = get_run(txn, item)
        return Standing(run, [ended for n in range(*run.children) if (ended := get_run(txn, item, n).ended)])


def note_intent(store: Store, item: Item) -> bool:
    """Record that a visit which is not safe to repeat is about to be made. False if `item` is stale."""
    with store.write() as txn:
        if not ((job := find_by_id(txn, item.job)) and is_current(txn, job, item)):
            return False
        put_run(txn, item, replace(get_run(txn, item), begun=True))
        return True


def withdraw_intent(store: Store, item: Item) -> None:
    """The visit has turned out to do nothing, so it may be made again."""
    with store.write() as txn:
        if (job := find_by_id(txn, item.job)) and is_current(txn, job, item):
            put_run(txn, item, replace(get_run(txn, item), begun=False))


def keep_page(txn: Transaction, item: Item, page: Record) -> None:
    """Hold the page that will be the item's content until its workflow ends."""
    txn.put("runs", item_key(item) + _PAGE, codec.compress(msgspec.msgpack.encode(page)))


def kept_page(store: Store, item: Item) -> Record | None:
    with store.read() as txn:
        stored = txn.get("runs", item_key(item) + _PAGE)
        return msgspec.msgpack.decode(codec.decompress(stored), type=Record) if stored else None


def end_runs(txn: Transaction, item: Item, retry_from: Checkpoint | None) -> None:
    page = txn.get("runs", item_key(item) + _PAGE)
    txn.clear("runs", item_key(item))
    if retry_from:
        put_run(txn, item, Run(checkpoint=retry_from, turn=item.turn))
        if page:
            txn.put("runs", item_key(item) + _PAGE, page)


def count_busy(txn: Transaction, job: Job, item: Item, change: int) -> None:
    """One of the item's runs has got work to do, or has begun to wait."""
    family = _family(txn, item, busy=int(change < 0))
    _save_family(txn, job, item, family, family.busy + change)


class Placed(Struct, frozen=True):
    queued: list[Item] = []
    approvals: list[Wait] = []


def advance(txn: Transaction, job: Job, item: Item, turn: Turn) -> Placed:
    """Record the turn of a run that has just been claimed."""
    family = _family(txn, item, busy=1)
    before = get_run(txn, item) if item.turn else Run()
    for child in range(*before.children):
        txn.delete("runs", _run_key(item, child))
    placed = Placed()
    _place(txn, job, family, item, before.parent, turn, placed)
    for then in placed.queued:
        enqueue(txn, then, None)
    _save_family(txn, job, item, family, family.busy - 1 + len(placed.queued))
    return placed


def _place(
    txn: Transaction, job: Job, family: _Family, item: Item, parent: int | None, turn: Turn, placed: Placed
) -> None:
    then = Item(
        job=item.job, cycle=item.cycle, lane=STEP_LANE, position=item.position, url=item.listed,
        run=item.run, turn=item.turn + 1, level=item.level,
    )  # fmt: skip
    if isinstance(turn, Ended):
        assert parent is not None, "the end of an item's own run settles the item"
        put_run(txn, item, Run(ended=turn, parent=parent))
        _count_children(txn, replace(then, run=parent), -1, placed.queued)
        return
    checkpoint = turn.checkpoint
    run = Run(checkpoint=checkpoint, turn=then.turn, parent=parent)
    match checkpoint.kind:
        case "visit":
            assert checkpoint.url
            put_run(txn, item, run)
            lane = lane_of(txn, job, host_of(checkpoint.url))
            placed.queued.append(replace(then, lane=lane, url=checkpoint.url, owner=item.listed))
        case "timer" | "approval":
            wait = Wait(replace(then, wait=new_key()), checkpoint.kind, checkpoint.due, checkpoint.ask, checkpoint.step)
            put_run(txn, item, replace(run, key=wait.key))
            put_wait(txn, wait)
            enqueue(txn, wait.item, NEVER if wait.due is None else wait.due)
            if wait.kind == "approval":
                placed.approvals.append(wait)
        case "children":
            first = family.runs
            family.runs += len(turn.children)
            put_run(txn, item, replace(run, children=(first, family.runs)))
            _count_children(txn, then, len(turn.children), placed.queued)
            for number, child in enumerate(turn.children, first):
                _place(txn, job, family, replace(then, run=number, turn=0), item.run, child, placed)


def _count_children(txn: Transaction, parent: Item, change: int, queued: list[Item]) -> None:
    """The count has a row of its own, so that a child's end does not write its parent's checkpoint again."""
    key = _run_key(parent) + _OPEN_CHILDREN
    if left := int(txn.get("runs", key) or 0) + change:
        txn.put("runs", key, b"%d" % left)
    else:
        txn.delete("runs", key)
        queued.append(replace(parent, turn=get_run(txn, parent).turn))


def _family(txn: Transaction, item: Item, *, busy: int) -> _Family:
    stored = txn.get("runs", item_key(item))
    return codec.decode(stored, _Family) if stored else _Family(busy)


def _save_family(txn: Transaction, job: Job, item: Item, family: _Family, busy: int) -> None:
    change = bool(busy) - bool(family.busy)
    job.pending += change
    job.waiting -= change
    if family.runs > 1:
        txn.put("runs", item_key(item), codec.encode(_Family(busy, family.runs)))


def new_key() -> str:
    return secrets.token_hex(8)


def put_wait(txn: Transaction, wait: Wait) -> None:
    txn.put("waits", codec.wait_key(wait.item.job, wait.key), codec.encode(wait))
