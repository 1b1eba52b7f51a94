"""The filters and tests that an expression may use. Jinja's own stand, where they are bounded and never guess."""

import math
import re
from collections.abc import Callable, Hashable, Iterator
from decimal import ROUND_HALF_UP, Decimal
from functools import partial, reduce, wraps
from typing import Any

from jinja2 import Environment, Undefined, pass_context
from jinja2.runtime import Context

from crawler.model.fields import Price
from crawler.workflow.operators import calculate, comparable, compare, joined, live, look_up
from crawler.workflow.values import ExpressionError, as_data, as_text, make_room, spend

Function = Callable[..., Any]


def _default(value: Any, default_value: Any = "", boolean: bool = False) -> Any:
    return default_value if value is None or (boolean and not value) else value


def _float(value: Any, default: Any = None) -> Any:
    try:
        number = float(live(value))
    except (TypeError, ValueError):
        return default
    return number if math.isfinite(number) else default


def _int(value: Any, default: Any = None) -> Any:
    if isinstance(value, int) or (isinstance(value, str) and re.fullmatch(r"\s*[-+]?\d+\s*", value)):
        return int(value)
    return default if (number := _float(value)) is None else int(number)


def _round(value: Any, precision: int = 0) -> Any:
    if not -20 <= precision <= 20:
        raise ExpressionError("round takes at most 20 places. Give fewer.")
    if isinstance(number := live(value), Price):
        return round(number, precision)
    exact = Decimal(str(+number)).quantize(Decimal(1).scaleb(-precision), ROUND_HALF_UP)
    return float(exact) if precision > 0 else int(exact)


def _column(values: list[Any], attribute: str | int | None) -> list[Any]:
    keys = [] if attribute is None else [int(key) if key.isdecimal() else key for key in str(attribute).split(".")]
    spend(len(values) * len(keys))
    return [reduce(look_up, keys, value) for value in values]


def _ranked(values: list[Any], attribute: str | None, *, falling: bool) -> tuple[list[Any], list[Any]]:
    """The values in order, with ties as they came, and those that have no place in it."""
    pairs = list(zip(_column(values, attribute), values, strict=True))
    known = [(key.casefold() if isinstance(key, str) else live(key), value) for key, value in pairs if key is not None]
    known.sort(key=lambda pair: pair[0], reverse=falling)
    return [value for _, value in known], [value for key, value in pairs if key is None]


def _sort(values: list[Any], reverse: bool = False, *, attribute: str | None = None) -> list[Any]:
    known, unknown = _ranked(values, attribute, falling=bool(reverse))
    return known + unknown


def _unique(values: list[Any], *, attribute: str | None = None) -> list[Any]:
    firsts: dict[Hashable, Any] = {}
    for key, value in zip(_column(values, attribute), values, strict=True):
        firsts.setdefault(comparable(key), value)
    return list(firsts.values())


def _replace(value: Any, old: str, new: str, count: int = -1) -> str:
    text, old, new = as_text(value), as_text(old), as_text(new)
    make_room(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new, count)


def _format(pattern: str, *values: Any) -> str | None:
    if re.search(r"%(?![-+0 ]?\d{0,2}(?:\.\d{1,2})?[sdfxX])", pattern.replace("%%", "")):
        raise ExpressionError("format takes %s, %d, %f and %x, with widths up to 99, as in %05d or %.2f.")
    return None if None in values else pattern % tuple(map(live, values))


def _on_text(function: Function) -> Function:
    return lambda value, *others, **options: function(as_text(value), *others, **options)


def _at_edge(method: Function) -> Function:
    return _on_text(lambda text, edge: method(text, edge if isinstance(edge, str) else tuple(edge or ())))


def _test(sign: str) -> Function:
    return lambda left, right: compare(left, sign, right)


def _bounded(name: str, function: Function) -> Function:
    """Null stays null. The result is data, and is charged for, as what went in is."""
    takes_null = name in ("default", "int", "float")
    passed = getattr(function, "jinja_pass_arg", None)

    @pass_context
    def bounded(context: Context, value: Any, *others: Any, **options: Any) -> Any:
        value = None if isinstance(value, Undefined) else value
        if value is None and not takes_null:
            return None
        if name not in ("length", "default", "first", "last"):
            as_data([value, others, options])
        wanted = {"context": context, "eval_context": context.eval_ctx, "environment": context.environment}
        first = [wanted[passed.name]] if passed else []
        result = function(*first, value, *others, **options)
        if isinstance(result, Iterator):
            return [as_data(None if isinstance(item, Undefined) else item) for item in result]
        return as_data(None if isinstance(result, Undefined) else result)

    return bounded


def _false_of_null(function: Function) -> Function:
    @wraps(function)
    def test(value: Any, *others: Any) -> bool:
        return value is not None and None not in others and bool(function(value, *others))

    return test


_STOCK: Any = Environment()
_JINJAS = ("first", "last", "length", "list", "map", "reject", "rejectattr", "reverse", "select", "selectattr")
_OWN: dict[str, Function] = {
    "abs": lambda value: abs(live(value)),
    "default": _default,
    "endswith": _at_edge(str.endswith),
    "float": _float,
    "format": _format,
    "int": _int,
    "join": lambda values, d="", attribute=None: joined(_column(values, attribute), d),
    "lower": _on_text(str.lower),
    "max": lambda values, *, attribute=None: look_up(_ranked(values, attribute, falling=True)[0], 0),
    "min": lambda values, *, attribute=None: look_up(_ranked(values, attribute, falling=False)[0], 0),
    "replace": _replace,
    "round": _round,
    "sort": _sort,
    "split": _on_text(str.split),
    "startswith": _at_edge(str.startswith),
    "string": as_text,
    "sum": lambda values, attribute=None: reduce(partial(calculate, "+"), _column(values, attribute), 0),
    "trim": _on_text(str.strip),
    "unique": _unique,
    "upper": _on_text(str.upper),
}
_ALL: dict[str, Function] = {name: _STOCK.filters[name] for name in _JINJAS} | _OWN
FILTERS = {name: _bounded(name, function) for name, function in sorted(_ALL.items())}

_SIGNS = {
    "eq": ("eq", "==", "equalto"),
    "ne": ("ne", "!="),
    "lt": ("lt", "<"),
    "lteq": ("le", "<="),
    "gt": ("gt", ">"),
    "gteq": ("ge", ">="),
    "in": ("in",),
}
TESTS: dict[str, Function] = {
    "none": lambda value: value is None,
    "defined": lambda value: value is not None,
    "containing": lambda whole, part: compare(part, "in", whole),
    "startingwith": _false_of_null(_OWN["startswith"]),
    "endingwith": _false_of_null(_OWN["endswith"]),
    **{name: _STOCK.tests[name] for name in ("true", "false", "number", "string")},
    "odd": lambda value: calculate("%", value, 2) == 1,
    "even": lambda value: calculate("%", value, 2) == 0,
    **{name: _test(sign) for sign, names in _SIGNS.items() for name in names},
}
