"""`waits`, `approve` and `reject`."""

import time

from crawler.model.duration import parse_time
from scripts.command import wait_for


def said(done):
    return done.returncode, done.stdout + done.stderr


def test_answers_count_once_with_or_without_a_supervisor(crawler, web, start, approvals):
    profile = 'steps = [{ id = "asked", do = "approval", ask = "Keep {{ url }}?" }]'
    supervisor = start(profile, [web.url(f"/{name}") for name in "abcd"])
    first, second, *_ = (wait["key"] for wait in approvals(4))
    assert said(crawler.run("approve", first, "--note", "yes, é")) == (0, "Approved 1 step.\n")
    status, text = said(crawler.run("reject", first))
    assert status == 0 and "already been approved" in text
    supervisor.terminate()
    assert supervisor.wait(60) == 143
    status, text = said(crawler.run("reject", second, "mistyped"))
    assert status == 2 and "mistyped: nothing waits" in text and "Rejected 1 step. Carry on with" in text
    crawler.output("approve", "--job", "urls", "--note", "all")
    crawler.output("resume")
    answers = [(record["steps"]["asked"]["approved"], record["steps"]["asked"]["note"]) for record in crawler.records()]
    assert answers == [(True, "yes, é"), (False, None), (True, "all"), (True, "all")]


def test_an_answer_after_the_deadline_changes_nothing_though_no_supervisor_saw_it_pass(crawler, web, start):
    profile = 'steps = [{ id = "asked", do = "approval", ask = "Keep it?", deadline = "2s", default = "approve" }]'
    supervisor = start(profile, [web.url()])
    wait_for(lambda: "Keep it?" in crawler.log)
    supervisor.kill()
    [question] = crawler.json("waits")
    wait_for(lambda: time.time() > parse_time(question["due"]) + 0.01)
    status, text = said(crawler.run("reject", question["key"]))
    assert status == 0 and "deadline has passed" in text
    crawler.output("resume")
    assert crawler.records()[0]["steps"]["asked"] == {"approved": True, "note": None, "timed_out": True}
