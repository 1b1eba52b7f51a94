"""The real service, in a process of its own. scripts/served.py has what a test can ask of it."""

import contextlib

import pytest

from scripts.command import Command
from scripts.served import Served


@pytest.fixture
def serve(crawler):
    """Starts a service for this test alone, with the options given."""
    with contextlib.ExitStack() as stack:
        yield lambda *options: stack.enter_context(Served(crawler, *options))


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """One for all of a module's tests, which may crawl loopback. Give each job a name of its own."""
    with Command(tmp_path_factory.mktemp("service")) as command, Served(command, "--allow-private") as served:
        yield served
        assert "ended in an error" not in command.log
