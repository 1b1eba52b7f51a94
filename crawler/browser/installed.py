"""Finding a Chromium that is already on this machine."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from crawler.model.errors import CannotGoOn

# The headless shell comes first: it costs much less than a whole browser.
_SHELLS = ("chromium-headless-shell", "chrome-headless-shell")
_WHOLE = (
    "chromium", "chromium-browser", "google-chrome-stable", "google-chrome", "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)  # fmt: skip


def installed_browser(*, windowed: bool = False) -> str | None:
    """None leaves it to Playwright, which may have downloaded one."""
    if chosen := os.environ.get("CRAWLER_BROWSER"):
        if not (path := shutil.which(chosen)):
            raise CannotGoOn(f"CRAWLER_BROWSER: {chosen} is not a program. Name a Chromium or Chrome, or unset it.")
        if not (windowed and is_shell(path)):
            return path
    return next(filter(None, map(shutil.which, _WHOLE if windowed else _SHELLS + _WHOLE)), None)


def is_shell(path: str) -> bool:
    return "headless" in Path(path).name


def sandboxed() -> bool:
    return os.geteuid() != 0 and os.environ.get("CRAWLER_NO_SANDBOX") != "1"


def no_browser(*, windowed: bool = False) -> CannotGoOn:
    if Path("/etc/debian_version").exists() and "ID=debian" in Path("/etc/os-release").read_text():
        command = f"{'sudo ' * bool(os.geteuid())}apt-get install -y chromium{'' if windowed else '-headless-shell'}"
    else:
        which = "chromium" if windowed else "--only-shell chromium"
        command = f"{shlex.quote(sys.executable)} -m playwright install --with-deps {which}"
    return CannotGoOn(f"No browser was found. Get one with:\n  {command}")
