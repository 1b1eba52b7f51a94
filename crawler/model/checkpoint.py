"""Where one run of a workflow stands, as data, and what can move it on."""

from typing import Any, Literal

from msgspec import Struct

from crawler.model.failure import Failure
from crawler.model.visit import Result

Kind = Literal["visit", "timer", "approval", "children"]


class Checkpoint(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A run is an item's workflow, or one of its sub-workflows. It is paused at `step`, which needs `kind`."""

    kind: Kind
    step: str  # its place in the profile, such as steps[1].steps[0]
    made_at: float
    url: str | None = None  # to visit
    once: bool = False  # the visit is not safe to repeat
    due: float | None = None  # of a timer, or an approval's deadline
    ask: str | None = None
    input: dict[str, Any] = {}  # what else the step was given
    queued: list[str] = []
    visited: list[str] = []
    outputs: dict[str, Any] = {}
    variables: dict[str, Any] = {}
    loops: list[dict[str, Any]] = []
    given: dict[str, Any] = {}  # the run's `url`, and what a sub-workflow was handed by its parent
    fields: dict[str, Any] = {}  # so far, as in Outputs
    missing: dict[str, str] = {}
    acted: bool = False  # a visit that is not safe to repeat lies behind, so the run must never start over


class Outputs(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a run has to show."""

    fields: dict[str, Any] = {}  # of all its visits. The latest of each name stands
    missing: dict[str, str] = {}  # why each null among them is null
    steps: dict[str, Any] = {}  # by step id
    variables: dict[str, Any] = {}


class Ended(Struct, frozen=True, tag=True, omit_defaults=True):
    outputs: Outputs = Outputs()
    failure: Failure | None = None
    retry_from: Checkpoint | None = None  # with a failure: where `crawler retry` carries on
    notices: list[str] = []  # as in Paused


class Paused(Struct, frozen=True, tag=True):
    checkpoint: Checkpoint
    children: "list[Paused | Ended]" = []  # the first turn of each, if the checkpoint's kind is children
    notices: list[str] = []  # what the turn's notify steps said, with those in its children's first turns


Turn = Paused | Ended


class Rung(Struct, frozen=True, tag=True):
    """The timer is due, or the approval's deadline has passed."""


class Answer(Struct, frozen=True, tag=True):
    approved: bool
    note: str | None = None


class InDoubt(Struct, frozen=True, tag=True):
    """A visit that is not safe to repeat was begun, and nobody knows how it ended."""

    why: str


class Joined(Struct, frozen=True, tag=True):
    children: list[Ended]  # in order


Event = Result | Rung | Answer | InDoubt | Joined
