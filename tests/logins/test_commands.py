"""`crawler login`, `logins` and `logout` as a person uses them, the first in a real window."""

import os
import subprocess

import psutil
import pytest

from crawler.store.logins import all_logins
from crawler.store.tables import open_store
from scripts.command import family, kill, wait_for
from scripts.loopback import Answer

FORM = """<title>Sign in</title><form method=post action=/enter><input name=word type=password autofocus></form>
<script>setInterval(() => document.hasFocus() && document.activeElement.name && fetch('/ready'), 50)</script>"""
INSIDE = "<title>Inside</title><script>localStorage.token = 'kept'; setInterval(() => fetch('/inside'), 100)</script>"


def kept(crawler):
    with open_store(crawler.folder / ".crawler") as store:
        return {name: login.state for name, login in all_logins(store).items()}


def test_a_file_is_imported_listed_without_its_values_and_forgotten(crawler):
    text = "# Netscape HTTP Cookie File\r\n.shop.example\tTRUE\t/\tTRUE\t0\tsid\tSECRET\r\n"
    (crawler.folder / "cookies.txt").write_text(text, encoding="utf-8-sig")
    made = crawler.run("login", "shop", "--from", "cookies.txt")
    assert (made.returncode, made.stderr) == (0, "shop: kept 1 cookie for shop.example.\n")
    assert kept(crawler)["shop"]["cookies"][0]["value"] == "SECRET"
    assert (crawler.folder / ".crawler/data.mdb").stat().st_mode & 0o077 == 0
    listed = crawler.output("logins") + crawler.output("logins", "--json")
    assert listed.count("shop.example") == 2 and "SECRET" not in listed
    assert crawler.run("login", "shop", "--from", "-", input="sid=SECRET").returncode == 2
    assert [crawler.run("logout", "shop").returncode for _ in range(2)] == [0, 2]
    assert kept(crawler) == {}


def test_with_no_display_the_message_points_to_importing(crawler, web):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        crawler.environment.pop(name, None)
    done = crawler.run("login", "shop", web.url())
    assert done.returncode == 1 and "no display" in done.stderr and "--from FILE" in done.stderr


@pytest.fixture(scope="module")
def display():
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], stdout=subprocess.PIPE) as server:
        yield f":{int(server.stdout.readline())}"
        server.terminate()


@pytest.mark.parametrize("ending", ["enter", "close", "crash"])
def test_a_person_signs_in_in_a_window(crawler, web, display, ending):
    def enter(visit):
        word = visit.body.decode().removeprefix("word=")
        return Answer(INSIDE, headers={"Set-Cookie": f"sid={word}; HttpOnly"})

    def xdotool(*arguments):
        subprocess.run(["xdotool", *arguments], env=os.environ | {"DISPLAY": display}, check=True, timeout=30)

    web.pages |= {"/": FORM, "/enter": enter}
    # A whole browser calls its maker. As its proxy, the loopback web gets those calls and refuses them.
    environment = {name: value for name, value in crawler.environment.items() if not name.lower().endswith("_proxy")}
    environment |= {"DISPLAY": display, "all_proxy": web.url("", 1)}
    command = [*crawler.program, "login", "shop", web.url()]
    with psutil.Popen(command, cwd=crawler.folder, env=environment, stdin=subprocess.PIPE) as process:
        try:
            wait_for(lambda: web.visits("/ready"))
            xdotool("search", "--sync", "--onlyvisible", "--name", "Sign in", "windowfocus", "--sync")
            xdotool("mousemove", "300", "400", "type", "sesame\n")
            # A browser that dies is known only as it was last looked at, so that case stays for several looks.
            wait_for(lambda: len(web.visits("/inside")) > (20 if ending == "crash" else 0))
            if ending == "enter":
                process.stdin.write(b"\n")
                process.stdin.flush()
            elif ending == "close":
                xdotool("key", "ctrl+w")
            else:
                kill(child for child in family(process) if "chrom" in child.name())
            assert process.wait(60) == 0
        finally:
            kill(family(process))
    state = kept(crawler)["shop"]
    assert [(cookie["name"], cookie["value"]) for cookie in state["cookies"]] == [("sid", "sesame")]
    assert state["origins"][0]["localStorage"] == [{"name": "token", "value": "kept"}]
