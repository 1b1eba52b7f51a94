"""Starting Chromium, with no more of it switched on than a profile needs."""

import os
import shutil
import sys
from pathlib import Path
from typing import Self

from msgspec import Struct
from playwright.async_api import Browser, Error, Playwright

from crawler.browser.installed import installed_browser, is_shell, no_browser, sandboxed
from crawler.model.errors import CannotGoOn
from crawler.model.visit import Request

# Chromium reads only the last list of each kind, so ours repeat those of Playwright's entries that matter to us.
_OFF = [
    "AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "HttpsUpgrades", "LensOverlay",
    "HttpsFirstBalancedModeAutoEnable", "MediaRouter", "PaintHolding", "SuppressFullscreenFromUnfocusedView",
    "ThirdPartyStoragePartitioning", "AvoidCorsURLLoaderRestartOnRedirect", "OptimizationHints",
    "NetworkTimeServiceQuerying", "AimEnabled", "PreconnectToSearch", "msForceBrowserSignIn",
    # These would build a new frame, or a new process, for each navigation.
    "RenderDocument", "ProactivelySwapBrowsingInstance", "SpareRendererForSitePerProcess",
]  # fmt: skip
_ON = ["CDPScreenshotNewSurface", "SkipListAccountsWithoutGaiaCookies", "NetworkServiceInProcess2"]
_ALWAYS = [
    "--disable-gpu", "--disable-software-rasterizer", "--in-process-gpu", "--block-new-web-contents",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp", "--autoplay-policy=user-gesture-required",
    "--disable-lcd-text", "--disable-font-subpixel-positioning", "--font-render-hinting=none",
]  # fmt: skip
_SCRIPT_ENGINE = [
    "--max-old-space-size=1024",
    "--initial-old-space-size=12",  # or dozens of dead pages pile up before the first collection
    # Optimised code dies with its page, within moments, so only what is very hot earns it. Long loops still do.
    "--invocation-count-for-maglev=10000",
    "--invocation-count-for-turbofan=100000",
]
_ON_DEMAND = [
    "--enable-begin-frame-control",
    "--run-all-compositor-stages-before-draw",
    "--enable-low-end-device-mode",
    "--disable-threaded-animation",  # a fade that is left to the compositor never starts, since nothing is displayed
]
_SHARED_RENDERER = ["--disable-site-isolation-trials", "--renderer-process-limit=1"]

_SHARED_MEMORY = Path("/dev/shm")

_NO_SANDBOX = (
    "Chromium's sandbox cannot start here, and pages are not loaded without it.\n"
    "  On Debian: sudo apt-get install chromium-sandbox\n"
    "  On Ubuntu 23.10 and later: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0\n"
    "  In a container that you trust to hold a hostile page: set CRAWLER_NO_SANDBOX=1"
)


class Build(Struct, frozen=True):
    """What is fixed when a browser starts. Visits that differ in it cannot share one."""

    pictures: bool = False
    fonts: bool = False
    drawn: bool = False  # frames are drawn all the time, as screenshots and clicks need
    isolated: bool = False  # each site has a renderer of its own, so that none can read a login from another's

    @classmethod
    def of(cls, request: Request) -> Self:
        profile = request.profile
        drawn = bool(request.actions or {"screenshot", "pdf"} & set(profile.save) or request.login)
        return cls("pictures" not in profile.block, "fonts" not in profile.block, drawn, request.login is not None)


def draws_on_demand(build: Build) -> bool:
    """Only the headless shell can be told when to draw, and not on macOS."""
    path = installed_browser()
    return not build.drawn and sys.platform == "linux" and (path is None or is_shell(path))


def _flags(build: Build) -> list[str]:
    blink = f"lazyLoadEnabled=false,defaultTextEncodingName=utf-8,imagesEnabled={str(build.pictures).lower()}"
    off = _OFF if build.isolated else [*_OFF, "IsolateSandboxedIframes", "OriginKeyedProcessesByDefault"]
    return [
        *_ALWAYS,
        *(_ON_DEMAND if draws_on_demand(build) else []),
        *(["--site-per-process"] if build.isolated else _SHARED_RENDERER),
        *([] if build.fonts else ["--disable-remote-fonts"]),
        f"--js-flags={' '.join(_SCRIPT_ENGINE)}",
        f"--blink-settings={blink}",
        f"--disable-features={','.join(off)}",
        f"--enable-features={','.join(_ON)}",
    ]


def _has_shared_memory() -> bool:
    """Without it every response passes through a file on disk. Containers often have too little."""
    return (
        _SHARED_MEMORY.is_dir()
        and os.access(_SHARED_MEMORY, os.W_OK)
        and shutil.disk_usage(_SHARED_MEMORY).free > 2**30
    )


async def launch(playwright: Playwright, build: Build | None) -> Browser:
    """With no `build`, a window for a person to use."""
    windowed = build is None
    try:
        return await playwright.chromium.launch(
            executable_path=installed_browser(windowed=windowed),
            headless=not windowed,
            args=_flags(build) if build else [],
            ignore_default_args=["--disable-popup-blocking", *["--disable-dev-shm-usage"] * _has_shared_memory()],
            chromium_sandbox=sandboxed(),
            # Each context is told its proxy, so the browser must not find one of its own.
            env={name: value for name, value in os.environ.items() if windowed or not name.lower().endswith("_proxy")},
            timeout=60_000,
        )
    except Error as error:
        if "Executable doesn't exist" in error.message:
            raise no_browser(windowed=windowed) from error
        said = [line.partition("[err] ")[2] for line in error.message.splitlines() if "[err] " in line]
        # A sandbox that works has warnings of its own, and the browser may only have been killed.
        blamed = any("sandbox" in line.lower() and ":WARNING:" not in line for line in said)
        if sandboxed() and (blamed or "sandboxing failed" in error.message):
            raise CannotGoOn(_NO_SANDBOX) from error
        raise DidNotStart(said[-1] if said else error.message.partition("\n")[0]) from error


class DidNotStart(Exception):
    """It may only have been killed on the way up."""
