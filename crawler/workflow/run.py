"""What a run remembers within one turn, read from one checkpoint and written into the next."""

from collections import ChainMap
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Self

from crawler.model.checkpoint import Checkpoint, Kind, Outputs, Paused
from crawler.model.failure import Cause, Failure
from crawler.model.fields import Field
from crawler.model.steps import Loop, Visit
from crawler.model.url import without_password
from crawler.model.visit import Action
from crawler.workflow.filling import actions_of, fields_of
from crawler.workflow.plan import Plan


class Run:
    """Never changes a value in place, since values are shared with the checkpoint that it came from."""

    def __init__(self, plan: Plan, now: float, *, queued: list[str], given: dict[str, Any]) -> None:
        self.plan, self.now, self.given = plan, now, given
        self.queued = list(queued)
        self.place = ""
        self.visited: list[str] = []
        self.outputs: dict[str, Any] = {}
        self.variables: dict[str, Any] = {}
        self.loops: list[dict[str, Any]] = []
        self.fields: dict[str, Any] = {}
        self.missing: dict[str, str] = {}
        self.acted = False
        self.notices: list[str] = []

    @classmethod
    def at(cls, plan: Plan, checkpoint: Checkpoint, now: float) -> Self:
        run = cls(plan, now, queued=checkpoint.queued, given=checkpoint.given)
        run.place, run.acted = checkpoint.step, checkpoint.acted
        run.visited, run.loops = list(checkpoint.visited), list(checkpoint.loops)
        run.outputs, run.variables = dict(checkpoint.outputs), dict(checkpoint.variables)
        run.fields, run.missing = dict(checkpoint.fields), dict(checkpoint.missing)
        return run

    def pause(self, kind: Kind, **needs: Any) -> Paused:
        checkpoint = Checkpoint(
            kind=kind,
            step=self.place,
            made_at=self.now,
            queued=self.queued,
            visited=self.visited,
            outputs=self.outputs,
            variables=self.variables,
            loops=self.loops,
            given=self.given,
            fields=self.fields,
            missing=self.missing,
            acted=self.acted,
            **needs,
        )
        return Paused(checkpoint)

    def shown(self) -> Outputs:
        return Outputs(fields=self.fields, missing=self.missing, steps=self.outputs, variables=self.variables)

    def names(self) -> Mapping[str, Any]:
        clock = {"now": datetime.fromtimestamp(self.now, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")}
        counter = {"round": self.loops[-1]["round"]} if self.loops else {}
        shown = {"url": without_password(self.given["url"])}
        return ChainMap(shown, clock, counter, self.variables, self.outputs, self.given)

    def visit_of(self, url: str) -> tuple[dict[str, Field], tuple[Action, ...]]:
        step = self.plan.steps[self.place]
        assert isinstance(step, Visit)
        own = step.fields or {}
        fields = self.plan.fields_for(url) if step.takes_profile_fields else fields_of(own, self.names)
        return fields, actions_of(step.actions, self.names)

    def put(self, outputs: dict[str, Any]) -> None:
        if name := self.plan.steps[self.place].id:
            self.outputs[name] = outputs

    def forget(self) -> None:
        """Make null the outputs of this step and those inside it, which an earlier round may have left."""
        places = [self.place]
        for place in places:
            step = self.plan.steps[place]
            if step.id:
                self.outputs[step.id] = None
            if isinstance(step, Loop):
                places += self.plan.bodies[place]

    def failed(self, cause: str) -> Failure:
        message = f"{self.plan.label(self.place)}: {cause}" if self.plan.has_steps else cause
        return Failure(Cause.STEP, message.encode(errors="replace").decode())
