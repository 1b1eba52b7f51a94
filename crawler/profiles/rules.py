"""What one profile file may say, and which settings cannot work together."""

from collections.abc import Collection

from msgspec.inspect import StrType

from crawler.model.login import LoginRule
from crawler.model.profile import Meaning, Profile, Settings
from crawler.model.steps import Visit, walk
from crawler.profiles.meanings import understood
from crawler.profiles.mistakes import KeyPath, Mistake, quoted
from crawler.profiles.notifying import check_notifying
from crawler.profiles.shapes import Checker
from crawler.profiles.watching import check_watching

_WHOLE_PROFILE_KEYS = ("description", "extends", "hosts", "steps", "notify")


def checked_settings(data: Settings) -> Settings:
    """One file's keys, each checked alone. A host's overrides are held to the same types as the top level."""
    checker = Checker(Profile)
    checker.keys["extends"] = StrType()
    settings = checker.table(data, checker.keys, ())
    host_keys = {key: kind for key, kind in checker.keys.items() if key not in _WHOLE_PROFILE_KEYS}
    for host, overrides in settings.get("hosts", {}).items():
        try:
            settings["hosts"][host] = checker.table(overrides, host_keys, ("hosts", host))
        except Mistake as mistake:
            key = str(mistake.path[2])
            if "." not in host and key not in checker.keys and isinstance(overrides[key], dict):
                fix = 'If it is part of the host\'s name, put that name in quotes: [hosts."example.com"].'
                raise Mistake(f"there is no such key. {fix}", mistake.path) from None
            raise
    return settings


def check_combinations(profile: Profile) -> None:
    """Run on the resolved profile, since the two halves of a conflict can come from different files."""
    _check_together(profile, profile.fields, ())
    for host, overrides in profile.hosts.items():
        _check_together(profile.for_host(host), overrides.get("fields", ()), ("hosts", host))
    if profile.steps:
        from crawler.profiles.steps import check_steps

        check_steps(profile)
    check_watching(profile)
    check_notifying(profile)


def _check_login(login: LoginRule, path: KeyPath) -> None:
    for key in ("signed_in", "signed_out"):
        if (selector := getattr(login, key)) is not None:
            understood(selector, Meaning.SELECTOR, (*path, key))
    if not login.name.strip():
        raise Mistake("the name is empty. Give the one that crawler login was given.", (*path, "name"))
    if login.sign_in_url is not None and not login.sign_in_url.strip("* "):
        raise Mistake('this would match every page. Give a part of the URL, like "/login".', (*path, "sign_in_url"))


def _check_together(profile: Profile, own_fields: Collection[str], path: KeyPath) -> None:
    """Fields that a host inherits were checked where they were written."""
    if own_fields:
        from crawler.profiles.steps import check_fields

        check_fields({name: profile.fields[name] for name in own_fields}, (*path, "fields"))
    if profile.login:
        _check_login(profile.login, (*path, "login"))
    if not profile.render:
        for place, step in walk(profile.steps):
            if isinstance(step, Visit) and step.actions:
                fix = "Set render = true, or take the actions out."
                raise Mistake(
                    f"render = false runs no browser, so {place} cannot act on a page. {fix}", (*path, "render")
                )
        if profile.wait_for:
            fix = 'Set render = true, or wait_for = "".'
            raise Mistake(f"render = false runs no browser, so nothing can be waited for. {fix}", (*path, "wait_for"))
        if drawn := next((kind for kind in profile.save if kind != "html"), None):
            fix = 'Set render = true, or save = ["html"].'
            raise Mistake(f"render = false runs no browser, so no {drawn} can be made. {fix}", (*path, "save"))
    if profile.keep and set(profile.keep) <= set(profile.drop):
        cause = f"{quoted(profile.keep[0])} is in drop too, so nothing would be left. Take it out of one of them."
        raise Mistake(cause, (*path, "keep"))
