"""What an awkward page is, and the parts that such pages are made of."""

import json
import re
import time
from dataclasses import dataclass, field

from scripts.loopback import Answer

PROSE = (
    "<p>The orchard keeps a ledger of every tree, from the day that it is grafted to the day that it is felled. "
    "Pickers read it each autumn to learn which rows ripen first.</p>"
    "<p>An entry names the variety, the rootstock and the weight of the crop. A second copy is kept in the "
    "press house, where the mice have not yet found it.</p>"
)
LATE = "<p>The pickers found a medlar behind the wall, and nobody knew who had planted it.</p>"
STYLE = (
    "<style>@keyframes turn{to{rotate:1turn}}.spin{width:40px;height:40px;border:4px solid;animation:turn 1s infinite}"
    ".skeleton{height:20px;margin:8px;background:#ddd}.off{display:none}</style>"
)
NAV = "<nav><a href=/>Orchard</a> <a href=/shop>Shop</a> <a href=/about>About us</a></nav>"
SMALL_PRINT = (
    "<p>Orchard Growers is a society registered for the benefit of its members. All prices include tax. We post "
    "to most countries, and answer letters within a week.</p><p>Nothing on this site is advice on pruning, and we "
    "accept no blame for what becomes of a tree that is cut on the strength of it.</p>"
)
# Page scripts say `put(html)` to fill the slot, `get(path)` to fetch text and `fill(path)` to do both.
PRELUDE = (
    "var put=h=>{slot.innerHTML=h},add=h=>slot.insertAdjacentHTML('beforeend',h),"
    "get=p=>fetch(p).then(r=>r.text()),fill=p=>get(p).then(put),"
    f"PROSE={json.dumps(PROSE)},LATE={json.dumps(LATE)},ALL=PROSE+LATE;"
)


@dataclass
class Case:
    """It is served at /NAME/, with `beside` under that. OTHER in a page stands for the same folder on another host."""

    page: object
    beside: dict = field(default_factory=dict)
    has: tuple = ("medlar",)  # patterns that the Markdown holds once each, in this order
    lacks: tuple = ()
    record: dict = field(default_factory=dict)  # patterns for other keys. It is `ok` and settled unless they differ
    suffix: str = ""
    login: str = ""  # as it stands before the host in a URL

    def faults(self, record):
        wanted = {"outcome": "ok", "unsettled": "False"} | self.record
        found = [f"{key} is {record[key]!r}" for key in wanted if not re.search(wanted[key], str(record[key]))]
        markdown, reached = record["markdown"] or "", 0
        for pattern in self.has:
            places = [match.start() for match in re.finditer(pattern, markdown)]
            if len(places) != 1 or places[0] < reached:
                found.append(f"{pattern!r} is at {places}")
            reached = max([reached, *places])
        return found + [f"{pattern!r} is there" for pattern in self.lacks if re.search(pattern, markdown)]


def failing(page, beside=None, *, cause="no-content", outcome="failed"):
    return Case(page, beside or {}, has=(), record={"outcome": outcome, "cause": cause, "unsettled": ""})


def bare(body, script="", *, head=""):
    scripts = script and f"<script>{PRELUDE}{script}</script>"
    return f"<!doctype html><html><head><title>Orchard ledger</title>{STYLE}{head}</head><body>{body}{scripts}"


def article(slot="", script="", *, head="", after=""):
    """A page that is full from the start."""
    body = f"<h1>Orchard ledger</h1>{PROSE}<div id=slot>{slot}</div><p>Here the ledger ends.</p>"
    return bare(f"{NAV}<main><article>{body}</article></main>{after}", script, head=head)


def shell(script, slot="", *, head=""):
    return bare(f"<div id=slot>{slot}</div>", script, head=head)


def in_site(script, slot):
    """A shell inside a site's frame, which has plenty of text and no landmark to tell it by."""
    parts = f"<div class=content id=slot>{slot}</div><div class=sidebar>{SMALL_PRINT}</div>"
    return bare(f"<div class=header>{NAV}</div>{parts}<div class=footer>{SMALL_PRINT}</div>", script)


def data(text=PROSE + LATE, delay=0.3, type="text/plain; charset=utf-8", **options):
    return Answer(text, type=type, delay=delay, **options)


def code(text, delay=0.3):
    return data(text, delay, "text/javascript")


def dripping(*parts, gap=0.4, **options):
    def body():
        for part in parts:
            yield part if isinstance(part, bytes) else part.encode()
            time.sleep(gap)

    return lambda _: Answer(body(), **options)


def in_turn(*answers):
    """Gives each answer once, and the last for ever."""
    left = list(answers)
    return lambda _: left.pop(0) if len(left) > 1 else left[0]
