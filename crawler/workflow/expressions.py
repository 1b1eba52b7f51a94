"""Conditions and templates over any names, whose values are those of JSON, or Prices.

    expression("new.price < old.price").holds({"old": old_fields, "new": new_fields})
    template("Now {{ new.price }}").text({"new": new_fields})

Both raise ExpressionError: for a fault in the source when they are made, and for one in the values when they are used.
`references` says what they read, for a check of names before any run.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from jinja2 import TemplateError, TemplateSyntaxError, nodes
from jinja2.environment import TemplateExpression
from jinja2.parser import Parser

from crawler.workflow.escaping import Filled, Part
from crawler.workflow.operators import joined
from crawler.workflow.sandbox import Rewriter, Sandbox
from crawler.workflow.values import Allowance, ExpressionError, as_data

__all__ = ["Expression", "ExpressionError", "Template", "expression", "template"]

LONGEST_SOURCE = 10_000

_SANDBOX = Sandbox()


class Expression:
    def __init__(self, source: str, tree: nodes.Expr) -> None:
        self.source = source
        tree = Rewriter().visit(tree)
        self.references: set[tuple[str | int, ...]] = set()  # such as ("after", "price")
        self.other_keys: set[str] = set()  # that it may read of values with no name, as in map(attribute="price")
        self._gather(tree)
        self._names = {str(reference[0]) for reference in self.references}
        body = nodes.Template([nodes.Assign(nodes.Name("result", "store"), tree)])
        body.set_lineno(1).set_environment(_SANDBOX)
        self._compiled = TemplateExpression(_SANDBOX.from_string(body), undefined_to_none=True)

    def value(self, names: Mapping[str, Any]) -> Any:
        """The result as JSON data. A name that is not given is null."""
        with Allowance():
            try:
                return as_data(self._compiled({name: names.get(name) for name in self._names}))
            except ExpressionError as error:
                raise type(error)(f"in {self.source[:100]!r}, {error}") from None
            except (TemplateError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
                cause = "a number is out of range" if isinstance(error, ArithmeticError) else str(error)[:200]
                fix = "Check the types of its values."
                raise ExpressionError(f"{self.source[:100]!r} cannot be worked out: {cause}. {fix}") from None

    def holds(self, names: Mapping[str, Any]) -> bool:
        return bool(self.value(names))

    def _gather(self, node: nodes.Node) -> None:
        keys: list[str | int] = []
        while True:
            if isinstance(node, nodes.Getattr):
                keys.insert(0, node.attr)
            elif isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
                keys.insert(0, node.arg.value)
            else:
                break
            node = node.node
        if isinstance(node, nodes.Name):
            self.references.add((node.name, *keys))
            return
        self.other_keys.update(map(str, keys), str(node.value).split(".") if isinstance(node, nodes.Const) else ())
        for child in node.iter_child_nodes():
            self._gather(child)


class Template:
    def __init__(self, source: str, pieces: list[str | Expression]) -> None:
        self.source = source
        self._pieces = pieces
        inner = [piece for piece in pieces if isinstance(piece, Expression)]
        self.references = {reference for one in inner for reference in one.references}
        self.other_keys = {key for one in inner for key in one.other_keys}

    def parts(self, names: Mapping[str, Any], *, strict: bool = False) -> list[Part]:
        """Its own text and its values, kept apart for crawler.workflow.escaping. `strict` refuses a null."""
        with Allowance():
            parts = [one if isinstance(one, str) else Filled(one.value(names), self.source) for one in self._pieces]
        for part in parts:
            if strict and isinstance(part, Filled) and part.value is None:
                raise part.refused("is null. Guard the step with if, or give a fallback with | default(...)")
        return parts

    def sample(self, value: Any) -> list[Part]:
        """Its parts with `value` in every place, to check the text around them."""
        return [one if isinstance(one, str) else Filled(value, self.source) for one in self._pieces]

    def text(self, names: Mapping[str, Any], *, strict: bool = False) -> str:
        with Allowance():
            return joined([one if isinstance(one, str) else one.value for one in self.parts(names, strict=strict)])


@lru_cache(maxsize=4096)
def expression(source: str) -> Expression:
    with _reading(source, "an expression"):
        parser = Parser(_SANDBOX, source, state="variable")
        tree = parser.parse_expression()
        if not parser.stream.eos:
            parser.fail(f"unexpected {parser.stream.current.value!r}")
        return Expression(source, tree)


@lru_cache(maxsize=4096)
def template(source: str) -> Template:
    with _reading(source, "a template"):
        pieces: list[str | Expression] = []
        for output in _SANDBOX.parse(source).body:
            if not isinstance(output, nodes.Output):
                fix = 'Write {{ "a" if test else "b" }}, or {{ names | join(", ") }}.'
                raise ExpressionError(f"a template takes no {{% statements %}}. {fix}")
            pieces += [
                one.data if isinstance(one, nodes.TemplateData) else Expression(source, one) for one in output.nodes
            ]
        return Template(source, pieces)


@contextmanager
def _reading(source: str, kind: str) -> Iterator[None]:
    if len(source) > LONGEST_SOURCE:
        raise ExpressionError(f"it is over {LONGEST_SOURCE:,} characters long. Split it up with set steps.")
    try:
        yield
    except TemplateSyntaxError as error:
        raise ExpressionError(f"this is not {kind} ({(error.message or '')[:100]}). {_fix(source, kind)}") from None
    except (RecursionError, SyntaxError, MemoryError, ValueError):  # as Python's own compiler has it
        raise ExpressionError("it is too long or too deeply nested. Split it up with set steps.") from None
    except (ArithmeticError, TypeError) as error:
        raise ExpressionError(f"it cannot be worked out: {error}. Check the types of its values.") from None


def _fix(source: str, kind: str) -> str:
    if re.search("[“”„‘’]", source):
        return "If its curly quotes mark text, use straight ones."
    if kind == "a template":
        return 'Write it like "Now {{ after.price }}".'
    if "{{" in source:
        return "Leave out the {{ }}."
    return "Write it like \"after.price < 10 and not after.title == 'Sold'\", with text in quotes."
