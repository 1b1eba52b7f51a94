"""The world that engine tests run in."""

import pytest
import trio

from tests.engine.harness import World


@pytest.fixture(autouse=True)
def no_threads(monkeypatch):
    async def in_place(function, *arguments):
        # The virtual clock would leap ahead while a real thread worked. Other tasks still get a turn on either side.
        await trio.lowlevel.checkpoint()
        result = function(*arguments)
        await trio.lowlevel.cancel_shielded_checkpoint()
        return result

    monkeypatch.setattr(trio.to_thread, "run_sync", in_place)


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    yield world
    world.close()
