"""Checking a profile's steps and fields, so that no job starts with a workflow that cannot run."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from crawler.model.duration import parse_duration, parse_time
from crawler.model.fields import Field
from crawler.model.profile import Meaning, Profile
from crawler.model.steps import (
    ACTION_KINDS,
    DEEPEST,
    MOST_STEPS,
    Approval,
    Each,
    Loop,
    Notify,
    PageAction,
    Set,
    Sleep,
    Step,
    Visit,
    walk,
)
from crawler.profiles import names
from crawler.profiles.meanings import understood
from crawler.profiles.mistakes import KeyPath, Mistake, listed, printable, quoted
from crawler.profiles.names import Scope, Shape
from crawler.workflow import escaping
from crawler.workflow.filling import moment_of
from crawler.workflow.plan import sources
from crawler.workflow.values import Allowance, ExpressionError, as_data

_HOLE = re.compile(r"\{\{\s*[\w.]+\s*(?:\|[^{}]*)?\}\}")


def check_steps(profile: Profile) -> None:
    steps = [step for _, step in walk(profile.steps)]
    if len(steps) > MOST_STEPS:
        raise Mistake(f"there are more than {MOST_STEPS:,} steps. Use a loop or an each step.", ("steps",))
    fields = names.shapes_of(profile.fields)
    for host in profile.hosts:
        fields |= names.shapes_of(profile.for_host(host).fields)
    if any(isinstance(step, Visit) and step.takes_profile_fields for step in steps):
        _check_not_outputs(list(fields), ("fields",))
    elif fields:
        fix = "Move them into a visit step, or add a visit with no url and no fields."
        raise Mistake(f"no step would read these fields. {fix}", ("fields",))
    with Allowance():
        _Walk(steps, fields).block(profile.steps, {"url": {}, "now": {}}, ())


def check_fields(fields: dict[str, Field], path: KeyPath) -> None:
    from crawler.extract import field_problem

    for name, field in fields.items():
        for key in ("css", "xpath", "json_ld", "json", "attr", "pattern"):
            if _HOLE.search(getattr(field, key) or ""):
                raise Mistake(
                    "only the css and xpath of a step's field can be a template. Write it out.", (*path, name, key)
                )
        if problem := field_problem(field):
            raise Mistake(printable(problem), (*path, name))


class _Walk:
    def __init__(self, steps: list[Step], profile_fields: Scope) -> None:
        self._ids = {step.id for step in steps if step.id}
        self._seen: set[str] = set()
        self._profile_fields = profile_fields

    def block(self, steps: tuple[Step, ...], scope: Scope, within: KeyPath) -> None:
        """Adds to `scope` the names that the steps leave behind."""
        if not steps:
            raise Mistake("there are no steps in it. Add one, or take it out.", (*within, "steps"))
        if len(within) > 2 * DEEPEST:
            raise Mistake(f"steps are nested more than {DEEPEST} deep. Flatten them.", within)
        for at, step in enumerate(steps):
            path = (*within, "steps", at)
            if step.id is not None:
                names.check_name(step.id, (*path, "id"), taken=self._seen)
                self._seen.add(step.id)
            self._step(step, scope, path)
            if step.id:
                scope[step.id] = names.outputs_of(step, self._profile_fields)

    def _step(self, step: Step, scope: Scope, path: KeyPath) -> None:
        shapes = {
            key: self._source(text, syntax, scope, (*path, *key))
            for key, syntax, text in sources(step)
            if key == ("if",) or not isinstance(step, Set | Loop)  # these two add names of their own first
        }
        match step:
            case Visit():
                _check_visit(step, path)
            case Sleep():
                if (step.duration is None) == (step.until is None):
                    raise Mistake('a sleep takes either for or until. Give one, like for = "3d".', path)
                _check_time(step.duration, parse_duration, (*path, "for"))
                _check_time(step.until, parse_time, (*path, "until"))
            case Approval():
                if not step.ask.strip():
                    raise Mistake("the question is empty. Say what is to be approved.", (*path, "ask"))
                if step.default and not step.deadline:
                    raise Mistake('it applies once a deadline passes. Add one: deadline = "2d".', (*path, "default"))
                _check_time(step.deadline, lambda text: moment_of(text, 0), (*path, "deadline"))
            case Notify():
                if not step.say.strip():
                    raise Mistake("the message is empty. Say what people are to be told.", (*path, "say"))
            case Set():
                self._set(step, scope, path)
            case Loop():
                self._loop(step, scope, path)
            case Each():
                self._each(step, scope, shapes.get(("in",)), path)

    def _set(self, step: Set, scope: Scope, path: KeyPath) -> None:
        if not step.values:
            raise Mistake('it sets nothing. Write it like { count = "count + 1" }.', (*path, "values"))
        for name, value in step.values.items():  # each value can use those before it
            for key, syntax, text in sources(Set(values={name: value})):
                self._source(text, syntax, scope, (*path, *key))
            names.check_name(name, (*path, "values", name), taken=self._ids)
            with _at((*path, "values", name)):
                as_data(value)
            scope[name] = None

    def _loop(self, loop: Loop, scope: Scope, path: KeyPath) -> None:
        _check_time(loop.every, parse_duration, (*path, "every"))
        inner: Scope = scope | {"round": {}}
        self.block(loop.steps, inner, path)
        for key, syntax, text in sources(loop):
            if key != ("if",):
                self._source(text, syntax, inner, (*path, *key))
        scope |= {name: shape for name, shape in inner.items() if name != "round"}

    def _each(self, each: Each, scope: Scope, over: Shape, path: KeyPath) -> None:
        names.check_name(each.name, (*path, "as"), taken=self._ids)
        if isinstance(over, dict):
            fix = "Read the field with all = true, or put the value in [ ]."
            raise Mistake(f"this is one value, and not a list. {fix}", (*path, "in"))
        with _at((*path, "in")):
            as_data(each.over)
        self.block(each.steps, scope | {each.name: over[0] if over else None}, path)

    def _source(self, text: str, syntax: str, scope: Scope, path: KeyPath) -> Shape:
        """Returns what it holds, if it is nothing but a reference."""
        from crawler.workflow.expressions import expression, template

        with _at(path):
            references = (expression(text) if syntax == "expression" else template(text)).references
        shapes = [names.resolve(one, scope, ids=self._ids, path=path) for one in sorted(references, key=str)]
        return shapes[0] if shapes and re.fullmatch(r"[\w.]+", text.strip()) else None


def _check_visit(visit: Visit, path: KeyPath) -> None:
    if visit.url is not None:
        with _at((*path, "url")):
            parts = _sample(visit.url.strip() or " ")
            if isinstance(first := parts[0], escaping.Filled):
                parts[0] = first._replace(value="https://example.com/")
            # In a host's name a number would make an IP address, and in a port a letter would be wrong.
            stand_in = 1 if re.match(r"[^/]*//[^/]*:\{\{", visit.url) else "a"
            escaping.url(
                [parts[0], *(one if isinstance(one, str) else one._replace(value=stand_in) for one in parts[1:])]
            )
    fields = visit.fields or {}
    _check_not_outputs(list(fields), (*path, "fields"))
    with _at((*path, "fields")):
        check_fields(_with_samples(fields), (*path, "fields"))
    taken = set(fields)
    for at, action in enumerate(visit.actions):
        _check_action(action, (*path, "actions", at))
        if action.name is not None:
            if action.name in taken or action.name in names.VISIT_OUTPUTS:
                fix = "Choose another name."
                raise Mistake(f"this visit has a {quoted(action.name)} already. {fix}", (*path, "actions", at, "as"))
            taken.add(action.name)


def _check_not_outputs(fields: list[str], path: KeyPath) -> None:
    for name in fields:
        if name in names.VISIT_OUTPUTS and name not in names.REPLACEABLE_OUTPUTS:
            fix = f'Give the field another name, like "item_{name}".'
            raise Mistake(f"every visit has an output called {quoted(name)}. {fix}", (*path, name))


def _check_action(action: PageAction, path: KeyPath) -> None:
    if len(action.kinds) != 1:
        fix = 'Write each in a table of its own, like { click = "#buy" }.'
        raise Mistake(f"an action takes exactly one of {listed(ACTION_KINDS, 'and')}. {fix}", path)
    (kind,) = action.kinds
    if action.value is None and kind in ("fill", "select"):
        raise Mistake(f'this key is missing. Say what to {kind}, like value = "2".', (*path, "value"))
    if action.value is not None and kind not in ("fill", "select", "evaluate"):
        raise Mistake("only fill, select and evaluate take a value. Take it out.", (*path, "value"))
    if action.name is not None and kind != "evaluate":
        raise Mistake("only evaluate has a result to name. Take it out.", (*path, "as"))
    if not (text := getattr(action, kind)):
        raise Mistake("this is empty. Fill it in, or take the action out.", (*path, kind))
    if kind == "evaluate" and _HOLE.search(text):
        fix = 'Pass it as the argument: { evaluate = "text => ...", value = "{{ name }}" }.'
        raise Mistake(f"a script is never filled in, since text from a page would then run. {fix}", (*path, kind))
    if kind not in ("evaluate", "press"):
        with _at((*path, kind)):
            understood(escaping.css(_sample(text)), Meaning.BROWSER_SELECTOR, (*path, kind))


def _with_samples(fields: dict[str, Field]) -> dict[str, Field]:
    return {
        name: replace(
            field,
            css=field.css and escaping.css(_sample(field.css)),
            xpath=field.xpath and escaping.xpath(_sample(field.xpath)),
            fields=_with_samples(field.fields),
        )
        for name, field in fields.items()
    }


def _sample(text: str) -> list[escaping.Part]:
    if "{{" not in text:
        return [text]
    from crawler.workflow.expressions import template

    return template(text).sample("1")


def _check_time(text: str | None, parse: Callable[[str], float], path: KeyPath) -> None:
    if text is not None and "{{" not in text:
        try:
            parse(text)
        except ValueError as error:
            raise Mistake(f"{quoted(text)} {error}", path) from None


@contextmanager
def _at(path: KeyPath) -> Iterator[None]:
    try:
        yield
    except ExpressionError as error:
        raise Mistake(printable(str(error)), path) from None
