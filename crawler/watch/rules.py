"""What a job's settings mean for watching."""

import re
from typing import Any

import msgspec
from msgspec import Struct

from crawler.model.fields import Field
from crawler.model.job import Settings
from crawler.model.profile import Profile
from crawler.model.steps import Visit, walk
from crawler.model.url import hostname_of, without_password
from crawler.model.watch import WatchRules

_NO_BEARING = ("description", "notify", "save")
_SECRET_HEADER = re.compile("auth|cookie|token|key|secret|session|password|signature")


class Rules(Struct, frozen=True):
    """Those of one URL."""

    watch: WatchRules
    optional: frozenset[str]  # with the former prices, which come and go with a sale
    probes: frozenset[str]  # the fields that ask whether something exists, to which any page has an answer

    @classmethod
    def of(cls, profile: Profile, url: str) -> "Rules":
        if profile.hosts:
            profile = profile.for_host(hostname_of(url))
        optional = set(profile.watch.optional)
        fields = fields_of(profile)
        for name, field in fields.items():
            paths = {name: field} | {f"{name}.{column}": inner for column, inner in field.fields.items()}
            optional |= {path for path, one in paths.items() if one.struck or one.product == "former_price"}
        probes = frozenset(name for name, field in fields.items() if field.type == "exists")
        return cls(profile.watch, frozenset(optional), probes)

    def ignored_columns(self, name: str) -> set[str]:
        return {path.removeprefix(f"{name}.") for path in self.watch.ignore_fields if path.startswith(f"{name}.")}


def fields_of(profile: Profile) -> dict[str, Field]:
    fields = dict(profile.fields)
    for _, step in walk(profile.steps):
        if isinstance(step, Visit):
            fields |= step.fields or {}
    return fields


def basis_of(settings: Settings) -> bytes:
    """All that bears on what a page is read as. Records from two bases cannot be compared."""
    profile = msgspec.to_builtins(settings.profile)
    hosts = {host: bearing for host, keys in profile.pop("hosts").items() if (bearing := _bearing(keys))}
    return msgspec.json.encode([_bearing(profile), hosts, settings.following], order="sorted")


def _bearing(keys: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in keys.items() if key not in _NO_BEARING}
    kept["watch"] = {key: value for key, value in keys.get("watch", {}).items() if key in ("ignore", "ignore_patterns")}
    kept["headers"] = {
        name: value for name, value in keys.get("headers", {}).items() if not _SECRET_HEADER.search(name)
    }
    kept["proxy"] = without_password(keys.get("proxy") or "")
    return {key: value for key, value in kept.items() if value not in ("", {})}
