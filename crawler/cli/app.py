"""The table of commands. Each is imported only when it is called."""

import gc
import re

from cyclopts import App, CycloptsError, Group, Parameter

from crawler import __version__
from crawler.model.errors import BadInput

_COMMANDS = {
    "Crawl": {
        "crawling:start": "Crawl a list of URLs into Markdown files.",
        "crawling:resume": "Carry on with unfinished jobs.",
        "upkeep:pause": "Stop a running job, keeping its place.",
        "crawling:retry": "Try a job's failed pages again.",
        "crawling:get": "Print one page, with no store.",
    },
    "Read": {
        "reading:status": "Show how jobs stand.",
        "reading:show": "Print the stored record of a URL.",
        "reading:export": "Write a job's records as JSONL, CSV, Markdown or ZIP.",
        "reading:profiles": "List the built-in profiles, or print one.",
    },
    "Watch": {
        "watching:changes": "Show what has changed, as diffs.",
        "watching:history": "Show a URL's values over time.",
        "watching:ack": "Acknowledge a job's changes, which clears its badge.",
    },
    "Answer": {
        "waits:waits": "List the approvals and timers that jobs are waiting for.",
        "waits:approve": "Say yes to approvals.",
        "waits:reject": "Say no to approvals.",
    },
    "Serve": {
        "serving:serve": "Run all jobs for good, with an HTTP API and a dashboard.",
        "assistant:mcp": "Serve an assistant over MCP, on standard input and output.",
        "worker:worker": "Lend this machine's tabs to a cluster.",
    },
    "Sign in": {
        "logins:login": "Sign in to a site in a window, or import its cookies.",
        "logins:logins": "List the logins.",
        "logins:logout": "Forget a login.",
    },
    "Look after": {
        "upkeep:verify": "Recount the store from its rows.",
        "upkeep:backup": "Copy the store, even during a crawl.",
        "upkeep:remove": "Delete a job from the store.",
        "doctor:doctor": "Check the browser, the store and the disk.",
    },
}


def run(arguments: list[str]) -> int:
    app = App(
        name="crawler",
        help="A list of URLs in, clean Markdown out, rendered in a real browser, through any kill.",
        help_format="plaintext",
        version=__version__,
        default_parameter=Parameter(negative=()),
    )
    for place, (title, commands) in enumerate(_COMMANDS.items()):
        group = Group(title, sort_key=place)
        for order, (path, summary) in enumerate(commands.items()):
            name = path.partition(":")[2]
            text = None if arguments[:1] == [name] else summary  # the command's own help is its docstring
            app.command(f"crawler.cli.{path}", name=name, help=text, group=group, sort_key=order)
    try:
        command, bound, _ = app.parse_args(arguments, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        usage = f"crawler {arguments[0]} --help" if arguments[0] in app else "crawler --help"
        cause = re.sub(r"(://[^\s:/]*:)\S*@", r"\1***@", str(error))  # a stray argument can hold a password
        raise BadInput(f"{cause} See `{usage}`.") from None
    gc.freeze()
    gc.enable()
    return command(*bound.args, **bound.kwargs) or 0
