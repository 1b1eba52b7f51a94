"""One visit, with no job."""

import contextlib
import time
from pathlib import Path

from crawler.model.checkpoint import Paused
from crawler.model.errors import BadInput
from crawler.model.login import LoginRule
from crawler.model.profile import Profile
from crawler.model.record import Record
from crawler.model.steps import Visit
from crawler.model.url import hostname_of
from crawler.model.visit import Login, Progress, Request
from crawler.net.client import open_client
from crawler.store.logins import all_logins
from crawler.store.tables import open_store
from crawler.visitor.local import open_visitor
from crawler.workflow import Workflow


async def get_page(url: str, profile: Profile, *, timeout: float, store: Path | None = None) -> Record:
    """`store` is read only for the login that the profile names."""
    if (
        len(profile.steps) > 1
        or not all(isinstance(step, Visit) for step in profile.steps)
        or not profile.opens_with_visit
    ):
        raise BadInput("This profile's steps are more than one plain visit, and so need a job. Use `crawler start`.")
    workflow, profile = Workflow(profile), profile.for_host(hostname_of(url))
    turn = workflow.begin(url, time.time())
    assert isinstance(turn, Paused)
    fields, actions = workflow.visit_of(turn.checkpoint)
    login = _login(profile.login, store) if profile.login else None
    request = Request(
        url=url, listed=url, profile=profile, fields=fields, actions=actions, login=login, timeout=timeout
    )
    async with open_client() as client, open_visitor(client) as visitor:
        result = await visitor.visit(request, Progress())
    return Record.of(url, result, cycle=1, now=time.time())


def _login(rule: LoginRule, path: Path | None) -> Login:
    if path:
        with contextlib.suppress(BadInput), open_store(path) as store:  # there may be no store
            if login := all_logins(store).get(rule.name):
                return login
    raise rule.missing()
