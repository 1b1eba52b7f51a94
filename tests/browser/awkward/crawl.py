"""Serves awkward pages, each on a host of its own, and crawls them all in one run of the command."""

from dataclasses import replace

from scripts.loopback import Answer


def serve(web, cases):
    """The URL of each case."""
    urls = {}
    for host, (name, case) in enumerate(cases.items(), 1):
        other = web.url(f"/{name}")
        for path, page in {"": case.page, **case.beside}.items():
            page = Answer(page) if isinstance(page, str) else page
            if isinstance(page, Answer) and isinstance(page.body, str):
                page = replace(page, body=page.body.replace("OTHER", other))
            web.pages[f"/{name}/{path}"] = page
        urls[name] = web.url(f"/{name}/{case.suffix}", host).replace("//", f"//{case.login}", 1)
    return urls


def crawl(command, urls, *, tabs=16):
    """The record of each case."""
    command.write_list(urls.values())
    done = command.run("start", "urls.txt", "--tabs", str(tabs), "--delay", "0", "--timeout", "12", "--ignore-robots")
    assert done.returncode in (0, 3), done.stderr
    return dict(zip(urls, command.records(), strict=True))
