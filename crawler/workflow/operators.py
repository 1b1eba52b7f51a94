"""What operators and lookups mean in an expression: null spreads, prices are numbers, and nothing grows unchecked."""

import operator
from collections.abc import Callable, Hashable
from typing import Any

from crawler.model.fields import Price
from crawler.workflow.values import ITEM_COST, ExpressionError, as_data, as_text, make_room, spend

COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "eq": lambda left, right: comparable(left) == comparable(right),
    "ne": lambda left, right: comparable(left) != comparable(right),
    "lt": operator.lt,
    "lteq": operator.le,
    "gt": operator.gt,
    "gteq": operator.ge,
    "in": lambda part, whole: _holds(whole, part),
    "notin": lambda part, whole: not _holds(whole, part),
}
ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": lambda base, power: base**power if abs(power) <= 64 else float(base) ** power,
}
_KINDS = {str: "text", bool: "true or false", int: "a number", float: "a number", Price: "a price", dict: "a table"}


def live(value: Any) -> Any:
    """Prices travel in their JSON form, and become a Price only where one is worked with."""
    return Price.from_json(value) or value


def comparable(value: Any) -> Hashable:
    """Equal for equal values, however their prices are spelled and however deep those lie. It charges for its size."""
    spend(ITEM_COST)
    if isinstance(value := live(value), dict):
        return frozenset((key, comparable(item)) for key, item in value.items())
    return tuple(map(comparable, value)) if isinstance(value, list | tuple) else value


def kind_of(value: Any) -> str:
    return _KINDS.get(type(live(value)), "a list")


def look_up(value: Any, key: Any) -> Any:
    """Only ever reads data, so no attribute of a Python object is within reach."""
    if isinstance(price := live(value), Price):
        return {"amount": float(price), "currency": price.currency}.get(key)
    if isinstance(value, dict):
        return value.get(key) if isinstance(key, str) else None
    if isinstance(value, list | tuple | str) and type(key) is int:
        return value[key] if -len(value) <= key < len(value) else None
    return None


def cut(value: Any, *bounds: int | None) -> Any:
    return None if value is None else value[slice(*bounds)]


def compare(left: Any, sign: str, right: Any) -> bool:
    """False whatever the sign, if either side is missing."""
    if left is None or right is None:
        return False
    left, right = live(left), live(right)
    if sign not in ("in", "notin"):
        if isinstance(left, Price) and isinstance(right, Price) and len({left.currency, right.currency} - {None}) > 1:
            return sign == "ne"  # they differ, and with no exchange rate neither is the lower
        as_data(left)  # which charges for its size
    try:
        return bool(COMPARISONS[sign](left, right))
    except TypeError:
        fix = 'Give the field a type, such as type = "number".'
        raise ExpressionError(f"{kind_of(left)} cannot be compared with {kind_of(right)}. {fix}") from None


def _holds(whole: Any, part: Any) -> bool:
    spend(len(whole))
    if isinstance(whole, str | dict) or isinstance(part, str) or {dict, list, tuple}.isdisjoint(map(type, whole)):
        return part in whole
    return comparable(part) in map(comparable, whole)


def calculate(sign: str, left: Any, right: Any) -> Any:
    if left is None or right is None:
        return None
    left, right = live(left), live(right)
    if sign == "+" and isinstance(left, str) and isinstance(right, str):
        return joined([left, right])
    if sign == "+" and isinstance(left, list | tuple) and isinstance(right, list | tuple):
        return as_data([*left, *right])
    if all(isinstance(side, int | float | Price) for side in (left, right)):
        if sign in ("/", "//", "%") and right == 0:
            return None
        if (result := ARITHMETIC[sign](left, right)) is not NotImplemented:
            return as_data(result)
    fix = 'Join texts with ~, or give the field a type, such as type = "number".'
    raise ExpressionError(f"{sign} does not work on {kind_of(left)} and {kind_of(right)}. {fix}")


def joined(values: list[Any], between: str = "") -> str:
    texts = [as_text(value) for value in values]
    make_room(sum(map(len, texts)) + len(between) * len(texts))
    return between.join(texts)


def whole_numbers(*bounds: int | None) -> list[int] | None:
    if None in bounds:
        return None
    numbers = range(*bounds)  # type: ignore[arg-type]
    if len(numbers) > 100_000:
        raise ExpressionError("a range holds at most 100,000 numbers. Give a shorter one.")
    spend(len(numbers) * ITEM_COST)
    return list(numbers)
