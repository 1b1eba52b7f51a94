"""What a caller who is not trusted with this machine can order: a job, more URLs for one, or one page."""

import time
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from crawler.lists import Unusable, UrlList, parse_url
from crawler.model.errors import BadInput
from crawler.model.job import Job, Settings
from crawler.model.record import Record
from crawler.operations.lists import sent_list, sorted_out
from crawler.operations.refusals import Conflict
from crawler.operations.service import Service
from crawler.operations.submit import Options, check_name
from crawler.profiles.sent import sent_profile
from crawler.store import codec
from crawler.store.cycles import extend_list, import_list
from crawler.store.jobs import find_job

UNUSABLE_SHOWN = 1000
LONGEST_RENDER = 300

Short = Annotated[str, Meta(max_length=2000)]
Patterns = Annotated[list[Short], Meta(max_length=1000)]
Urls = Annotated[list[str], Meta(description="Pages and sitemaps. example.com/page means https.")]
BuiltIn = Annotated[Short, Meta(description="The name of a built-in profile. article by default.")]
Toml = Annotated[str, Meta(description="A profile of your own, in place of `profile`.")]


class Order(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """A job to make. The options are those of `crawler start`."""

    urls: Urls
    name: Annotated[Short, Meta(description="By default it is derived from the rest of the order.")] | None = None
    profile: BuiltIn | None = None
    profile_toml: Toml | None = None
    tabs: int | None = None
    delay: float | None = None
    timeout: float | None = None
    ignore_robots: bool | None = None
    depth: int | None = None
    max_pages: int | None = None
    prefix: Patterns | None = None
    include: Patterns | None = None
    exclude: Patterns | None = None
    hosts: Patterns | None = None
    every: Short | None = None
    zone: Short | None = None


class PageOrder(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One page to render."""

    url: str
    profile: BuiltIn | None = None
    profile_toml: Toml | None = None
    timeout: Annotated[float, Meta(ge=0.1, le=LONGEST_RENDER)] = 30.0
    ignore_robots: bool = False


class Placed(NamedTuple):
    job: Job
    created: bool
    unusable: list[str]


async def place(service: Service, order: Order) -> Placed:
    """The job is on disk when this returns. The same order again changes nothing, whatever has become of its job."""
    digest = await service.parse(lambda: _digest(order))
    source = f"the order {digest}"
    name = None if order.name is None else check_name(order.name)

    def placed_before() -> Job | None:
        if name is None:
            return next((job for job in service.jobs() if job.source == source and job.name.endswith(digest[:8])), None)
        return _unless_another(find_job(service.store, name), source)

    if job := await service.read(lambda _: placed_before()):  # its sitemaps may have changed or gone since
        _, unusable = await service.parse(lambda: sorted_out(order.urls))
        return Placed(job, False, described(unusable))
    settings, found = await service.parse(lambda: _understood(order, allow_private=service.allow_private))
    chosen = name or f"{found.name.encode()[:80].decode(errors='ignore')}-{digest[:8]}"

    def create() -> tuple[Job, bool]:
        if job := _unless_another(find_job(service.store, chosen), source):
            return job, False
        if (out := service.out / chosen).exists() and not out.is_dir():
            raise Conflict(f'A file stands where the folder of "{chosen}" would be. Choose another name.')
        job = import_list(
            service.store, name=chosen, source=source, urls=found.urls, now=time.time(), origins=found.origins,
            mapped=found.mapped, settings=msgspec.structs.replace(settings, out=str(out)),
        )  # fmt: skip
        return job, True

    return Placed(*await service.write(create), described(found.unusable))


async def extend(service: Service, job: Job, urls: list[str]) -> tuple[Job, list[str]]:
    """The job with those of `urls` that it did not have, and the unusable ones."""
    if job.settings.allow_private and not service.allow_private:
        raise Conflict(
            f'The job "{job.name}" may reach private addresses, and a request may not. Make a new job of these URLs, '
            "or serve with --allow-private."
        )
    found = await service.parse(lambda: sent_list(urls, job.settings.profile, allow_private=job.settings.allow_private))
    job = await service.write(lambda: extend_list(service.store, job, found.urls, time.time()))
    return job, described(found.unusable)


async def render(service: Service, order: PageOrder) -> Record:
    url = parse_url(order.url)
    if not 0.1 <= order.timeout <= LONGEST_RENDER:
        raise BadInput(f"timeout: {order.timeout:g} is out of range. Give a number from 0.1 to {LONGEST_RENDER}.")
    _, profile = await service.parse(
        lambda: sent_profile(order.profile, order.profile_toml, allow_private=service.allow_private)
    )
    return await service.render(url, profile, timeout=order.timeout, ignore_robots=order.ignore_robots)


def described(unusable: list[Unusable]) -> list[str]:
    more = len(unusable) - UNUSABLE_SHOWN
    return [str(line) for line in unusable[:UNUSABLE_SHOWN]] + [f"and {more:,} more"] * (more > 0)


def _digest(order: Order) -> str:
    return codec.digest(repr(msgspec.to_builtins(msgspec.structs.replace(order, name=None)))).hex()


def _unless_another(job: Job | None, source: str) -> Job | None:
    if job and job.source != source:
        raise Conflict(f'The job "{job.name}" was made from another list or other options. Choose another name.')
    return job


def _understood(order: Order, *, allow_private: bool) -> tuple[Settings, UrlList]:
    options = Options(**{key: getattr(order, key) for key in Options.__struct_fields__ if hasattr(order, key)})
    name, profile = sent_profile(order.profile, order.profile_toml, allow_private=allow_private)
    settings = options.over(Settings(out="", allow_private=allow_private, profile_name=name, profile=profile))
    return settings, sent_list(order.urls, profile, allow_private=allow_private)
