"""The stress test's own judge and plan."""

import shutil

from scripts.faults.plan import Harm, plan
from scripts.faults.processes import Role
from scripts.faults.verdict import judge


def test_the_judge_sees_a_missing_a_cut_off_and_a_doubled_file(crawl_of):
    crawl = crawl_of(3)
    crawl.start()
    assert crawl.finish() == 0
    missing, cut, doubled = sorted((crawl.command.folder / "out").rglob("*.md"), key=lambda path: path.name)
    missing.unlink()
    cut.write_text(cut.read_text()[:-40])
    shutil.copy(doubled, doubled.with_name("copy.md"))
    verdict = judge(crawl.command, crawl.site)
    assert [lost.split()[0] for lost in verdict.lost] == crawl.site.urls[:2]
    assert verdict.doubled == crawl.site.urls[2:]


def test_a_seed_gives_the_same_faults_and_a_short_plan_has_every_kind():
    kinds = len(Harm) * len(Role)
    faults = plan(kinds, seed="1", roles=list(Role))
    assert faults == plan(kinds, seed="1", roles=list(Role)) != plan(kinds, seed="2", roles=list(Role))
    assert len({fault.name for fault in faults}) == kinds
