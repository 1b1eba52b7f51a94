"""What the tests of every part share: a web on loopback, and the command in a folder of its own."""

import pytest

from scripts.command import Command
from scripts.loopback import open_web


@pytest.fixture
def web():
    with open_web() as opened:
        yield opened


@pytest.fixture
def crawler(tmp_path):
    with Command(tmp_path) as command:
        yield command


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time that they were made, and parallel workers must agree on each test's name."""
    return argname if isinstance(val, bytes) else None
