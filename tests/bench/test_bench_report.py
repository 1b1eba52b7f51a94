"""What the benchmark counts, and what it makes of its runs."""

from xml.etree import ElementTree

import pytest

from crawler.model.errors import BadInput
from scripts.bench import report, results, workloads
from scripts.bench.results import Heat, Run

HEAT = Heat("apps", "", 100, 3)


def run(entrant, seconds, *, complete=100, heat=HEAT):
    return Run(
        heat=heat, entrant=entrant, version="1", machine="a machine", seed=1, complete=complete, seconds=seconds,
        cpu_seconds=seconds, peak_mib=300, server_cpu_seconds=0.1,
    )  # fmt: skip


def test_a_page_counts_only_if_its_own_markdown_holds_its_mark():
    marks = {"wrapped": "red fox", "swapped": "blue owl", "other": "grey cat", "absent": "tan dog"}
    markdown = {"wrapped": "A red\n  fox.", "swapped": "grey cat", "other": "blue owl"}
    assert results.incomplete(marks, markdown) == ["swapped", "other", "absent"]


def test_a_phrase_that_two_pages_share_is_no_mark():
    shared = "<p>This page is licensed under the usual terms.</p>"
    pages = {"a": shared + "<p>Only this page\nspeaks of the old mill today.</p>" + shared, "b": shared}
    assert workloads.own_phrases(pages) == {"a": "Only this page speaks of the old mill"}


def test_a_script_drawn_page_has_its_mark_only_in_its_data():
    workload = workloads.generated("apps", ["http://127.0.0.1"], pages=1, seed=1)
    [(url, mark)] = workload.marks.items()
    path = url.removeprefix("http://127.0.0.1")
    assert workload.site(path).status == 200
    assert mark.encode() not in workload.site(path).body
    assert mark.encode() in workload.site(f"/data{path}").body


def test_partial_runs_make_one_report_of_medians_against_the_fastest_peer(tmp_path):
    file = tmp_path / "results.jsonl"
    for each in run("crawlee", 20), run("crawler", 4), run("crawler", 50), run("crawl4ai", 10, complete=80):
        results.append(file, each)
    results.append(file, run("crawler", 5))
    rows = report.tables(results.load(file)).splitlines()
    assert "| 3 | crawler | 20.0 | 2.0–25.0 | 50 | 300 | 100/100 | 3 | 2.50× |" in rows
    assert "| 3 | crawl4ai | 8.0 | 8.0–8.0 | 125 | 300 | 80/100 | 1 |  |" in rows


def test_runs_of_different_sizes_are_not_compared():
    runs = [run("crawler", 5), run("crawlee", 9, complete=10, heat=Heat("apps", "", 10, 3))]
    assert [results.lead(heat) for heat in results.scores(runs).values()] == [None, None]


def test_a_peer_that_completes_nothing_gives_no_lead():
    runs = [run("crawler", 5), run("crawlee", 9, complete=0)]
    assert "×" not in report.tables(runs)


def test_bars_are_in_proportion_at_the_tabs_that_were_run_most():
    runs = [run("crawler", 5), run("crawlee", 20), run("crawler", 1, heat=Heat("apps", "", 100, 10))]
    _card, ours, theirs = ElementTree.fromstring(report.chart(runs)).findall(".//{*}rect")
    assert float(ours.get("width")) == 4 * float(theirs.get("width")) > 0


def test_a_damaged_results_file_is_named(tmp_path):
    (file := tmp_path / "results.jsonl").write_text('{"entrant":')
    with pytest.raises(BadInput, match=r"results\.jsonl"):
        results.load(file)
