"""Moving workflows on: from a stored checkpoint and an event, to what the next chunk records."""

from collections.abc import Callable

from msgspec.structs import asdict, replace

from crawler.model.checkpoint import Checkpoint, Ended, Event, InDoubt, Joined, Paused, Rung, Turn
from crawler.model.job import Item, Job
from crawler.model.page import Content
from crawler.model.record import Record
from crawler.model.visit import Result
from crawler.store import runs
from crawler.store.chunk import Settled, Stepped
from crawler.store.tables import Store
from crawler.workflow import Workflow

CUT_SHORT = InDoubt("the crawler stopped in the middle of it")


class Steps:
    """One job's workflow. A plain crawl is the workflow of one visit."""

    def __init__(self, store: Store, job: Job, now: Callable[[], float]) -> None:
        self.workflow = Workflow(job.settings.profile)
        self._store = store
        self._now = now

    def run_of(self, item: Item) -> runs.Run | None:
        """The run of an item that is queued for a visit. None if the item is stale."""
        if item.turn:
            standing = runs.standing(self._store, item)
            return standing.run if standing else None
        turn = self.workflow.begin(item.url, self._now())
        assert isinstance(turn, Paused)
        return runs.Run(checkpoint=turn.checkpoint)

    def take(self, item: Item) -> Settled | Stepped | None:
        """The turn of an item in the lane that needs no host. None if the item is stale."""
        if not item.turn:
            return self._outcome(item, self.workflow.begin(item.url, self._now()), None)
        if (standing := runs.standing(self._store, item)) is None:
            return None
        checkpoint = standing.run.checkpoint
        assert checkpoint
        event = Joined(standing.children) if checkpoint.kind == "children" else standing.run.answer or Rung()
        return self.after(item, checkpoint, event)

    def after(self, item: Item, checkpoint: Checkpoint, event: Event) -> Settled | Stepped:
        turn = self.workflow.resume(checkpoint, event, self._now())
        return self._outcome(item, turn, event if isinstance(event, Result) else None)

    def _outcome(self, item: Item, turn: Turn, result: Result | None) -> Settled | Stepped:
        notices, turn = turn.notices, replace(turn, notices=[])  # a child's end is stored, and need not hold them
        if item.run:
            return Stepped(item, turn, None, notices)
        page = self._new_page(item, result)
        if isinstance(turn, Paused):
            return Stepped(item, turn, page, notices)
        return Settled(item, self._record(item, turn, result, page), turn.retry_from, notices)

    def _new_page(self, item: Item, result: Result | None) -> Record | None:
        """An item's content is from the latest visit to its own URL, or failing that from the latest visit."""
        if result is None or result.failure:
            return None
        if item.url != item.listed and (kept := runs.kept_page(self._store, item)) and kept.entry.url == item.listed:
            return None
        return Record.of(item.url, result, cycle=item.cycle, now=self._now())

    def _record(self, item: Item, ended: Ended, result: Result | None, page: Record | None) -> Record:
        if ended.failure:
            last = result if result and result.failure else Result()
            page = Record.of(item.listed, replace(last, failure=ended.failure), cycle=item.cycle, now=self._now())
        elif page is None:
            blank = Record.of(item.listed, Result(content=Content()), cycle=item.cycle, now=self._now())
            page = runs.kept_page(self._store, item) or blank
        return Record(
            replace(page.entry, url=item.listed), replace(page.content, **asdict(ended.outputs)), page.attachments
        )
