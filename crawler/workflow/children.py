"""What an `each` step hands to its sub-workflows, and what it makes of their results."""

from collections.abc import Iterable, Mapping
from typing import Any

from crawler.model.checkpoint import Ended
from crawler.model.fields import Price
from crawler.model.steps import MOST_CHILDREN, Each, Loop, Step, Visit
from crawler.workflow.plan import Reference
from crawler.workflow.values import ExpressionError

NOT_A_LINK = 'its value is not an http or https link. Read links with type = "url", or give the visit a url.'


def chosen(step: Each, found: Any) -> tuple[list[Any], int]:
    """The values that get a sub-workflow, and how many were left out."""
    if found is None:
        return [], 0
    if not isinstance(found, list):
        raise ExpressionError("in gave one value, and not a list. Read the field with all = true, or put it in [ ].")
    if step.max is None and len(found) > MOST_CHILDREN:
        raise ExpressionError(f"in gave {len(found):,} values, over the limit of {MOST_CHILDREN:,}. Set max.")
    values = found[: step.max]
    return values, len(found) - len(values)


def visits_own_url(block: Each | Loop) -> bool:
    def does(step: Step) -> bool:
        return visits_own_url(step) if isinstance(step, Loop) else isinstance(step, Visit) and step.url is None

    return any(map(does, block.steps))


def needed(names: Mapping[str, Any], references: Iterable[Reference]) -> dict[str, Any]:
    """The parts of `names` that are referred to. A child that reads `page.title` does not carry `page.links`."""
    rests: dict[str | int, list[Reference]] = {}
    for first, *rest in references:
        rests.setdefault(first, []).append(tuple(rest))
    kept = {}
    for name in sorted(name for name in names if name in rests):
        value = names[name]
        in_part = isinstance(value, dict) and all(rests[name]) and not Price.from_json(value)
        kept[name] = needed(value, rests[name]) if in_part else value
    return kept


def joined(values: list[Any], children: list[Ended], left_out: int) -> dict[str, Any]:
    results = [
        {
            "value": value,
            "outcome": "ok" if child.failure is None else "skipped" if child.failure.cause.skips else "failed",
            "error": child.failure and child.failure.message,
            "fields": child.outputs.fields,
            "missing": child.outputs.missing,
            "steps": child.outputs.steps,
            "variables": child.outputs.variables,
        }
        for value, child in zip(values, children, strict=True)
    ]
    failed = sum(result["outcome"] == "failed" for result in results)
    return {"results": results, "count": len(results), "failed": failed, "left_out": left_out}
