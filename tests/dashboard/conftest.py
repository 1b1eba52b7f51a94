"""A real browser on the real service. Every test also shows that the page keeps to its origin and logs no error."""

import pytest
from playwright.sync_api import expect, sync_playwright

from crawler.browser.installed import installed_browser
from scripts.command import Command
from scripts.served import Served
from tests.cluster.conftest import broker, brokers  # noqa: F401

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with Command(tmp_path_factory.mktemp("service")) as command, Served(command, "--allow-private") as served:
        yield served


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed_browser())


@pytest.fixture
def expected_errors():
    """A test adds a part of each message that it means the browser to log."""
    return []


@pytest.fixture
def stranger(browser, service, expected_errors):
    """A page that has not signed in."""
    requests, errors = [], []
    with browser.new_context(base_url=service.url) as context:
        context.on("request", lambda request: requests.append(request.url))
        context.on("console", lambda message: message.type == "error" and errors.append(message.text))
        context.on("weberror", lambda error: errors.append(str(error.error)))
        yield context.new_page()
    assert [url for url in requests if not url.removeprefix("blob:").startswith(f"{service.url}/")] == []
    assert [error for error in errors if not any(part in error for part in expected_errors)] == []


@pytest.fixture
def page(stranger, service):
    stranger.goto(f"/#token={service.token}")
    stranger.get_by_role("heading", name="Jobs", exact=True).wait_for()
    return stranger
