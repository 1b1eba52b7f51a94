"""What is known of a workflow before it runs: its steps by place, and what their expressions refer to."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal

from crawler.model.fields import Field
from crawler.model.profile import Profile
from crawler.model.steps import Approval, Each, Loop, Notify, Set, Sleep, Step, Visit, places, walk
from crawler.model.url import hostname_of

Key = tuple[str | int, ...]
Reference = tuple[str | int, ...]  # a name, and the keys that follow it
Syntax = Literal["expression", "template"]

LARGE_OUTPUTS = ("markdown", "links")


def sources(step: Step) -> Iterator[tuple[Key, Syntax, str]]:
    """Each expression and template of the step itself, with its key."""
    found: list[tuple[Key, Syntax, Any]] = [(("if",), "expression", step.condition)]
    match step:
        case Visit():
            found.append((("url",), "template", step.url))
            found += _selectors(step.fields or {}, ("fields",))
            for at, action in enumerate(step.actions):
                keys = [kind for kind in (*action.kinds, "value") if kind != "evaluate"]
                found += [(("actions", at, key), "template", getattr(action, key)) for key in keys]
        case Sleep():
            found += [(("for",), "template", step.duration), (("until",), "template", step.until)]
        case Approval():
            found += [(("ask",), "template", step.ask), (("deadline",), "template", step.deadline)]
        case Notify():
            found.append((("say",), "template", step.say))
        case Set():
            found += [(("values", name), syntax_of(value), value) for name, value in step.values.items()]
        case Loop():
            found += [(("while",), "expression", step.as_long_as), (("until",), "expression", step.until)]
            found.append((("every",), "template", step.every))
        case Each():
            found.append((("in",), "expression", step.over))
    for key, syntax, text in found:
        if isinstance(text, str) and (syntax == "expression" or "{{" in text or "{%" in text):
            yield key, syntax, text


def syntax_of(value: object) -> Syntax:
    """Of one of a `set` step's values."""
    return "template" if isinstance(value, str) and "{{" in value else "expression"


def _selectors(fields: dict[str, Field], within: Key) -> Iterator[tuple[Key, Syntax, Any]]:
    for name, field in fields.items():
        yield (*within, name, "css"), "template", field.css
        yield (*within, name, "xpath"), "template", field.xpath
        yield from _selectors(field.fields, (*within, name, "fields"))


class Plan:
    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self.has_steps = bool(profile.steps)
        top = profile.steps or (Visit(),)
        self.steps = dict(walk(top))
        self.bodies = {"": places(top)} | {
            place: places(step.steps, place) for place, step in self.steps.items() if isinstance(step, Loop | Each)
        }
        self._fields_by_host = {
            host: profile.for_host(host).fields for host, settings in profile.hosts.items() if "fields" in settings
        }

    def label(self, place: str) -> str:
        """How messages name a step."""
        name = self.steps[place].id
        return f"{place} ({name})" if name else place

    def fields_for(self, url: str) -> dict[str, Field]:
        """The profile's own fields, with the overrides for this URL's host."""
        host = hostname_of(url).removesuffix(".") if self._fields_by_host else ""
        while host and host not in self._fields_by_host:
            host = host.partition(".")[2]
        return self._fields_by_host.get(host, self._profile.fields)

    def inside(self, place: str) -> list[str]:
        return [inner for inner in self.steps if inner.startswith(place + ".")]

    def references_inside(self, place: str) -> set[Reference]:
        return {reference for inner in self.inside(place) for reference in self._references[inner]}

    def keeps(self, name: str, output: str) -> bool:
        """Whether any expression may read this large output of the visit that is called `name`."""
        return (name, output) in self._kept

    @cached_property
    def _kept(self) -> set[tuple[str, str]]:
        visits = {step.id for step in self.steps.values() if isinstance(step, Visit) and step.id}
        kept = set()
        for name, *keys in set().union(*self._references.values()):
            if name in visits:
                kept |= {(str(name), output) for output in LARGE_OUTPUTS if keys[:1] == [output]}
            else:  # by way of a variable, a result or a filter, so it could be that of any visit
                kept |= {(visit, output) for visit in visits for output in LARGE_OUTPUTS if output in keys}
        return kept

    @cached_property
    def _references(self) -> dict[str, set[Reference]]:
        found: dict[str, set[Reference]] = {place: set() for place in self.steps}
        for place, step in self.steps.items():
            for _, syntax, text in sources(step):
                from crawler.workflow import expressions

                parsed = expressions.expression(text) if syntax == "expression" else expressions.template(text)
                found[place] |= parsed.references | {("", word) for word in parsed.other_keys}
        return found
