import msgspec
import orjson
import pytest

from crawler.model.checkpoint import Answer, Joined, Paused, Rung, Turn
from crawler.model.failure import Failure
from crawler.model.page import Content
from crawler.model.profile import Profile
from crawler.model.visit import Result
from crawler.profiles import load_profile
from crawler.workflow import Workflow


def stored(value, kind):
    return msgspec.convert(orjson.loads(orjson.dumps(value, default=msgspec.to_builtins)), kind)


class Driver:
    """Plays the engine on a clock of its own. `site` gives a URL's fields, or its Content or Failure."""

    def __init__(self, profile, site, answer, cold):
        self.profile, self.site, self.answer, self.cold = profile, site, answer, cold
        self.workflow = Workflow(profile)
        self.now = 1_900_000_000.0
        self.pauses, self.visits, self.actions = [], [], []

    def run(self, url="http://shop.test/a"):
        return self.finish(self.workflow.begin(url, self.now))

    def finish(self, turn):
        for _ in range(5000):
            if self.cold:
                assert stored(turn, Turn) == turn
                turn, self.workflow = stored(turn, Turn), Workflow(stored(self.profile, Profile))
            if not isinstance(turn, Paused):
                return turn
            self.pauses.append(turn.checkpoint)
            event = self.event_for(turn)
            turn = self.workflow.resume(turn.checkpoint, event, self.now)
        raise AssertionError("the workflow does not end")

    def event_for(self, turn):
        checkpoint = turn.checkpoint
        if checkpoint.kind == "children":
            return Joined([self.finish(child) for child in turn.children])
        if checkpoint.kind == "visit":
            self.visits.append(checkpoint.url)
            self.actions += self.workflow.visit_of(checkpoint)[1]
            page = self.site(checkpoint.url)
            if isinstance(page, Failure):
                return Result(failure=page)
            content = page if isinstance(page, Content) else Content(title="Lamp", fields=page)
            return Result(final_url=checkpoint.url, status=200, content=content)
        if checkpoint.kind == "approval" and self.answer is not None:
            return self.answer
        self.now = max(self.now, checkpoint.due)
        return Rung()


@pytest.fixture
def drive(tmp_path):
    def drive(text, site=lambda url: {}, *, answer=Answer(True), cold=True):  # noqa: B008
        (tmp_path / "shop.toml").write_text(text)
        return Driver(load_profile(str(tmp_path / "shop.toml"))[1], site, answer, cold)

    return drive
