"""A real broker on loopback."""

import shutil

import pytest

from scripts.broker import open_broker


@pytest.fixture
def brokers():
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    return open_broker


@pytest.fixture
def broker(brokers, tmp_path):
    with brokers(tmp_path) as opened:
        yield opened
