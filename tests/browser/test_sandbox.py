"""Chromium's sandbox is on for everyone but root. A script that cannot start one stands in for the browser."""

import asyncio
import os

import pytest
from playwright.async_api import async_playwright

from crawler.browser.installed import sandboxed
from crawler.browser.launch import Build, launch
from crawler.model.errors import CannotGoOn


@pytest.mark.parametrize(
    ("user", "setting", "on"), [(0, "", False), (1000, "", True), (1000, "0", True), (1000, "1", False)]
)
def test_the_sandbox_is_on_unless_it_cannot_be_or_is_switched_off(user, setting, on, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: user)
    monkeypatch.setenv("CRAWLER_NO_SANDBOX", setting)
    assert sandboxed() == on


def test_a_sandbox_that_cannot_start_is_explained(tmp_path, monkeypatch):
    browser = tmp_path / "chromium"
    browser.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\necho "FATAL: No usable sandbox!" >&2\nexit 1\n')
    browser.chmod(0o755)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setenv("CRAWLER_BROWSER", str(browser))
    monkeypatch.delenv("CRAWLER_NO_SANDBOX", raising=False)

    async def start():
        async with async_playwright() as playwright:
            await launch(playwright, Build())

    with pytest.raises(CannotGoOn, match=r"(?s)sandbox cannot start.*CRAWLER_NO_SANDBOX=1"):
        asyncio.run(start())
    assert "--no-sandbox" not in (tmp_path / "calls").read_text()
