"""Filling in a step's keys. Jinja is imported, and the names are gathered, only for a key that needs them."""

from collections.abc import Callable, Mapping
from typing import Any

from ada_url import URL
from msgspec.structs import replace

from crawler.model.duration import parse_duration, parse_time
from crawler.model.fields import Field
from crawler.model.steps import PageAction
from crawler.model.visit import Action
from crawler.workflow import escaping
from crawler.workflow.escaping import Part

Names = Callable[[], Mapping[str, Any]]


def value_of(source: str, names: Names) -> Any:
    from crawler.workflow.expressions import expression

    return expression(source).value(names())


def text_of(source: str, names: Names, *, strict: bool = False) -> str:
    if "{{" not in source:
        return source
    from crawler.workflow.expressions import template

    return template(source).text(names(), strict=strict)


def _parts(source: str, names: Names) -> list[Part]:
    if "{{" not in source:
        return [source]
    from crawler.workflow.expressions import template

    return template(source).parts(names(), strict=True)


def url_of(source: str, names: Names) -> str:
    return escaping.url(_parts(source.strip(), names))


def link_in(value: Any, own: str) -> str | None:
    """`value` as a URL to visit, if it is one."""
    return with_password_of(own, URL(value).href) if escaping.is_link(value) else None


def with_password_of(own: str, url: str) -> str:
    """Expressions never see the password in the run's own URL. It is put back for a URL of that user and origin."""
    source, target = URL(own), URL(url)
    if source.password and not target.password and (source.origin, source.username) == (target.origin, target.username):
        target.password = source.password
    return target.href


def moment_of(text: str, now: float) -> float:
    """A deadline is a duration from now, or a time."""
    text = text.strip()
    return parse_time(text) if text[:4].isdigit() and text[4:5] == "-" else now + parse_duration(text)


def fields_of(fields: dict[str, Field], names: Names) -> dict[str, Field]:
    return {
        name: replace(
            field,
            css=field.css and escaping.css(_parts(field.css, names)),
            xpath=field.xpath and escaping.xpath(_parts(field.xpath, names)),
            fields=fields_of(field.fields, names),
        )
        for name, field in fields.items()
    }


def actions_of(actions: tuple[PageAction, ...], names: Names) -> tuple[Action, ...]:
    return tuple(_action(action, names) for action in actions)


def _action(action: PageAction, names: Names) -> Action:
    (kind,) = action.kinds
    own = getattr(action, kind)
    value = "" if action.value is None else text_of(str(action.value), names, strict=True)
    if kind == "evaluate":
        return Action(kind=kind, script=own, value=value, name=action.name or "")
    if kind == "press":
        return Action(kind=kind, value=text_of(own, names, strict=True))
    return Action(kind=kind, selector=escaping.css(_parts(own, names)), value=value)
