"""The engine's world, for tests that ask for it."""

from tests.engine.conftest import world  # noqa: F401
