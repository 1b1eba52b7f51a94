"""One turn of one run: from an event, through the steps that need no waiting, to the next pause or the end."""

from collections.abc import Callable

from msgspec.structs import replace

from crawler.model.checkpoint import Checkpoint, Ended, Event, Paused, Turn
from crawler.model.duration import parse_duration, parse_time
from crawler.model.steps import Approval, Each, Loop, Notify, Set, Sleep, Visit
from crawler.workflow import children
from crawler.workflow.events import broken, receive
from crawler.workflow.filling import link_in, moment_of, text_of, url_of, value_of, with_password_of
from crawler.workflow.plan import syntax_of
from crawler.workflow.run import Run
from crawler.workflow.values import Exhausted, ExpressionError, as_data, spend, spend_step, stored_size

# In the queue, these follow a loop's place. They stand for the moments before and after each of its rounds.
_BEFORE, _AFTER = ":before", ":after"


def take_turn(run: Run, resumed: tuple[Checkpoint, Event] | None = None, *, is_child: bool = False) -> Turn:
    try:
        turn = receive(run, *resumed) if resumed else None
        while turn is None and run.queued:
            spend_step()
            turn = _take(run, run.queued.pop(0))
        turn = turn or Ended(run.shown())
        spend(stored_size(turn.checkpoint if isinstance(turn, Paused) else turn.outputs))
    except ExpressionError as error:
        if is_child and isinstance(error, Exhausted):
            raise
        turn = broken(run, str(error), resumed[0] if resumed else None)
    return replace(turn, notices=run.notices) if run.notices and not is_child else turn


def _take(run: Run, entry: str) -> Turn | None:
    run.place = entry.partition(":")[0]
    step = run.plan.steps[run.place]
    if isinstance(step, Loop) and entry != run.place:
        return _before_round(run, step) if entry.endswith(_BEFORE) else _after_round(run, step)
    if step.condition is not None and not value_of(step.condition, run.names):
        run.forget()
        return None
    if run.place not in run.visited:
        run.visited.append(run.place)
    match step:
        case Visit():
            own = run.given["url"]
            url = own if step.url is None else with_password_of(own, url_of(step.url, run.names))
            run.visit_of(url)  # a template must fail here, where that can be recorded
            return run.pause("visit", url=url, once=step.once)
        case Sleep():
            if step.duration is not None:
                return run.pause("timer", due=run.now + _read(run, step.duration, parse_duration))
            return run.pause("timer", due=_read(run, step.until or "", parse_time))
        case Approval():
            due = _read(run, step.deadline, lambda text: moment_of(text, run.now)) if step.deadline else None
            ask = text_of(step.ask, run.names)
            return run.pause("approval", ask=ask, due=due)
        case Notify():
            spend(len(said := text_of(step.say, run.names)))
            run.notices.append(said)
            run.put({"ok": True})
        case Set():
            for name, value in step.values.items():
                work_out = text_of if syntax_of(value) == "template" else value_of
                run.variables[name] = as_data(work_out(value, run.names) if isinstance(value, str) else value)
            run.put({name: run.variables[name] for name in step.values})
        case Loop():
            run.forget()
            run.loops.append({"step": run.place, "round": 1})
            run.queued.insert(0, run.place + _BEFORE)
        case Each():
            return _branch(run, step)
    return None


def _before_round(run: Run, loop: Loop) -> Turn | None:
    if loop.as_long_as is not None and not value_of(loop.as_long_as, run.names):
        run.put({"rounds": run.loops.pop()["round"] - 1, "ran_out": False})
    else:
        run.queued[:0] = [*run.plan.bodies[run.place], run.place + _AFTER]
    return None


def _after_round(run: Run, loop: Loop) -> Turn | None:
    rounds = run.loops[-1]["round"]
    done = loop.until is not None and bool(value_of(loop.until, run.names))
    run.loops[-1] = {"step": run.place, "round": rounds + 1}
    # `while` is asked before the pause too, so that a loop that is over does not wait another day to say so.
    done = done or (loop.as_long_as is not None and not value_of(loop.as_long_as, run.names))
    if done or rounds >= loop.max:
        run.loops.pop()
        run.put({"rounds": rounds, "ran_out": not done})
        return None
    run.queued.insert(0, run.place + _BEFORE)
    return run.pause("timer", due=run.now + _read(run, loop.every, parse_duration)) if loop.every else None


def _branch(run: Run, step: Each) -> Turn | None:
    found = value_of(step.over, run.names) if isinstance(step.over, str) else as_data(step.over)
    values, left_out = children.chosen(step, found)
    references = run.plan.references_inside(run.place)
    shared = children.needed(run.names(), references) | {"url": run.given["url"]}
    uses_value = any(reference[0] == step.name for reference in references)
    needs_link = not uses_value and children.visits_own_url(step)
    turns: list[Turn] = []
    for value in values:
        link = link_in(value, run.given["url"])
        given = shared | ({step.name: value} if uses_value else {}) | ({"url": link} if link else {})
        child = Run(run.plan, run.now, queued=run.plan.bodies[run.place], given=given)
        child.notices = run.notices  # its first turn is recorded with this one
        if needs_link and not link:  # or else it would visit its parent's page, and pass that off as the link's
            turns.append(Ended(failure=run.failed(children.NOT_A_LINK)))
        else:
            turns.append(take_turn(child, is_child=True))
    ended = [turn for turn in turns if isinstance(turn, Ended)]
    if len(ended) == len(turns):
        run.put(children.joined(values, ended, left_out))
        return None
    return Paused(run.pause("children", input={"values": values, "left_out": left_out}).checkpoint, turns)


def _read(run: Run, source: str, parse: Callable[[str], float]) -> float:
    text = text_of(source, run.names, strict=True)
    try:
        return parse(text)
    except ValueError as error:
        raise ExpressionError(f"{text[:100]!r} {error}") from None
