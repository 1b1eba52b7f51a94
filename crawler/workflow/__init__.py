"""Workflows as pure functions: a checkpoint and an event give the next checkpoint. The engine does the waiting."""

from crawler.model.checkpoint import Checkpoint, Event, Turn
from crawler.model.fields import Field
from crawler.model.profile import Profile
from crawler.model.visit import Action
from crawler.workflow.plan import Plan
from crawler.workflow.run import Run
from crawler.workflow.turns import take_turn
from crawler.workflow.values import Allowance

__all__ = ["Workflow"]


class Workflow:
    """Build one for each job, from the profile as it was loaded: before any host's overrides are applied."""

    def __init__(self, profile: Profile) -> None:
        self._plan = Plan(profile)

    def begin(self, url: str, now: float) -> Turn:
        with Allowance():
            return take_turn(Run(self._plan, now, queued=self._plan.bodies[""], given={"url": url}))

    def resume(self, checkpoint: Checkpoint, event: Event, now: float) -> Turn:
        with Allowance():
            return take_turn(Run.at(self._plan, checkpoint, now), (checkpoint, event))

    def visit_of(self, checkpoint: Checkpoint) -> tuple[dict[str, Field], tuple[Action, ...]]:
        """What to read from the page that the checkpoint waits for, and what to do on it first."""
        assert checkpoint.url is not None
        # This was worked out without fault when the checkpoint was made, from the same names and the same time.
        with Allowance():
            return Run.at(self._plan, checkpoint, checkpoint.made_at).visit_of(checkpoint.url)
