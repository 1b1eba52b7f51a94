"""`crawler mcp`, driven by the official client over standard input and output."""

import contextlib
import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import trio
from mcp import Client, StdioServerParameters

from crawler.store.lock import holder
from scripts.command import wait_for

MANUAL = (Path(__file__).parents[2] / "docs/mcp.md").read_text()
ARGUMENTS = json.loads(re.search(r"```json\n(.*?)```", MANUAL, re.DOTALL)[1])["mcpServers"]["crawler"]["args"]


class Assistant:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        """The facts, and what was fenced off."""
        result = await self.client.call_tool(tool, arguments)
        text = result.content[0].text
        assert not result.is_error, text
        fenced = re.search(r"^<(untrusted-\w+)>\n(.*)\n</\1>\Z", text, re.DOTALL | re.MULTILINE)
        return json.loads(text.partition("\n")[0]), fenced and fenced[2]

    async def refusal(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error
        return result.content[0].text


@contextlib.asynccontextmanager
async def assistant(crawler, *options, cwd=None):
    program, *arguments = [*crawler.program, *ARGUMENTS, *options]
    server = StdioServerParameters(command=program, args=arguments, env=crawler.environment, cwd=cwd or crawler.folder)
    with trio.fail_after(120):
        async with Client(server) as client:
            yield Assistant(client)


@pytest.fixture(autouse=True)
def pages(web):
    web.pages.update({"/robots.txt": "", "/p*": lambda visit: f"<title>{visit.path}</title><p>Price: ten.</p>"})


async def test_an_assistant_reads_a_page_runs_a_job_and_lists_changes(crawler, web):
    lines = [f"Paragraph {number} of a long page goes on for a while." for number in range(60)]
    web.pages["/long"] = "<title>Long</title>" + "".join(f"<p>{line}</p>" for line in lines)
    async with assistant(crawler, "--allow-private") as ai:
        names = {tool.name for tool in (await ai.client.list_tools()).tools}
        assert names == set(re.findall(r"^\| `(\w+)` \|", MANUAL, re.MULTILINE))

        pieces, offset = [], 0
        while offset is not None and len(pieces) < 10:
            facts, fenced = await ai.call("read_page", url=web.url("/long"), offset=offset, length=1000)
            pieces.append(fenced.partition("\n\n")[2])
            offset = facts["next_offset"]
        assert len(pieces) == 3 and "".join(pieces).strip().split("\n\n") == lines
        assert len(web.visits("/long")) == 1
        assert "404" in await ai.refusal("read_page", url=web.url("/absent"))

        order = {"urls": [web.url("/p1"), web.url("/p2"), "not a url"], "name": "shop"}
        facts, fenced = await ai.call("start_job", **order)
        assert facts["created"] and "urls[2]" in fenced
        facts, _ = await ai.call("job_status", job="shop", wait_seconds=50)
        assert (facts["state"], facts["ok"]) == ("finished", 2)
        assert not (await ai.call("start_job", **order))[0]["created"]
        facts, fenced = await ai.call("list_records", job="shop", limit=1)
        assert (facts["next"], json.loads(fenced)[0]["title"]) == (1, "/p1")
        facts, fenced = await ai.call("list_records", job="shop", after=facts["next"])
        assert (facts["next"], [row["title"] for row in json.loads(fenced)]) == (None, ["/p2"])
        assert "Price: ten." in (await ai.call("read_record", job="shop", url=web.url("/p2")))[1]

        web.pages["/p2"] = "<title>/p2</title><p>Price: nine.</p>"
        crawler.output("start", *order["urls"][:2], "--job", "shop")  # which is handed to this server
        facts, fenced = await ai.call("list_changes", job="shop")
        assert facts["badge"] == 1 and json.loads(fenced)[0]["url"] == web.url("/p2") and "nine" in fenced
        assert [job["job"] for job in (await ai.call("list_jobs"))[0]["jobs"]] == ["shop"]
        assert 'no job "shoe"' in await ai.refusal("job_status", job="shoe")
    assert holder(crawler.folder / ".crawler") is None


@pytest.mark.skipif(sys.platform != "linux", reason="/proc is the folder that not even root can write in")
async def test_private_addresses_and_files_are_refused_from_a_folder_that_cannot_be_written(crawler, web):
    crawler.environment["XDG_STATE_HOME"] = str(crawler.folder)
    crawler.write_list([web.url("/p1")])
    async with assistant(crawler, cwd="/proc") as ai:
        assert "private" in await ai.refusal("read_page", url=web.url("/p1"))
        assert "cannot name a file" in await ai.refusal("read_page", url=web.url("/p1"), profile="./mine.toml")
        assert "no usable URL" in await ai.refusal("start_job", urls=[str(crawler.folder / "urls.txt")])
        await ai.call("start_job", urls=[web.url("/p1")], name="inside", every="1h")
        facts, _ = await ai.call("job_status", job="inside", wait_seconds=50)
        assert (facts["ok"], facts["pending"]) == (0, 0)
        assert (await ai.call("pause_job", job="inside"))[0]["state"] == "paused"
    assert not web.log and (crawler.folder / "crawler/data.mdb").exists()


async def test_work_goes_on_beside_a_foreground_crawl_and_after_it(crawler, web):
    released = threading.Event()
    web.pages["/held"] = lambda _: released.wait(60) and "<p>At last.</p>"
    crawler.spawn("start", web.url("/held"))
    wait_for(lambda: web.visits("/held"))
    try:
        async with assistant(crawler, "--allow-private") as ai:
            assert "Price" in (await ai.call("read_page", url=web.url("/p1")))[1]
            assert "holds the store" in (await ai.call("start_job", urls=[web.url("/p2")], name="next"))[0]["note"]
            assert json.loads((await ai.call("list_records", job="next"))[1])[0]["outcome"] == "pending"
            released.set()
            assert (await ai.call("job_status", job="next", wait_seconds=50))[0]["ok"] == 1
    finally:
        released.set()


async def test_a_service_does_the_work_until_it_goes_and_a_failure_is_then_told(crawler, web):
    service = crawler.spawn("serve", "--port", "0")
    wait_for(lambda: "Serving" in crawler.log)
    crawler.environment["CRAWLER_BROWSER"] = "/absent/chrome"
    async with assistant(crawler, "--allow-private") as ai:
        assert "Price" in (await ai.call("read_page", url=web.url("/p1")))[1]
        service.terminate()
        service.wait(60)
        assert "CRAWLER_BROWSER" in await ai.refusal("read_page", url=web.url("/p1"))
        assert (await ai.call("list_jobs"))[0] == {"jobs": []}


def test_a_signal_ends_it_while_its_input_is_open(crawler):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*crawler.program, "mcp"], cwd=crawler.folder, env=crawler.environment, **pipes) as server:
        wait_for(lambda: holder(crawler.folder / ".crawler"))
        server.terminate()
        assert (server.wait(60), server.stdout.read()) == (143, b"")


def test_a_missing_extra_is_named(crawler):
    code = "import sys; sys.modules['mcp'] = None; from crawler.cli import main; main()"
    crawler.program = [sys.executable, "-c", code]
    done = crawler.run("mcp")
    assert (done.returncode, done.stdout) == (1, "") and ".[mcp]" in done.stderr
