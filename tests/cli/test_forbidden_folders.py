"""A store or a backup's folder that the user may not enter."""

import os
import shutil

import pytest

from crawler.store.tables import open_store

_OVERRIDES = "-dac_override,-dac_read_search"


@pytest.fixture
def crawler(crawler):
    """Beside a store named `open`, and one named `shut` that nobody may enter."""
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root enters any folder, and there is no setpriv to take that away")
        crawler.program[:0] = ["setpriv", f"--bounding-set={_OVERRIDES}", f"--inh-caps={_OVERRIDES}"]
    for name in ("open", "shut"):
        with open_store(crawler.folder / name, "create"):
            pass
    crawler.write_list(["http://127.0.0.1:9/"])
    (crawler.folder / "member.toml").write_text('[login]\nname = "member"\n')
    (crawler.folder / "shut").chmod(0)
    yield crawler
    (crawler.folder / "shut").chmod(0o700)


@pytest.mark.parametrize(
    "call",
    [
        "status --store shut",
        "resume --store shut",
        "start urls.txt --store shut",
        "start urls.txt --store shut/inner",
        "serve --port 0 --store shut",
        "get http://127.0.0.1:9/ --profile member.toml --store shut",
        "backup shut --store open",
        "backup shut/inner --store open",
    ],
)
def test_one_line_names_the_folder(crawler, call):
    done = crawler.run(*call.split())
    (line,) = done.stderr.splitlines()
    assert done.returncode == 1
    assert line.startswith("shut") and "Permission denied" in line


def test_doctor_names_the_folder_and_carries_on(crawler):
    done = crawler.run("doctor", "--store", "shut/inner")
    assert (done.returncode, done.stderr) == (1, "")
    assert "shut is not a folder that you can write in" in done.stdout and "disk:" in done.stdout
