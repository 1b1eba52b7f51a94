"""The names that a workflow's expressions may use at each step, and what each of them holds."""

import re
from collections.abc import Iterable
from typing import TypeAlias

from crawler.model.fields import Field
from crawler.model.steps import Approval, Each, Loop, Notify, Set, Sleep, Step, Visit
from crawler.profiles.mistakes import KeyPath, Mistake, listed, quoted, suggestion, written

# A table by its keys, or a list by its items. None is a value of which nothing is known.
Shape: TypeAlias = "dict[str, Shape] | list[Shape] | None"
Scope = dict[str, Shape]

VISIT_OUTPUTS = ("url", "final_url", "status", "title", "ok", "error", "markdown", "links")
# A field takes the place of these, since shops have titles and lists have links of their own.
REPLACEABLE_OUTPUTS = ("title", "links")

_RESERVED = frozenset(
    {"url", "now", "round", "range", "self", "null", "none", "true", "false", "None", "True", "False"}
    | {"and", "or", "not", "in", "is", "if", "else"}
)


def check_name(name: str, path: KeyPath, *, taken: Iterable[str] = ()) -> None:
    if not name.isidentifier() or len(name) > 100:
        example = re.sub(r"\W+", "_", name[:40]).strip("_0123456789") or "first_look"
        fix = f"Use letters, digits and _, and start with a letter, like {quoted(example)}."
        raise Mistake(f"{quoted(name)} cannot be used in an expression. {fix}", path)
    if name in _RESERVED:
        raise Mistake(f"{quoted(name)} has a meaning of its own in expressions. Choose another name.", path)
    if name in taken:
        raise Mistake(f"{quoted(name)} is the id of another step. Choose another name.", path)


def outputs_of(step: Step, profile_fields: Scope) -> Shape:
    match step:
        case Visit():
            fields = profile_fields if step.takes_profile_fields else shapes_of(step.fields or {})
            read: Scope = {action.name: None for action in step.actions if action.name}
            return {**_plain(*VISIT_OUTPUTS), "links": [{}], **fields, **read}
        case Sleep() | Notify():
            return _plain("ok")
        case Approval():
            return _plain("approved", "note", "timed_out")
        case Set():
            return dict.fromkeys(step.values)
        case Loop():
            return _plain("rounds", "ran_out")
        case Each():
            result = _plain("outcome", "error") | dict.fromkeys(("value", "fields", "missing", "steps", "variables"))
            return _plain("count", "failed", "left_out") | {"results": [result]}


def shapes_of(fields: dict[str, Field]) -> Scope:
    return {name: _shape_of(field) for name, field in fields.items()}


def _shape_of(field: Field) -> Shape:
    if field.type == "rows":
        return [shapes_of(field.fields)]
    one = _plain("amount", "currency") if field.type == "price" else {}
    return [one] if field.all else one


def _plain(*names: str) -> Scope:
    return {name: {} for name in names}


def resolve(reference: KeyPath, scope: Scope, *, ids: Iterable[str], path: KeyPath) -> Shape:
    """What `reference` holds, if it can exist. `ids` are those of the whole workflow."""
    name = str(reference[0])
    if name not in scope:
        if name in ids:
            fix = "Move that step above this one. What a sub-workflow finds is in the results of its each step."
            raise Mistake(f"the step {quoted(name)} has not run by this point. {fix}", path)
        holders = [f"{holder}.{name}" for holder, shape in scope.items() if isinstance(shape, dict) and name in shape]
        near = f"Did you mean {quoted(holders[-1])}? " if holders else suggestion(name, scope)
        fix = f"{near}Text goes in quotes, and the names here are {listed(scope, 'and')}."
        raise Mistake(f"there is no name {quoted(name)}. {fix}", path)
    shape = scope[name]
    for at, key in enumerate(reference[1:], 1):
        if shape is None or (shape == {} and isinstance(key, int)):
            return None
        if isinstance(shape, list) and isinstance(key, int):
            shape = shape[0]
        elif isinstance(shape, dict) and isinstance(key, str) and key in shape:
            shape = shape[key]
        else:
            if isinstance(shape, list):
                fix = "It is a list: pick an item with [0], or use a filter such as | length."
            else:
                fix = f"{suggestion(str(key), shape)}It has {listed(shape, 'and')}." if shape else "It is one value."
            raise Mistake(f"{written(reference[:at])} has no {quoted(str(key))}. {fix}", path)
    return shape
