"""A small site, and a program's working folder."""

import threading

import psutil
import pytest

from scripts.loopback import Answer


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CRAWLER_STORE", raising=False)
    before = set(psutil.Process().children(recursive=True))
    yield
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.fixture
def gate(web):
    """Pages under /held answer once this is set."""
    opened = threading.Event()

    def page(visit):
        if visit.path.startswith("/held"):
            opened.wait(60)
        return f"<title>{visit.path}</title><p>The page at {visit.path} says its piece.</p>"

    web.pages.update({"/robots.txt": "", "/missing": Answer("Gone", 404), "/*": page})
    yield opened
    opened.set()
