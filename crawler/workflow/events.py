"""What an event means for the step that waited for it, and where a run that broke can be taken up again."""

from crawler.model.checkpoint import Answer, Checkpoint, Ended, Event, InDoubt, Joined, Outputs, Paused, Rung, Turn
from crawler.model.failure import DISALLOWED, Cause, Failure
from crawler.model.page import Content
from crawler.model.steps import Approval, Each, Loop, Sleep, Visit
from crawler.model.url import without_password
from crawler.model.visit import Result
from crawler.workflow import children
from crawler.workflow.plan import LARGE_OUTPUTS
from crawler.workflow.run import Run
from crawler.workflow.values import ExpressionError, as_data, stored_size


def receive(run: Run, checkpoint: Checkpoint, event: Event) -> Turn | None:
    step = run.plan.steps[run.place]
    match checkpoint.kind, step, event:
        case "visit", Visit(), Result():
            return _visited(run, checkpoint, step, event)
        case "visit", Visit(), InDoubt():
            return _doubt(run, checkpoint, event.why)
        case "timer", _, Rung() if "failure" in checkpoint.input:
            return Ended(run.shown(), Failure(Cause.STEP, checkpoint.input["failure"]), checkpoint)
        case "timer", Sleep(), Rung():
            run.put({"ok": True})
        case "timer", Loop(), Rung():
            pass
        case "approval", Approval(), Answer():
            run.put({"approved": event.approved, "note": event.note, "timed_out": False})
        case "approval", Approval(), Rung():
            run.put({"approved": step.default == "approve", "note": None, "timed_out": True})
        case "approval", Visit(), Answer() if event.approved:
            run.acted = True
            _note(run, step, checkpoint.input["url"], Result(), "the step's result was lost")
        case "approval", Visit(), Answer():
            said = f"it was rejected, as not having taken effect ({event.note or checkpoint.input['why']})"
            again = run.pause("visit", url=checkpoint.input["url"], once=True).checkpoint
            return Ended(run.shown(), run.failed(said), again)
        case "children", Each(), Joined():
            inner = (run.plan.steps[place] for place in run.plan.inside(run.place))
            run.acted |= any(isinstance(one, Visit) and one.once for one in inner)
            run.put(children.joined(checkpoint.input["values"], event.children, checkpoint.input["left_out"]))
        case _:
            raise TypeError(f"{run.place} waits for {checkpoint.kind}, and was given {type(event).__name__}")
    return None


def _visited(run: Run, checkpoint: Checkpoint, step: Visit, result: Result) -> Turn | None:
    assert checkpoint.url is not None
    failure = result.failure
    # Only this failure shows that nothing was sent. When robots.txt stops a redirect, the site has had the request.
    if failure and step.once and failure != DISALLOWED:
        return _doubt(run, checkpoint, failure.message)
    if failure and not step.optional:
        if run.plan.has_steps:
            message = f"{run.plan.label(run.place)}: {failure.message}"
            failure = Failure(failure.cause, message, failure.retry_after)
        return Ended(run.shown(), failure, checkpoint)
    run.acted |= step.once and not failure
    _note(run, step, checkpoint.url, result, f"the visit failed: {failure.message}" if failure else "")
    return None


def _note(run: Run, step: Visit, url: str, result: Result, why_empty: str) -> None:
    content = result.content or Content()
    if why_empty:
        asked = run.plan.fields_for(url) if step.takes_profile_fields else step.fields or {}
        missing = dict.fromkeys([*asked, *(action.name for action in step.actions if action.name)], why_empty)
        fields = dict.fromkeys(missing)
    else:
        fields, missing = as_data(content.fields), content.missing
    run.fields |= fields
    run.missing = {name: why for name, why in run.missing.items() if name not in fields} | missing
    if step.id:
        large = [name for name in LARGE_OUTPUTS if run.plan.keeps(step.id, name)]
        run.outputs[step.id] = {
            "url": without_password(url),
            "final_url": result.final_url and without_password(result.final_url),
            "status": result.status,
            "title": None if why_empty else content.title,
            "ok": result.failure is None,
            "error": result.failure and result.failure.message,
            **{name: None if why_empty else getattr(content, name) for name in large},
            **fields,
        }


def _doubt(run: Run, checkpoint: Checkpoint, why: str) -> Paused:
    assert checkpoint.url is not None
    ask = (
        f"{run.plan.label(run.place)} is not safe to repeat, and its visit of {without_password(checkpoint.url)} "
        f"may or may not have taken effect: {why.rstrip('.')}. Approve if it did, to go on. Reject if it did not."
    )
    return run.pause("approval", ask=ask, input={"url": checkpoint.url, "why": why})


def broken(run: Run, cause: str, last: Checkpoint | None) -> Ended:
    failure, outputs = run.failed(cause), run.shown()
    try:
        stored_size(outputs)
    except ExpressionError:
        outputs = Run.at(run.plan, last, run.now).shown() if last else Outputs()
    if last is None or not run.acted:
        return Ended(outputs, failure)
    if last.kind == "visit" and not last.once:
        return Ended(outputs, failure, last)  # the page may read differently next time
    # Nothing can be looked at afresh without acting again, so a retry can only come to the same end.
    end = Checkpoint(
        kind="timer",
        step=run.place,
        made_at=run.now,
        due=run.now,
        input={"failure": failure.message},
        outputs=outputs.steps,
        variables=outputs.variables,
        fields=outputs.fields,
        missing=outputs.missing,
        acted=True,
    )
    return Ended(outputs, failure, end)
