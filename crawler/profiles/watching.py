"""Checking a profile's settings for watching."""

import re

from crawler.model.duration import parse_duration
from crawler.model.profile import Meaning, Profile
from crawler.model.steps import Visit, walk
from crawler.model.watch import Alert, WatchRules
from crawler.profiles import names
from crawler.profiles.meanings import understood
from crawler.profiles.mistakes import KeyPath, Mistake, listed, printable, quoted, suggestion

LONGEST_SECOND_LOOK = 3600
MOST_RULES = 200  # of each kind


def check_watching(profile: Profile) -> None:
    """Raises Mistake."""
    by_host = {host: profile.for_host(host) for host in profile.hosts}
    if all(each.watch == WatchRules() for each in (profile, *by_host.values())):
        return
    from crawler.watch.rules import fields_of  # most profiles are loaded without it

    # A rule at the top may be about a field that only some hosts have.
    fields: names.Scope = {}
    for each in (profile, *by_host.values()):
        fields |= names.shapes_of(fields_of(each))
    for _, step in walk(profile.steps):
        if isinstance(step, Visit):
            fields |= dict.fromkeys(action.name for action in step.actions if action.name)
    _check(profile, fields, ("watch",), has_text=not fields_of(profile))
    for host, each in by_host.items():
        _check(each, fields, ("hosts", host, "watch"), has_text=not fields_of(each))


def _check(profile: Profile, fields: names.Scope, path: KeyPath, *, has_text: bool) -> None:
    rules = profile.watch
    for key in ("ignore", "ignore_patterns", "alerts"):
        if len(getattr(rules, key)) > MOST_RULES:
            raise Mistake(f"there are more than {MOST_RULES}. Join some of them.", (*path, key))
    for at, selector in enumerate(rules.ignore):
        understood(selector, Meaning.SELECTOR, (*path, "ignore", at))
    for at, pattern in enumerate(rules.ignore_patterns):
        _check_pattern(pattern, (*path, "ignore_patterns", at))
    for key in ("ignore_fields", "optional"):
        for at, name in enumerate(getattr(rules, key)):
            _check_field(name, fields, (*path, key, at))
    if rules.second_look is not None:
        _check_second_look(rules.second_look, profile, (*path, "second_look"))
    for at, alert in enumerate(rules.alerts):
        _check_alert(alert, fields, (*path, "alerts", at), has_text=has_text)


def _check_pattern(pattern: str, path: KeyPath) -> None:
    fix = r"Write it in single quotes, like 'Visitors: \d+'."
    if "\b" in pattern:
        raise Mistake(rf"in double quotes, \b is a backspace. {fix}", path)
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError, ValueError) as error:
        raise Mistake(f"{quoted(pattern)} is not a regular expression ({printable(str(error))}). {fix}", path) from None
    if not pattern:
        raise Mistake(f"the pattern is empty. {fix}", path)


def _check_field(name: str, fields: names.Scope, path: KeyPath) -> None:
    known = list(fields)
    for field, shape in fields.items():
        if isinstance(shape, list) and isinstance(shape[0], dict) and set(shape[0]) != {"amount", "currency"}:
            known += [f"{field}.{column}" for column in shape[0]]
    if name not in known:
        fix = f"The fields are {listed(known, 'and')}." if known else "This profile has none. Take it out."
        raise Mistake(f"there is no field {quoted(name)}. {suggestion(name, known)}{fix}", path)


def _check_second_look(text: str, profile: Profile, path: KeyPath) -> None:
    try:
        seconds = parse_duration(text)
    except ValueError as error:
        raise Mistake(f"{quoted(text)} {error}", path) from None
    if seconds > LONGEST_SECOND_LOOK:
        raise Mistake("the cycle cannot end until it is taken, so it is 1h at most. Give a shorter time.", path)
    if profile.steps:
        fix = 'Set second_look = "", and add a sleep and a second visit to the steps.'
        raise Mistake(f"a workflow may act on a page, so it is never run twice. {fix}", path)


def _check_alert(alert: Alert, fields: names.Scope, path: KeyPath, *, has_text: bool) -> None:
    from crawler.workflow.expressions import ExpressionError, expression, template

    text: names.Scope = {"text": {}} if has_text else {}
    values: names.Scope = {"title": {}, **text, **fields}
    lists = text | {name: shape for name, shape in fields.items() if not isinstance(shape, dict)}
    scope: names.Scope = {"old": values, "new": values, "url": {}}
    if lists:
        scope |= {"added": lists, "removed": lists}
    for key, source, read in (("when", alert.when, expression), ("say", alert.say or "", template)):
        try:
            references = read(source).references
        except ExpressionError as error:
            raise Mistake(printable(str(error)), (*path, key)) from None
        for reference in sorted(references, key=str):
            names.resolve(reference, scope, ids=(), path=(*path, key))
        if key == "when" and not {reference[0] for reference in references} & {"new", "added", "removed"}:
            fix = 'Write it like "new.price < 10". To hear of every change, write "new != old".'
            raise Mistake(f"it does not use new, added or removed, so no change could set it off. {fix}", (*path, key))
