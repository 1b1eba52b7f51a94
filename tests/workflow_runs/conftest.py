"""Starting a workflow with the real command, and looking at what it waits for."""

import orjson
import pytest

from scripts.command import wait_for

PROSE = "<p>The lamp has a brass foot and a shade of green glass, and gives a steady light to read by.</p>" * 5


@pytest.fixture
def page():
    return lambda body="": f"<!doctype html><title>Lamp</title><main>{PROSE}{body}</main>"


@pytest.fixture
def start(crawler):
    def spawn(profile, urls, *options):
        (crawler.folder / "profile.toml").write_text(profile)
        crawler.write_list(urls)
        return crawler.spawn("start", "urls.txt", "--profile", "profile.toml", "--delay", "0", *options)

    return spawn


@pytest.fixture
def approvals(crawler):
    """Waits until there are so many, and gives them in the order of their URLs."""

    def look(count):
        if (listed := crawler.run("waits", "--json")).returncode == 0:  # the store may not be there yet
            found = [wait for wait in orjson.loads(listed.stdout) if wait["kind"] == "approval"]
            return len(found) == count and sorted(found, key=lambda wait: wait["url"])
        return None

    return lambda count: wait_for(lambda: look(count))
