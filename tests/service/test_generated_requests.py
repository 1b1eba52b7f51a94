"""Requests that schemathesis makes up from the OpenAPI description."""

from urllib.parse import quote

import hypothesis
import schemathesis
from hypothesis import HealthCheck, Phase, strategies
from schemathesis import GenerationMode


def kept_on_loopback(case, web):
    """Nothing that is made up may become an address that the service connects to."""

    def own(value):
        return web.url(f"/page/{quote(value, errors='replace')}.html") if isinstance(value, str) else value

    body = case.body
    if isinstance(body, dict):
        if isinstance(body.get("urls"), list):
            body["urls"] = list(map(own, body["urls"]))
        if "url" in body:
            body["url"] = own(body["url"])
        if isinstance(body.get("profile_toml"), str):
            body["profile_toml"] = "render = false"
    elif case.path == "/api/lists":
        case.body = web.url().encode()
    return case


def test_no_generated_request_is_a_server_error(service, web):
    web.pages["/page/*"] = "<p>A page with no links."
    schema = schemathesis.openapi.from_dict(service.get("/openapi.json"))
    operations = [result.ok() for result in schema.get_all_operations()]
    # Events never end, and the job is to stay until the others have had it.
    operations = sorted(
        (one for one in operations if one.path != "/api/events"), key=lambda one: one.method == "delete"
    )
    service.crawl("known", [web.url("/page/1"), web.url("/gone")], profile_toml="render = false")
    statuses = set()
    for operation in operations:

        @hypothesis.settings(
            max_examples=8, derandomize=True, database=None, deadline=None, phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )  # fmt: skip
        @hypothesis.given(
            strategies.one_of([operation.as_strategy(mode) for mode in GenerationMode]), strategies.booleans()
        )
        def ask(case, names_a_job):
            if names_a_job and "name" in (case.path_parameters or {}):
                case.path_parameters["name"] = "known"
            headers = {"Authorization": f"Bearer {service.token}"}
            answer = kept_on_loopback(case, web).call(base_url=service.url, headers=headers, timeout=120)
            statuses.add(answer.status_code)
            assert answer.status_code < 500, answer.text

        ask()
    assert {200, 400, 404} <= statuses
