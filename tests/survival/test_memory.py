"""What a long list costs the supervisor once it has been imported."""

import platform

import pytest

from scripts.command import wait_for


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators decide for themselves what to keep")
def test_the_memory_of_a_large_import_is_given_back(crawler, web):
    web.pages["/page/*"] = lambda visit: "<p>The lamp is lit.</p>"
    crawler.write_list(web.url(f"/page/{number}/{'x' * 1200}") for number in range(25_000))
    run = crawler.spawn("start", "urls.txt")
    wait_for(lambda: web.visits("/page/"))
    assert wait_for(lambda: run.memory_info().rss < 100 * 2**20)  # a short list takes under 60 MiB
