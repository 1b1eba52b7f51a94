"""Mail and chat, through apprise: wording a message, and handing it over."""

import re

from crawler.model.notice import KINDS, NEEDS_APPRISE, Kind, Message, Notice, Undelivered

TIMEOUT = 120

_NAMES: dict[Kind, tuple[str, str]] = {
    "changed": ("change", "changes"),
    "alert": ("alert", "alerts"),
    "added": ("page added", "pages added"),
    "removed": ("page removed", "pages removed"),
    "broken": ("broken watch", "broken watches"),
    "approval": ("approval waiting", "approvals waiting"),
    "step": ("workflow message", "workflow messages"),
}
_MOST_IN_FULL = 5
_LONGEST_DETAIL = 2000
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# What opens a mention, a tag, an entity, or a link that hides its address, in some service.
_OPENERS = re.compile(r"@(?=\S)|<(?=\S)|\](?=[(\[:])|&(?=#?\w+;)")
_IN_URLS = {ord(sign): f"%{ord(sign):02X}" for sign in "@<>()"}


def inert(text: str) -> str:
    """A space of no width leaves the text as it looks, and keeps a service from acting on it."""
    return _OPENERS.sub("\\g<0>\u200b", _CONTROLS.sub("\ufffd", text))


def worded(job: str, message: Message) -> tuple[str, str]:
    """The title, which holds nothing from any page, and the body."""
    counts = [f"{count:,} {_NAMES[kind][count > 1]}" for kind in KINDS if (count := message.counts.get(kind))]
    parts = [_part(notice, in_full=message.count <= _MOST_IN_FULL) for notice in message.notices]
    if more := message.count - len(message.notices):
        asks = "approval" in message.counts
        commands = ["`crawler waits`"] * asks + [f"`crawler changes {job}`"] * bool(
            message.counts.keys() - {"approval", "step"}
        )
        parts.append(f"And {more:,} more." + f" See {' and '.join(commands)}." * bool(commands))
    return f"{job}: {', '.join(counts)}", "\n\n".join([*parts, message.id])


def _part(notice: Notice, *, in_full: bool) -> str:
    adds = notice.detail.strip() != notice.summary
    detail = notice.detail if adds and (in_full or notice.kind == "approval") else ""
    detail = detail[:_LONGEST_DETAIL] + "…" * (len(detail) > _LONGEST_DETAIL)
    return "\n".join(filter(None, [inert(notice.summary), notice.url.translate(_IN_URLS), inert(detail)]))


def tell(address: str, job: str, message: Message) -> Undelivered | None:
    """Blocks. What apprise logs is not passed on, since it can quote the address."""
    try:
        import apprise
    except ImportError:
        return Undelivered(NEEDS_APPRISE)
    services = apprise.Apprise(asset=apprise.AppriseAsset(async_mode=False))
    if not services.add(address):
        return Undelivered("apprise cannot use this address")
    title, body = worded(job, message)
    if services.notify(body=body, title=title, body_format=apprise.NotifyFormat.TEXT):
        return None
    return Undelivered("the service could not be reached, or refused it. `apprise -vv -b test ADDRESS` tells more")
