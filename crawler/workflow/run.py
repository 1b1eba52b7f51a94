"""One turn of one run: from an event, through the steps that need no waiting, to the next pause or the end."""

from collections import ChainMap
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Any, Self

from msgspec.structs import replace

from crawler.model.checkpoint import (
    Answer,
    Checkpoint,
    Ended,
    Event,
    InDoubt,
    Joined,
    Kind,
    Outputs,
    Paused,
    Rung,
    Turn,
)
from crawler.model.duration import parse_duration, parse_time
from crawler.model.failure import DISALLOWED, Cause, Failure
from crawler.model.fields import Field
from crawler.model.page import Content
from crawler.model.steps import Approval, Each, Loop, Notify, Set, Sleep, Visit
from crawler.model.url import without_password
from crawler.model.visit import Action, Result
from crawler.workflow import children
from crawler.workflow.filling import (
    actions_of,
    fields_of,
    link_in,
    moment_of,
    text_of,
    url_of,
    value_of,
    with_password_of,
)
from crawler.workflow.plan import LARGE_OUTPUTS, Plan, syntax_of
from crawler.workflow.values import Exhausted, ExpressionError, as_data, spend, spend_step, stored_size

# In the queue, these follow a loop's place. They stand for the moments before and after each of its rounds.
_BEFORE, _AFTER = ":before", ":after"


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

    def turn(self, resumed: tuple[Checkpoint, Event] | None = None, *, is_child: bool = False) -> Turn:
        try:
            turn = self._receive(*resumed) if resumed else None
            while turn is None and self.queued:
                spend_step()
                turn = self._take(self.queued.pop(0))
            turn = turn or Ended(self._shown())
            spend(stored_size(turn.checkpoint if isinstance(turn, Paused) else turn.outputs))
        except ExpressionError as error:
            if is_child and isinstance(error, Exhausted):
                raise
            turn = self._broken(str(error), resumed[0] if resumed else None)
        return replace(turn, notices=self.notices) if self.notices and not is_child else turn

    def visit_of(self, place: str, url: str) -> tuple[dict[str, Field], tuple[Action, ...]]:
        step = self.plan.steps[place]
        assert isinstance(step, Visit)
        own = step.fields or {}
        fields = self.plan.fields_for(url) if step.takes_profile_fields else fields_of(own, self._names)
        return fields, actions_of(step.actions, self._names)

    def _names(self) -> Mapping[str, Any]:
        clock = {"now": datetime.fromtimestamp(self.now, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")}
        counter = {"round": self.loops[-1]["round"]} if self.loops else {}
        shown = {"url": without_password(self.given["url"])}
        return ChainMap(shown, clock, counter, self.variables, self.outputs, self.given)

    def _take(self, entry: str) -> Turn | None:
        self.place = entry.partition(":")[0]
        step = self.plan.steps[self.place]
        if isinstance(step, Loop) and entry != self.place:
            return self._before_round(step) if entry.endswith(_BEFORE) else self._after_round(step)
        if step.condition is not None and not value_of(step.condition, self._names):
            self._forget()
            return None
        if self.place not in self.visited:
            self.visited.append(self.place)
        match step:
            case Visit():
                own = self.given["url"]
                url = own if step.url is None else with_password_of(own, url_of(step.url, self._names))
                self.visit_of(self.place, url)  # a template must fail here, where that can be recorded
                return self._pause("visit", url=url, once=step.once)
            case Sleep():
                if step.duration is not None:
                    return self._pause("timer", due=self.now + self._read(step.duration, parse_duration))
                return self._pause("timer", due=self._read(step.until or "", parse_time))
            case Approval():
                due = self._read(step.deadline, lambda text: moment_of(text, self.now)) if step.deadline else None
                ask = text_of(step.ask, self._names)
                return self._pause("approval", ask=ask, due=due)
            case Notify():
                spend(len(said := text_of(step.say, self._names)))
                self.notices.append(said)
                self._put({"ok": True})
            case Set():
                for name, value in step.values.items():
                    work_out = text_of if syntax_of(value) == "template" else value_of
                    self.variables[name] = as_data(work_out(value, self._names) if isinstance(value, str) else value)
                self._put({name: self.variables[name] for name in step.values})
            case Loop():
                self._forget()
                self.loops.append({"step": self.place, "round": 1})
                self.queued.insert(0, self.place + _BEFORE)
            case Each():
                return self._branch(step)
        return None

    def _before_round(self, loop: Loop) -> Turn | None:
        if loop.as_long_as is not None and not value_of(loop.as_long_as, self._names):
            self._put({"rounds": self.loops.pop()["round"] - 1, "ran_out": False})
        else:
            self.queued[:0] = [*self.plan.bodies[self.place], self.place + _AFTER]
        return None

    def _after_round(self, loop: Loop) -> Turn | None:
        rounds = self.loops[-1]["round"]
        done = loop.until is not None and bool(value_of(loop.until, self._names))
        self.loops[-1] = {"step": self.place, "round": rounds + 1}
        # `while` is asked before the pause too, so that a loop that is over does not wait another day to say so.
        done = done or (loop.as_long_as is not None and not value_of(loop.as_long_as, self._names))
        if done or rounds >= loop.max:
            self.loops.pop()
            self._put({"rounds": rounds, "ran_out": not done})
            return None
        self.queued.insert(0, self.place + _BEFORE)
        return self._pause("timer", due=self.now + self._read(loop.every, parse_duration)) if loop.every else None

    def _branch(self, step: Each) -> Turn | None:
        found = value_of(step.over, self._names) if isinstance(step.over, str) else as_data(step.over)
        values, left_out = children.chosen(step, found)
        references = self.plan.references_inside(self.place)
        shared = children.needed(self._names(), references) | {"url": self.given["url"]}
        uses_value = any(reference[0] == step.name for reference in references)
        needs_link = not uses_value and children.visits_own_url(step)
        turns: list[Turn] = []
        for value in values:
            link = link_in(value, self.given["url"])
            given = shared | ({step.name: value} if uses_value else {}) | ({"url": link} if link else {})
            child = Run(self.plan, self.now, queued=self.plan.bodies[self.place], given=given)
            child.notices = self.notices  # its first turn is recorded with this one
            if needs_link and not link:  # or else it would visit its parent's page, and pass that off as the link's
                turns.append(Ended(failure=self._failure(children.NOT_A_LINK)))
            else:
                turns.append(child.turn(is_child=True))
        ended = [turn for turn in turns if isinstance(turn, Ended)]
        if len(ended) == len(turns):
            self._put(children.joined(values, ended, left_out))
            return None
        return Paused(self._pause("children", input={"values": values, "left_out": left_out}).checkpoint, turns)

    def _receive(self, checkpoint: Checkpoint, event: Event) -> Turn | None:
        step = self.plan.steps[self.place]
        match checkpoint.kind, step, event:
            case "visit", Visit(), Result():
                return self._visited(checkpoint, step, event)
            case "visit", Visit(), InDoubt():
                return self._doubt(checkpoint, event.why)
            case "timer", _, Rung() if "failure" in checkpoint.input:
                return Ended(self._shown(), Failure(Cause.STEP, checkpoint.input["failure"]), checkpoint)
            case "timer", Sleep(), Rung():
                self._put({"ok": True})
            case "timer", Loop(), Rung():
                pass
            case "approval", Approval(), Answer():
                self._put({"approved": event.approved, "note": event.note, "timed_out": False})
            case "approval", Approval(), Rung():
                self._put({"approved": step.default == "approve", "note": None, "timed_out": True})
            case "approval", Visit(), Answer() if event.approved:
                self.acted = True
                self._note(step, checkpoint.input["url"], Result(), "the step's result was lost")
            case "approval", Visit(), Answer():
                said = f"it was rejected, as not having taken effect ({event.note or checkpoint.input['why']})"
                again = self._pause("visit", url=checkpoint.input["url"], once=True).checkpoint
                return Ended(self._shown(), self._failure(said), again)
            case "children", Each(), Joined():
                inner = (self.plan.steps[place] for place in self.plan.inside(self.place))
                self.acted |= any(isinstance(one, Visit) and one.once for one in inner)
                self._put(children.joined(checkpoint.input["values"], event.children, checkpoint.input["left_out"]))
            case _:
                raise TypeError(f"{self.place} waits for {checkpoint.kind}, and was given {type(event).__name__}")
        return None

    def _visited(self, checkpoint: Checkpoint, step: Visit, result: Result) -> Turn | None:
        assert checkpoint.url is not None
        failure = result.failure
        # Only this failure shows that nothing was sent. When robots.txt stops a redirect, the site has had the request.
        if failure and step.once and failure != DISALLOWED:
            return self._doubt(checkpoint, failure.message)
        if failure and not step.optional:
            if self.plan.has_steps:
                message = f"{self.plan.label(self.place)}: {failure.message}"
                failure = Failure(failure.cause, message, failure.retry_after)
            return Ended(self._shown(), failure, checkpoint)
        self.acted |= step.once and not failure
        self._note(step, checkpoint.url, result, f"the visit failed: {failure.message}" if failure else "")
        return None

    def _note(self, step: Visit, url: str, result: Result, why_empty: str) -> None:
        content = result.content or Content()
        if why_empty:
            asked = self.plan.fields_for(url) if step.takes_profile_fields else step.fields or {}
            missing = dict.fromkeys([*asked, *(action.name for action in step.actions if action.name)], why_empty)
            fields = dict.fromkeys(missing)
        else:
            fields, missing = as_data(content.fields), content.missing
        self.fields |= fields
        self.missing = {name: why for name, why in self.missing.items() if name not in fields} | missing
        if step.id:
            large = [name for name in LARGE_OUTPUTS if self.plan.keeps(step.id, name)]
            self.outputs[step.id] = {
                "url": without_password(url),
                "final_url": result.final_url and without_password(result.final_url),
                "status": result.status,
                "title": None if why_empty else content.title,
                "ok": result.failure is None,
                "error": result.failure and result.failure.message,
                **{name: None if why_empty else getattr(content, name) for name in large},
                **fields,
            }

    def _doubt(self, checkpoint: Checkpoint, why: str) -> Paused:
        assert checkpoint.url is not None
        ask = (
            f"{self.plan.label(self.place)} is not safe to repeat, and its visit of {without_password(checkpoint.url)} "
            f"may or may not have taken effect: {why.rstrip('.')}. Approve if it did, to go on. Reject if it did not."
        )
        return self._pause("approval", ask=ask, input={"url": checkpoint.url, "why": why})

    def _broken(self, cause: str, last: Checkpoint | None) -> Ended:
        failure, outputs = self._failure(cause), self._shown()
        try:
            stored_size(outputs)
        except ExpressionError:
            outputs = Run.at(self.plan, last, self.now)._shown() if last else Outputs()
        if last is None or not self.acted:
            return Ended(outputs, failure)
        if last.kind == "visit" and not last.once:
            return Ended(outputs, failure, last)  # the page may read differently next time
        # Nothing can be looked at afresh without acting again, so a retry can only come to the same end.
        end = Checkpoint(
            kind="timer",
            step=self.place,
            made_at=self.now,
            due=self.now,
            input={"failure": failure.message},
            outputs=outputs.steps,
            variables=outputs.variables,
            fields=outputs.fields,
            missing=outputs.missing,
            acted=True,
        )
        return Ended(outputs, failure, end)

    def _failure(self, cause: str) -> Failure:
        message = f"{self.plan.label(self.place)}: {cause}" if self.plan.has_steps else cause
        return Failure(Cause.STEP, message.encode(errors="replace").decode())

    def _read(self, source: str, parse: Callable[[str], float]) -> float:
        text = text_of(source, self._names, strict=True)
        try:
            return parse(text)
        except ValueError as error:
            raise ExpressionError(f"{text[:100]!r} {error}") from None

    def _put(self, outputs: dict[str, Any]) -> None:
        if name := self.plan.steps[self.place].id:
            self.outputs[name] = outputs

    def _forget(self) -> None:
        """Make null the outputs of this step and those inside it, which an earlier round may have left."""
        places = [self.place]
        for place in places:
            step = self.plan.steps[place]
            if step.id:
                self.outputs[step.id] = None
            if isinstance(step, Loop):
                places += self.plan.bodies[place]

    def _shown(self) -> Outputs:
        return Outputs(fields=self.fields, missing=self.missing, steps=self.outputs, variables=self.variables)

    def _pause(self, kind: Kind, **needs: Any) -> Paused:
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
