"""Options that several commands share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from crawler.store import DEFAULT_STORE, STORE_VARIABLE

StorePath = Annotated[Path, Parameter(env_var=STORE_VARIABLE, help="The folder that holds the jobs.")]
Json = Annotated[bool, Parameter(help="Print JSON.")]
Tabs = Annotated[int | None, Parameter(help="How many pages load at once. 3 for a new job.")]
Delay = Annotated[
    float | None, Parameter(help="The least seconds between two page starts on one host. 0.25 for a new job.")
]
Timeout = Annotated[float | None, Parameter(help="The most seconds for one attempt at a page. 30 for a new job.")]
Cluster = Annotated[
    str | None,
    Parameter(help="Send visits to the workers at redis://HOST:PORT, and start no browser here. none takes that back."),
]
Patterns = Annotated[list[str] | None, Parameter(json_list=False)]
Log = Annotated[
    Literal["auto", "lines", "json"],
    Parameter(env_var="CRAWLER_LOG", help="How progress goes to standard error. auto is a live display on a terminal."),
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class RunOptions:
    tabs: Tabs = None
    delay: Delay = None
    timeout: Timeout = None
    cluster: Cluster = None
    store: StorePath = DEFAULT_STORE
    log: Log = "auto"


USUAL_RUN = RunOptions()
