"""Checking a profile's settings for notifying. No message quotes a value, since any of them may be a secret."""

from collections.abc import Callable

from crawler.model.notice import NEEDS_APPRISE, Target, revealed, signing_key, webhook_url
from crawler.model.profile import Profile
from crawler.model.steps import Notify, walk
from crawler.profiles.mistakes import KeyPath, Mistake

MOST_TARGETS = 100


def check_notifying(profile: Profile) -> None:
    """Raises Mistake."""
    if len(profile.notify) > MOST_TARGETS:
        raise Mistake(f"there are more than {MOST_TARGETS} targets. Take some out.", ("notify",))
    for at, target in enumerate(profile.notify):
        _check_target(target, ("notify", at))
        if any(other.address == target.address for other in profile.notify[:at]):
            raise Mistake("an earlier target has this address. Keep one, with the kinds of both.", ("notify", at))
    if not any("step" in target.kinds for target in profile.notify):
        for place, step in walk(profile.steps):
            if isinstance(step, Notify):
                fix = (
                    'Add a target that takes the kind "step", like notify = [{ webhook = "https://example.com/hook" }].'
                )
                raise Mistake(f"{place} would tell nobody. {fix}", ("notify",))


def _check_target(target: Target, path: KeyPath) -> None:
    if (target.webhook is None) == (target.apprise is None):
        raise Mistake('a target takes either webhook or apprise. Give one, like webhook = "https://…".', path)
    if target.apprise is not None and target.secret is not None:
        raise Mistake("only a webhook is signed. Take it out.", (*path, "secret"))
    if not target.kinds:
        raise Mistake("it would be told of nothing. Name a kind, or leave the key out for all.", (*path, "kinds"))
    checks: dict[str, Callable[[str], object]] = {"webhook": webhook_url, "secret": signing_key, "apprise": _service}
    for key, check in checks.items():
        if (setting := getattr(target, key)) is not None:
            try:
                check(setting)
            except ValueError as error:
                raise Mistake(f"{error}.", (*path, key)) from None


def _service(setting: str) -> None:
    try:
        import apprise
    except ImportError:
        raise ValueError(NEEDS_APPRISE) from None
    services = apprise.Apprise()
    if not services.add(revealed(setting)):
        raise ValueError("apprise cannot use this address. Write it like mailtos://user:password@example.com")
    if len(services) > 1:  # a retry would send again to those that had it
        raise ValueError("this names several services. Give each a target of its own")
