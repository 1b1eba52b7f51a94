"""A field: one named, typed value to read from a page. And the price, which is the one type that JSON lacks."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import force_setattr

FieldType = Literal["text", "number", "price", "date", "bool", "url", "exists", "rows"]
ProductFact = Literal["name", "price", "former_price", "on_sale", "in_stock"]
_PRODUCT_TYPES = {"name": "text", "price": "price", "former_price": "price", "on_sale": "bool", "in_stock": "bool"}


class Field(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """At most one of `css`, `xpath`, `json_ld`, `json` and `product` says where it is. In rows, none is the row."""

    css: str | None = None
    xpath: str | None = None
    json_ld: str | None = None  # a type and then keys, such as Product.offers.price
    json: str | None = None  # keys into a response that is JSON, or into a row that is
    product: ProductFact | None = None  # of the page's main product. It has a type of its own
    attr: str | None = None  # to read in place of the element's text
    pattern: str | None = None  # narrows the text to its first group, or to the whole match
    type: FieldType = "text"
    all: bool = False  # a list of every match
    struck: bool = False  # read the former price, which is struck through, and not the present one
    fields: "dict[str, Field]" = {}  # of each row

    def __post_init__(self) -> None:
        if self.product is not None and self.type == "text":
            force_setattr(self, "type", _PRODUCT_TYPES[self.product])


def _decimal(value: object) -> Decimal | None:
    if isinstance(value, Price):
        return value.amount
    if isinstance(value, int | float | Decimal) and not isinstance(value, bool):
        return Decimal(str(value))  # by way of text, so that the float 9.99 is 9.99
    return None


@dataclass(frozen=True, eq=False)
class Price:
    """A number, or a price with no currency, goes with any currency. To order or add two currencies is a TypeError."""

    amount: Decimal
    currency: str | None = None

    @classmethod
    def from_json(cls, value: object) -> "Price | None":
        """The price that `value` is the JSON form of, if it is one."""
        if not isinstance(value, dict) or value.keys() != {"amount", "currency"}:
            return None
        if not isinstance(value["amount"], str) or not isinstance(value["currency"], str | None):
            return None
        try:
            amount = Decimal(value["amount"])
        except ArithmeticError:
            return None
        # An exponent would let a few characters stand for a number too long to print.
        return cls(amount, value["currency"]) if amount.is_finite() and "e" not in value["amount"].lower() else None

    def to_json(self) -> dict[str, str | None]:
        return {"amount": f"{self.amount:f}", "currency": self.currency}

    def __str__(self) -> str:
        return f"{self.amount:f} {self.currency}" if self.currency else f"{self.amount:f}"

    def __float__(self) -> float:
        return float(self.amount)

    def __int__(self) -> int:
        return int(self.amount)

    def __hash__(self) -> int:
        return hash(self.amount)

    def __eq__(self, other: object) -> bool:
        return self.amount == _decimal(other) and not self._clashes(other)

    def __lt__(self, other: object) -> Any:
        return self._apply(operator.lt, other)

    def __le__(self, other: object) -> Any:
        return self._apply(operator.le, other)

    def __gt__(self, other: object) -> Any:
        return self._apply(operator.gt, other)

    def __ge__(self, other: object) -> Any:
        return self._apply(operator.ge, other)

    def __add__(self, other: object) -> Any:
        return self._priced(operator.add, other)

    def __sub__(self, other: object) -> Any:
        return self._priced(operator.sub, other)

    def __rsub__(self, other: object) -> Any:
        return (-self).__add__(other)

    def __mul__(self, other: object) -> Any:
        return NotImplemented if isinstance(other, Price) else self._priced(operator.mul, other)

    def __truediv__(self, other: object) -> Any:
        """One price over another is a plain ratio."""
        if isinstance(other, Price):
            return float(self._apply(operator.truediv, other))
        return self._priced(operator.truediv, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Price":
        return Price(-self.amount, self.currency)

    def __abs__(self) -> "Price":
        return Price(abs(self.amount), self.currency)

    def __round__(self, digits: int = 0) -> "Price":
        return Price(self.amount.quantize(Decimal(1).scaleb(-digits), "ROUND_HALF_UP"), self.currency)

    def _clashes(self, other: object) -> bool:
        return isinstance(other, Price) and len({self.currency, other.currency} - {None}) > 1

    def _apply(self, operation: Callable[[Decimal, Decimal], Any], other: object) -> Any:
        if self._clashes(other):
            raise TypeError(f"{self} and {other} are in different currencies")
        amount = _decimal(other)
        return NotImplemented if amount is None else operation(self.amount, amount)

    def _priced(self, operation: Callable[[Decimal, Decimal], Decimal], other: object) -> Any:
        if (amount := self._apply(operation, other)) is NotImplemented:
            return amount
        return Price(amount, self.currency or (other.currency if isinstance(other, Price) else None))
