"""Where a run's messages go: plain lines, JSON lines, or above the live display."""

import logging
import sys
from typing import Any, Literal

import structlog
from structlog.typing import EventDict, Processor

from crawler.cli.terminal import harmless, say

Style = Literal["live", "lines", "json"]

_style: Style = "lines"


def style() -> Style:
    return _style


def set_up_logs(asked: Literal["auto", "lines", "json"]) -> None:
    global _style
    _style = asked if asked != "auto" else "live" if sys.stderr.isatty() else "lines"
    processors: list[Processor] = [structlog.processors.add_log_level]
    if _style == "json":
        processors += [structlog.processors.TimeStamper("iso"), structlog.processors.JSONRenderer()]
    else:
        clock = structlog.processors.TimeStamper("%H:%M:%S" if _style == "live" else "iso", utc=_style != "live")
        renderer = structlog.dev.ConsoleRenderer(colors=False, pad_event_to=0, pad_level=False, sort_keys=False)
        processors += [clock, _stay_text, renderer]
    structlog.configure(
        processors=processors,
        wrapper_class=structlog.make_filtering_bound_logger(logging.DEBUG if _style == "json" else logging.INFO),
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),  # looked up each time: the display replaces it
    )


def tell(message: str, **facts: object) -> None:
    """A sentence for the person at the terminal. Among JSON lines it is one of them, with `facts` beside it."""
    if _style == "json":
        structlog.get_logger().info(message, **facts)
    else:
        say(message)


def _stay_text(_: Any, __: str, event: EventDict) -> EventDict:
    return {key: harmless(value) if isinstance(value, str) else value for key, value in event.items()}
