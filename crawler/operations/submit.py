"""Making a job of a list, and changing its settings."""

import time
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from crawler.cluster.address import check_address, public_address
from crawler.lists import UrlList
from crawler.lists.arguments import safe_name
from crawler.lists.values import shown
from crawler.model.errors import BadInput
from crawler.model.job import Job, Settings
from crawler.model.profile import Profile
from crawler.model.schedule import parse_schedule
from crawler.model.scope import Following
from crawler.store.cycles import import_list
from crawler.store.jobs import change_job, find_job
from crawler.store.logins import all_logins
from crawler.store.records import listed
from crawler.store.tables import Store

MOST_TABS = 64
NO_CLUSTER = "none"
_DAY = 24 * 3600


class Options(Struct, frozen=True, kw_only=True):
    """What a caller has asked for. None keeps what the job has, or else the default."""

    tabs: int | None = None
    delay: float | None = None
    timeout: float | None = None
    ignore_robots: bool | None = None
    every: str | None = None
    zone: str | None = None
    depth: int | None = None
    prefix: list[str] | None = None
    include: list[str] | None = None
    exclude: list[str] | None = None
    hosts: list[str] | None = None
    max_pages: int | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        for name, least, most in (("tabs", 1, MOST_TABS), ("delay", 0, _DAY), ("timeout", 0.1, _DAY)):
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise BadInput(f"{name}: {value:g} is out of range. Give a number from {least} to {most}.")
        if self.every is not None:
            parse_schedule(self.every, self.zone)
        elif self.zone is not None:
            raise BadInput("A time zone needs a schedule. Give every too.")
        if self.cluster not in (None, NO_CLUSTER):
            check_address(self.cluster or "")
        self._following(Following())

    def over(self, settings: Settings) -> Settings:
        given = {key: value for key, value in structs.asdict(self).items() if value is not None}
        given = {key: value for key, value in given.items() if key not in Following.__struct_fields__}
        if "every" in given:
            given["schedule"] = parse_schedule(given.pop("every"), given.pop("zone", None))
        if self.cluster:
            given["cluster"] = None if self.cluster == NO_CLUSTER else public_address(self.cluster)
        following = self._following(settings.following)
        if not following.depth and self._following(Following()) != Following():
            raise BadInput("A prefix, pattern, host or page cap is about links, and none are followed. Give depth too.")
        return structs.replace(settings, following=following, **given)

    def _following(self, stored: Following) -> Following:
        given = {key: value for key in Following.__struct_fields__ if (value := getattr(self, key)) is not None}
        typed = msgspec.convert(given, Following).checked()
        return structs.replace(stored, **{key: getattr(typed, key) for key in given})


class Submitted(Struct, frozen=True):
    job: Job
    kept_profile: bool  # another was asked for, but the job is in the middle of a cycle


def check_name(name: str) -> str:
    if name != (safe := safe_name(name)):
        raise BadInput(f'"{shown(name)}" cannot name a job, since it also names a folder. Try "{safe}".')
    return name


def submit(
    store: Store,
    urls: UrlList,
    options: Options,
    *,
    name: str | None = None,
    profile: tuple[str, Profile] | None = None,
    out: Path | None = None,
) -> Submitted:
    """Create the job, carry on its cycle with the list as it now is, or begin its next cycle."""
    job = find_job(store, check_name(name) if name is not None else urls.name)
    if job and name is None and not _is_same_list(store, job, urls):
        source = "standard input" if job.source == "-" else job.source
        raise BadInput(
            f'The job "{job.name}" was made from {source}, and this list is another. Give it a name of its own '
            f"with --job NAME, or pass --job {job.name} to make it that job's list."
        )
    name = job.name if job else name or urls.name
    settings = options.over(job.settings if job else Settings(out=str(Path("out", name).absolute())))
    if out:
        settings = structs.replace(settings, out=str((out / name).absolute()))
    under_way = job is not None and not job.finished and bool(job.ok or settings.profile.steps)
    keeps = under_way and profile is not None and profile[1] != settings.profile
    if profile and not keeps:
        settings = structs.replace(settings, profile_name=profile[0], profile=profile[1])
    for rule in settings.profile.logins:
        if rule.name not in all_logins(store):
            raise rule.missing()
    job = import_list(
        store,
        name=name,
        source=urls.source,
        urls=urls.urls,
        settings=settings,
        now=time.time(),
        origins=urls.origins,
        mapped=urls.mapped,
    )
    return Submitted(job, keeps)


def _is_same_list(store: Store, job: Job, urls: UrlList) -> bool:
    """Arguments and standard input have no name to go by. To take one list for another would delete its pages."""
    return job.source == urls.source and (bool(urls.origins) or not set(urls.urls).isdisjoint(listed(store, job)))


def unpause(store: Store, job: Job, options: Options) -> Job:
    settings = options.over(job.settings)
    if settings.following != job.settings.following:
        raise BadInput("Which links a job follows is set with its list. Start the job again to change that.")
    return change_job(store, job, paused=False, settings=settings)
