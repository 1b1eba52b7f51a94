"""The values that a workflow handles, which are those of JSON, and the limits on making them."""

import math
from contextvars import ContextVar
from decimal import Decimal
from typing import Any, Self

import msgspec
import orjson

from crawler.model.fields import Price

MOST_BYTES = 16 * 2**20
MOST_STEPS_A_TURN = 200_000
DEEPEST_VALUE = 100
ITEM_COST = 64  # in characters: about what one item of a list takes, in memory and in time

_MOST_WORK = 256 * 2**20


class ExpressionError(Exception):
    """An expression, a template or its result cannot be used. The message gives the cause and the way out."""


class Allowance:
    """Bounds the work done inside it. Counting, unlike a clock, gives the same result in every process."""

    def __init__(self) -> None:
        self.work = _MOST_WORK
        self.steps = MOST_STEPS_A_TURN

    def __enter__(self) -> Self:
        self._token = _current.set(_current.get(self))  # the outermost one holds
        return self

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)


class Exhausted(ExpressionError):
    """The allowance is spent, for a sub-workflow's parent too."""


_current: ContextVar[Allowance] = ContextVar("allowance")


def spend(work: int) -> None:
    allowance = _current.get()
    allowance.work -= work
    if allowance.work < 0:
        raise Exhausted("it handles too much data at once. Work on shorter texts and lists.")


def spend_step() -> None:
    allowance = _current.get()
    allowance.steps -= 1
    if allowance.steps < 0:
        raise Exhausted(f"more than {MOST_STEPS_A_TURN:,} steps ran with no visit or wait between. Lower a max.")


def make_room(length: int) -> None:
    """Call before building a text of this length."""
    if length > MOST_BYTES:
        raise ExpressionError(f"it would make a text of over {MOST_BYTES >> 20} MiB. Keep it shorter.")
    spend(max(length, 0))


def as_data(value: Any, depth: int = 0) -> Any:
    """`value` as JSON will hand it back, so that a warm process and a cold one see the same."""
    spend(len(value) + ITEM_COST if isinstance(value, str) else ITEM_COST)
    if value is None or type(value) in (str, bool):
        return value
    if depth > DEEPEST_VALUE:
        raise ExpressionError(f"a value nested more than {DEEPEST_VALUE} deep cannot be stored. Flatten it.")
    match value:
        case Price() if abs(value.amount.adjusted()) < 100:
            return value.to_json()
        case int() if -(2**63) <= value < 2**64:
            return value
        case float() | Decimal() if math.isfinite(value):
            return float(value)
        case int() | float() | Decimal() | Price():
            raise ExpressionError("a number that is too large, or is NaN, cannot be stored. Keep it as text.")
        case list() | tuple():
            return [as_data(item, depth + 1) for item in value]
        case dict() if all(type(key) is str for key in value):
            spend(sum(map(len, value)))
            return {key: as_data(item, depth + 1) for key, item in value.items()}
        case dict():
            raise ExpressionError("a table whose keys are not text cannot be stored. Put its keys in quotes.")
    raise ExpressionError(f"a value of the type {type(value).__name__} cannot be stored. Use text, numbers and lists.")


def stored_size(state: object) -> int:
    """Refuses a checkpoint or outputs that the store could not keep. Their values have been through as_data."""
    try:
        size = len(orjson.dumps(state, default=msgspec.to_builtins))
    except orjson.JSONEncodeError as error:
        raise ExpressionError(f"its checkpoint cannot be stored ({error}). Leave that value out.") from None
    if size > MOST_BYTES:
        raise ExpressionError(f"its checkpoint cannot be stored: it is over {MOST_BYTES >> 20} MiB. Keep less data.")
    return size


def as_text(value: Any) -> str:
    """How a value reads in a template."""
    if isinstance(value, str):
        return value
    data = as_data(value)
    if price := Price.from_json(data):
        return str(price)
    if isinstance(data, list):
        return ", ".join(map(as_text, data))
    if isinstance(data, float) and data.is_integer() and abs(data) < 2**53:
        return str(int(data))  # 6 / 2 is page 3, and not page 3.0
    return orjson.dumps(data).decode()
