"""Jinja's sandbox, with its syntax tree rewritten so that every operation goes through our bounded ones."""

import difflib
import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from jinja2 import nodes
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from crawler.workflow import operators
from crawler.workflow.filters import FILTERS, TESTS
from crawler.workflow.values import ExpressionError, as_data

_METHODS = {name: name for name in ("endswith", "lower", "replace", "split", "startswith", "upper")} | {"strip": "trim"}
# Where these filters take the name of a test or of another filter.
_NAMES_AT = {"select": 0, "reject": 0, "selectattr": 1, "rejectattr": 1, "map": 0}


def _chain(first: Any, *rest: Any) -> bool:
    sides = pairwise([first, *rest[1::2]])
    return all(operators.compare(left, sign, right) for sign, (left, right) in zip(rest[::2], sides, strict=True))


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset(operators.ARITHMETIC)
    intercepted_unops = frozenset("+-")

    def __init__(self) -> None:
        # A template has no comments, so that "{#" in a URL or a selector stays where it is.
        super().__init__(optimized=False, keep_trailing_newline=True, comment_start_string="\0{#")
        self.globals.clear()
        self.tests = dict(TESTS)
        # The space keeps these out of reach of an expression.
        self.filters = FILTERS | {
            " chain": _chain,
            " cut": lambda value, *bounds: as_data(operators.cut(value, *bounds)),
            " join": lambda *values: None if None in values else operators.joined(list(values)),
            " range": operators.whole_numbers,
        }

    def getattr(self, obj: Any, attribute: str) -> Any:
        return operators.look_up(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        return operators.look_up(obj, argument)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        return operators.calculate(operator, left, right)

    def call_unop(self, context: Context, operator: str, arg: Any) -> Any:
        return operators.calculate(operator, 0, arg)


class Rewriter(NodeTransformer):
    """Also refuses what an expression may not do, so that this is known before it runs."""

    def visit_Name(self, node: nodes.Name) -> nodes.Node:
        return nodes.Const(None) if node.name == "null" else node

    def visit_Const(self, node: nodes.Const) -> nodes.Node:
        if node.value == math.inf:  # Jinja would write it as a name that Python does not know
            raise ExpressionError("a number in it is too large. Give a smaller one.")
        if isinstance(node.value, str):  # JSON's way to write an emoji is a pair of escapes. Half a pair is no text
            node.value = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return node

    def visit_CondExpr(self, node: nodes.CondExpr) -> nodes.Node:
        node.expr2 = node.expr2 or nodes.Const("")
        return self.generic_visit(node)

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        self.generic_visit(node)
        return _applied(" join", node.nodes)

    def visit_Getitem(self, node: nodes.Getitem) -> nodes.Node:
        self.generic_visit(node)
        if not isinstance(node.arg, nodes.Slice):
            return node
        bounds = (node.arg.start, node.arg.stop, node.arg.step)
        return _applied(" cut", [node.node, *(bound or nodes.Const(None) for bound in bounds)])

    def visit_Compare(self, node: nodes.Compare) -> nodes.Node:
        self.generic_visit(node)
        first, *others = node.ops
        if not others and first.op in ("eq", "ne") and nodes.Const(None) in (node.expr, first.expr):
            return node  # it asks whether a value is missing
        return _applied(" chain", [node.expr, *(part for op in node.ops for part in (nodes.Const(op.op), op.expr))])

    def visit_Call(self, node: nodes.Call) -> nodes.Node:
        called = node.node
        if not (node.kwargs or node.dyn_args or node.dyn_kwargs):
            if isinstance(called, nodes.Name) and called.name == "range" and node.args:
                return _applied(" range", map(self.visit, node.args))
            if isinstance(called, nodes.Getattr) and called.attr in _METHODS:
                return _applied(_METHODS[called.attr], map(self.visit, [called.node, *node.args]))
        raise ExpressionError(f"only range() and {', '.join(_METHODS)} can be called. Use a filter: rows | length.")

    def visit_Filter(self, node: nodes.Filter) -> nodes.Node:
        _check_known("filter", node.name, FILTERS)
        if (at := _NAMES_AT.get(node.name)) is not None and at < len(node.args):
            kind, known = ("filter", FILTERS) if node.name == "map" else ("test", TESTS)
            if not isinstance(named := node.args[at], nodes.Const):
                raise ExpressionError(f"{node.name} takes the name of a {kind}. Put that name in quotes.")
            _check_known(kind, str(named.value), known)
        return self._without_stars(node)

    def visit_Test(self, node: nodes.Test) -> nodes.Node:
        _check_known("test", node.name, TESTS)
        return self._without_stars(node)

    def _without_stars(self, node: nodes.Filter | nodes.Test) -> nodes.Node:
        if node.dyn_args or node.dyn_kwargs:
            raise ExpressionError(f"{node.name} cannot take * or ** arguments. Write each one out.")
        return self.generic_visit(node)


def _applied(name: str, arguments: Iterable[nodes.Expr]) -> nodes.Filter:
    first, *rest = arguments
    return nodes.Filter(first, name, rest, [], None, None)


def _check_known(kind: str, name: str, known: Iterable[str]) -> None:
    if name not in known:
        near = "".join(f'Did you mean "{one}"? ' for one in difflib.get_close_matches(name, known, n=1))
        words = ", ".join(filter(str.isalpha, known))
        raise ExpressionError(f"there is no {kind} {name[:100]!r}. {near}The {kind}s are {words}.")
