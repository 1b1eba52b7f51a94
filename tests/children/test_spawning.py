"""What a child is started with."""

import psutil

from crawler.children.spawn import READER, Child
from crawler.cluster.address import PASSWORD_VARIABLE
from crawler.service.token import VARIABLE
from scripts.command import wait_for


def test_a_child_is_not_given_our_secrets(monkeypatch):
    for name in (VARIABLE, PASSWORD_VARIABLE):
        monkeypatch.setenv(name, "a secret")
    monkeypatch.setenv("CRAWLER_NO_SANDBOX", "no secret")
    child = Child(READER)
    try:
        given = wait_for(psutil.Process(child.process.pid).environ).values()
    finally:
        child.kill()
    assert "no secret" in given
    assert "a secret" not in given
