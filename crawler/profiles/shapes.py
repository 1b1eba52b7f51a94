"""Holding TOML data against a msgspec type, so that any key declared there gets a message that helps.

msgspec's own errors hide the keys of tables and offer no fix. Text is quoted only where it was meant as one of a few
words, because any other text may be a secret in the wrong place.
"""

from collections.abc import Mapping
from datetime import date, time
from typing import Any

from msgspec import inspect as shape

from crawler.model.profile import Meaning, Settings
from crawler.profiles.meanings import understood
from crawler.profiles.mistakes import KeyPath, Mistake, listed, quoted, suggestion, written

_DEEPEST = 60
_LISTS = (shape.VarTupleType, shape.ListType)
_TABLES = (shape.StructType, shape.DictType)
_FOUND = {bool: "true or false", int: "a number", float: "a fraction", str: "text", list: "a list", dict: "a table"}


class Checker:
    """Each method returns its value in the one form that the type takes, or raises Mistake."""

    def __init__(self, root: type) -> None:
        info = shape.type_info(root)
        assert isinstance(info, shape.StructType)
        self.keys = _keys_of(info)

    def table(self, table: Settings, keys: Mapping[str, shape.Type], path: KeyPath) -> Settings:
        if len(path) > _DEEPEST:
            raise Mistake("its tables are nested too deeply. Flatten them.", path[:2])
        for key in table:
            if key not in keys:
                raise Mistake(self._unknown(key, keys), (*path, key))
        return {key: self.value(value, keys[key], (*path, key)) for key, value in table.items()}

    def value(self, value: Any, kind: shape.Type, path: KeyPath) -> Any:
        match kind:
            case shape.Metadata():
                if _stands_for_text(value, kind):
                    value = value.isoformat() if isinstance(value, date | time) else str(value)
                value = self.value(value, kind.type, path)
                meaning: Meaning | None = (kind.extra or {}).get("means")
                return understood(value, meaning, path) if meaning else value
            case shape.UnionType():
                return self._one_of(value, kind, path)
            case shape.StructType() if isinstance(value, dict):
                return self._struct(value, kind, path)
            case shape.DictType() if isinstance(value, dict):
                return self._named(value, kind, path)
            case shape.VarTupleType() | shape.ListType() if isinstance(value, list):
                return [self.value(item, kind.item_type, (*path, at)) for at, item in enumerate(value)]
            case shape.VarTupleType() | shape.ListType() if _fits(value, kind):
                return [self.value(value, kind.item_type, path)] if value else []
            case shape.LiteralType() if isinstance(value, str):
                return _choice(value, kind.values, path)
            case shape.IntType() | shape.FloatType() if _fits(value, kind):
                if not _within(value, kind):
                    raise Mistake(f"the number is out of range. Give {_wanted(kind)}.", path)
                return value
            case shape.BoolType() | shape.StrType() if _fits(value, kind):
                return value
            case shape.AnyType():
                return value
        raise _wrong_type(value, kind, path)

    def _one_of(self, value: Any, union: shape.UnionType, path: KeyPath) -> Any:
        if value == "" and union.includes_none and not any(isinstance(key, int) for key in path):
            return None  # TOML has no null with which to take back an inherited value. Lists inherit nothing
        fitting = [kind for kind in union.types if _fits(value, kind)]
        if not fitting:
            raise _wrong_type(value, union, path)
        tagged = {kind.tag: kind for kind in fitting if isinstance(kind, shape.StructType) and kind.tag_field}
        if not tagged:
            return self.value(value, fitting[0], path)
        key, tags = str(next(iter(tagged.values())).tag_field), shape.LiteralType(tuple(map(str, tagged)))
        if key not in value:
            raise Mistake(f"this key is missing. Set it to {_wanted(tags)}.", (*path, key))
        return self._struct(value, tagged[self.value(value[key], tags, (*path, key))], path)

    def _struct(self, table: Settings, kind: shape.StructType, path: KeyPath) -> Settings:
        checked = self.table(table, _keys_of(kind), path)
        for field in kind.fields:
            if field.required and field.encode_name not in table:
                wanted = "a list of steps" if field.name == "steps" else _wanted(field.type)
                wanted += ", so that the loop is sure to end" * (field.name == "max")
                raise Mistake(f"this key is missing. Set it to {wanted}.", (*path, field.encode_name))
        return checked

    def _named(self, table: Settings, kind: shape.DictType, path: KeyPath) -> Settings:
        """A table whose keys the user chooses."""
        checked: Settings = {}
        for key, value in table.items():
            name = self.value(key, kind.key_type, path)
            if name in checked:
                raise Mistake("is given twice, in two spellings. Keep one of the two.", (*path, name))
            checked[name] = self.value(value, kind.value_type, (*path, name))
        return checked

    def _unknown(self, key: str, keys: Mapping[str, shape.Type]) -> str:
        if key in self.keys:
            fix = f"Move it above the first [table] of the file. The keys here are {listed(keys, 'and')}."
            return f"this key does not belong in this table. {fix}"
        for name, kind in keys.items():
            if isinstance(kind, shape.StructType) and key in _keys_of(kind):
                return f"there is no such key here. Did you mean {written((name, key))}?"
        return f"there is no such key. {suggestion(key, keys)}The keys here are {listed(keys, 'and')}."


