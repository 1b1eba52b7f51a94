"""The steps of a workflow, as a profile gives them."""

from collections.abc import Iterator
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct, field

from crawler.model.fields import Field

MOST_ROUNDS = 100_000
MOST_CHILDREN = 10_000
MOST_STEPS = 1000
DEEPEST = 8

# A profile may give a bare number or a TOML date here. The loader makes text of it, and then judges the text.
When = Annotated[str, Meta(extra={"as_text": True})]
Scalar = str | int | float | bool
ActionKind = Literal["click", "fill", "select", "press", "scroll", "wait_for", "evaluate"]
ACTION_KINDS: tuple[ActionKind, ...] = get_args(ActionKind)


class PageAction(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """One of the first seven keys is set, and says what to do."""

    click: str | None = None
    fill: str | None = None
    select: str | None = None
    press: str | None = None
    scroll: str | None = None
    wait_for: str | None = None
    evaluate: str | None = None
    value: str | int | None = None
    name: str | None = field(name="as", default=None)

    @property
    def kinds(self) -> list[ActionKind]:
        return [kind for kind in ACTION_KINDS if getattr(self, kind) is not None]


class _Step(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True, tag_field="do"):
    id: str | None = None
    condition: str | None = field(name="if", default=None)


class Visit(_Step, frozen=True, kw_only=True, tag="visit"):
    url: str | None = None
    fields: dict[str, Field] | None = None
    actions: tuple[PageAction, ...] = ()
    once: bool = False  # not safe to repeat
    optional: bool = False

    @property
    def takes_profile_fields(self) -> bool:
        return self.url is None and self.fields is None


class Sleep(_Step, frozen=True, kw_only=True, tag="sleep"):
    duration: When | None = field(name="for", default=None)
    until: When | None = None


class Approval(_Step, frozen=True, kw_only=True, tag="approval"):
    ask: str
    deadline: When | None = None
    default: Literal["approve", "reject"] | None = None


class Set(_Step, frozen=True, kw_only=True, tag="set"):
    values: dict[str, Scalar | tuple[Scalar, ...]]


class Loop(_Step, frozen=True, kw_only=True, tag="loop"):
    steps: "tuple[Step, ...]"
    max: Annotated[int, Meta(ge=1, le=MOST_ROUNDS)]
    until: str | None = None
    as_long_as: str | None = field(name="while", default=None)
    every: When | None = None


class Each(_Step, frozen=True, kw_only=True, tag="each"):
    over: str | tuple[Scalar, ...] = field(name="in")
    steps: "tuple[Step, ...]"
    name: str = field(name="as", default="value")
    max: Annotated[int, Meta(ge=1, le=MOST_CHILDREN)] | None = None


class Notify(_Step, frozen=True, kw_only=True, tag="notify"):
    say: str


Step = Visit | Sleep | Approval | Set | Loop | Each | Notify


def places(steps: tuple[Step, ...], within: str = "") -> list[str]:
    """Where each of `steps` stands in its profile, such as steps[1].steps[0]."""
    return [f"{within}{'.' * bool(within)}steps[{at}]" for at in range(len(steps))]


def walk(steps: tuple[Step, ...], within: str = "") -> Iterator[tuple[str, Step]]:
    """Every step with its place, nested ones included, in the order of the file."""
    for place, step in zip(places(steps, within), steps, strict=True):
        yield place, step
        if isinstance(step, Loop | Each):
            yield from walk(step.steps, place)


def opens_with_visit(steps: tuple[Step, ...]) -> bool:
    first = steps[0] if steps else Visit()
    if first.condition is not None:
        return False
    if isinstance(first, Loop):
        return first.as_long_as is None and opens_with_visit(first.steps)
    # A template can fail, and then there would be no visit.
    return isinstance(first, Visit) and first.url is None and not first.once and "{{" not in repr(first)
