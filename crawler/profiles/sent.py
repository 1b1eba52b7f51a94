"""Profiles that a caller sends, which may name nothing of this machine: no file, variable or private address."""

import functools

from ada_url import URL

from crawler.model.errors import BadInput
from crawler.model.notice import FROM_ENVIRONMENT
from crawler.model.profile import Profile, Settings, merged
from crawler.model.url import hostname_of
from crawler.net.addresses import known_without_lookup
from crawler.profiles.loading import blaming, built_in_paths, load_profile, resolved
from crawler.profiles.mistakes import KeyPath, Mistake, listed, quoted, suggestion
from crawler.profiles.rules import check_combinations, checked_settings
from crawler.profiles.toml_file import MOST_BYTES, parsed

DEFAULT = "article"
_PRIVATE = "this is a private, loopback or link-local address. Use a public one, or serve with --allow-private."


def sent_profile(name: str | None, text: str | None, *, allow_private: bool) -> tuple[str, Profile]:
    """The built-in profile `name`, or the one that the TOML `text` gives, with a short name for it."""
    if text is None:
        with blaming("profile"):
            return _load_built_in(_built_in_name(DEFAULT if name is None else name))
    if name is not None:
        raise BadInput(f'Give profile or profile_toml, not both. The TOML can say extends = "{DEFAULT}".')
    with blaming("profile_toml"):
        profile = Profile().with_settings(_settings_of(text))
        # Before the other checks, which read the environment and would tell what they had found there.
        _check_targets(profile, allow_private=allow_private)
        check_combinations(profile)
        if not allow_private:
            _check_proxy(profile.proxy, ("proxy",))
            for host in profile.hosts:
                _check_proxy(profile.for_host(host).proxy, ("hosts", host, "proxy"))
    return "custom", profile


_load_built_in = functools.cache(load_profile)


def _built_in_name(name: str, path: KeyPath = ()) -> str:
    if name not in (names := built_in_paths()):
        fix = f"{suggestion(name, list(names))}Name one of {listed(names, 'and')}."
        raise Mistake(f"{quoted(name)} is not a built-in profile, and a request cannot name a file. {fix}", path)
    return name


def _settings_of(text: str) -> Settings:
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise Mistake("holds damaged text. Send it as UTF-8.") from None
    if size > MOST_BYTES:
        raise Mistake(f"is larger than {MOST_BYTES >> 20} MiB, the most for a profile.")
    if not (data := parsed(text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))):
        raise Mistake(f'sets nothing. Give it at least one key, like extends = "{DEFAULT}".')
    settings = checked_settings(data)
    if not (parent := settings.pop("extends", "").strip()):
        return settings
    _, inherited = resolved(built_in_paths()[_built_in_name(parent, ("extends",))], ())
    return merged(inherited | {"description": ""}, settings)


def _check_targets(profile: Profile, *, allow_private: bool) -> None:
    for at, target in enumerate(profile.notify):
        if target.apprise is not None:
            cause = "a request cannot use apprise, which can read files and reach any address. Use a webhook."
            raise Mistake(cause, ("notify", at, "apprise"))
        for key in ("webhook", "secret"):
            if (getattr(target, key) or "").strip().startswith(FROM_ENVIRONMENT):
                raise Mistake("a request cannot read the environment. Give the value itself.", ("notify", at, key))
        # A name is judged when it is connected to. This only spares a job that could never tell anyone.
        address = target.address.strip()
        if not allow_private and URL.can_parse(address) and known_without_lookup(hostname_of(address)):
            raise Mistake(_PRIVATE, ("notify", at, "webhook"))


def _check_proxy(proxy: str | None, path: KeyPath) -> None:
    """The guard trusts a proxy's own address, so it is settled here, and must be one that no lookup can change."""
    if not proxy:
        return
    is_private = known_without_lookup(hostname_of(proxy))
    if is_private is None:
        fix = "Give its public IP address, or serve with --allow-private."
        raise Mistake(f"a proxy's name could come to stand for a private address. {fix}", path)
    if is_private:
        raise Mistake(_PRIVATE, path)