def _keys_of(kind: shape.StructType) -> dict[str, shape.Type]:
    tag: dict[str, shape.Type] = {kind.tag_field: shape.LiteralType((str(kind.tag),))} if kind.tag_field else {}
    return tag | {field.encode_name: field.type for field in kind.fields}


def _fits(value: Any, kind: shape.Type) -> bool:
    """Whether `value` is the right sort of thing, whatever is in it. One string can stand for a list."""
    if isinstance(kind, shape.Metadata):
        return _stands_for_text(value, kind) or _fits(value, kind.type)
    if isinstance(kind, shape.UnionType):
        return any(_fits(value, one) for one in kind.types)
    if isinstance(kind, _LISTS):
        return isinstance(value, list) or (isinstance(value, str) and _fits(value, kind.item_type))
    takes: dict[type, tuple[type, ...]] = {
        bool: (shape.BoolType,),
        int: (shape.IntType, shape.FloatType),
        float: (shape.FloatType,),
        str: (shape.StrType, shape.LiteralType),
        dict: _TABLES,
    }
    return isinstance(kind, takes.get(type(value), ()))


def _stands_for_text(value: Any, kind: shape.Metadata) -> bool:
    is_plain = isinstance(value, date | time | float) or (isinstance(value, int) and value.bit_length() <= 64)
    return is_plain and "as_text" in (kind.extra or {})


def _within(number: float, kind: shape.IntType | shape.FloatType) -> bool:
    return (
        (kind.ge is None or number >= kind.ge)
        and (kind.gt is None or number > kind.gt)
        and (kind.le is None or number <= kind.le)
        and (kind.lt is None or number < kind.lt)
    )


def _choice(word: str, choices: tuple[Any, ...], path: KeyPath) -> str:
    if (plain := word.strip().lower()) in choices:
        return plain
    fix = f"{suggestion(word, choices)}Give {listed(map(quoted, choices))}."
    raise Mistake(f"{quoted(word)} is not one of the choices. {fix}", path)


def _wrong_type(value: Any, kind: shape.Type, path: KeyPath) -> Mistake:
    fix = f"Give {_wanted(kind)}"
    if isinstance(value, str) and isinstance(kind, shape.BoolType | shape.IntType | shape.FloatType):
        fix += ", without quotes"
    elif isinstance(value, dict) and isinstance(kind, _LISTS) and _fits(value, kind.item_type):
        fix += f", each under [[{written(tuple(key for key in path if isinstance(key, str)))}]]"
    elif isinstance(value, str) and isinstance(kind, shape.StructType) and "css" in _keys_of(kind):
        fix = 'Write it like { css = ".price", type = "price" }'
    return Mistake(f"it cannot be {_FOUND.get(type(value), 'a date or time')}. {fix}.", path)


def _wanted(kind: shape.Type) -> str:
    match kind:
        case shape.Metadata():
            return _wanted(kind.type)
        case shape.UnionType():
            return listed(dict.fromkeys(_wanted(one) for one in kind.types if not isinstance(one, shape.NoneType)))
        case shape.LiteralType():
            return listed(quoted(str(value)) for value in kind.values)
        case shape.IntType() | shape.FloatType():
            bounds = {"from": kind.ge, "above": kind.gt, "up to": kind.le, "below": kind.lt}
            span = "".join(f" {word} {bound}" for word, bound in bounds.items() if bound is not None)
            return ("a whole number" if isinstance(kind, shape.IntType) else "a number") + span
        case shape.VarTupleType() | shape.ListType():
            return f"a list in which each item is {_wanted(kind.item_type)}"
        case shape.StructType() if not kind.tag_field:
            return f"a table with the keys {listed(_keys_of(kind), 'and')}"
        case shape.StructType() | shape.DictType():
            return "a table, like { name = value }"
        case shape.BoolType():
            return "true or false"
        case shape.StrType():
            return "text in quotes"
    raise TypeError(f"a profile cannot hold {kind}")
