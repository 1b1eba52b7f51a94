"""Which of a profile's alerts a change sets off, and what they say."""

from collections.abc import Iterator
from typing import Any

from crawler.model.watch import Alert
from crawler.watch.diffs import clipped
from crawler.watch.views import View

LONGEST_SAYING = 500


def fired(alerts: tuple[Alert, ...], url: str, old: View, new: View, turnover: dict[str, Any]) -> Iterator[str]:
    """`turnover` holds `added` and `removed`.

    An alert fires if it holds of the change, and would not have held had nothing changed. That one rule makes an edge
    of a state, such as `new.price < 10`, and leaves alone a condition that is an edge already.
    """
    if not alerts:
        return
    from crawler.workflow.expressions import ExpressionError, expression, template

    moved = {"url": url, "old": _names(old), "new": _names(new), **turnover}
    nothing = {side: {name: value[:0] for name, value in parts.items()} for side, parts in turnover.items()}
    still = moved | {"new": moved["old"], **nothing}
    for alert in alerts:
        try:
            if (when := expression(alert.when)).holds(moved) and not when.holds(still):
                yield clipped(template(alert.say).text(moved) if alert.say else "", LONGEST_SAYING) or alert.when
        except ExpressionError as error:  # to stay silent would be to miss what it was set for
            yield clipped(f"An alert cannot be worked out: {error}", LONGEST_SAYING)


def _names(view: View) -> dict[str, Any]:
    return {"title": view.title, **(view.fields or {"text": view.text})}
