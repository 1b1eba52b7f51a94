"""Telling a page that crashes the browser from a browser that crashes on every page."""

from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from crawler.engine.frontier import Frontier
from crawler.engine.retries import ALONE_AT_STRIKES
from crawler.model.errors import CannotGoOn
from crawler.model.failure import Cause, Failure
from crawler.model.job import Item
from crawler.model.profile import Profile
from crawler.store.chunk import Deferred

DOUBT_AT_CRASHES = 16  # struck pages go to the back, so none would run alone until the whole list had crashed twice
TRIALS = 3  # since a stray kill can hit a trial too

# Loads a page that is known to be harmless, in the way of a profile, and gives its failure if it has one.
Trial = Callable[[Profile], Awaitable[Failure | None]]


async def no_trial(profile: Profile) -> None:
    """Where there is no one browser to try, as in a cluster, each crash counts against its page."""


class Blame:
    """Whether any page of the job has loaded would not tell: a list can hold nothing but pages that crash."""

    def __init__(self, frontier: Frontier, trial: Trial) -> None:
        self._frontier = frontier
        self._trial = trial
        # Both since a page last loaded.
        self._crashes = 0
        self._struck: dict[Item, int] = {}  # each item as it is queued now, and its strikes before

    async def judge(self, item: Item, profile: Profile, failure: Failure | None) -> None:
        """Raises if the browser is at fault. Call it while `item` still counts as running, so that a trial is alone."""
        if failure is None:
            return self._trust()
        crashed = failure.cause is Cause.CRASH
        self._crashes += crashed
        in_doubt = self._frontier.one_at_a_time = self._crashes >= DOUBT_AT_CRASHES
        if len(self._frontier.running) > 1 or not (in_doubt or (crashed and item.strikes >= ALONE_AT_STRIKES)):
            return None
        for _ in range(TRIALS):
            if (failure := await self._trial(profile)) is None or failure.cause is not Cause.CRASH:
                return self._trust()
        raise CannotGoOn(
            f"Every page crashes, even a harmless trial page: {failure.message}. The browser may be broken or short "
            "of memory. Check it with `crawler doctor`, and then run `crawler resume`."
        )

    def _trust(self) -> None:
        self._crashes, self._frontier.one_at_a_time = 0, False
        self._struck.clear()

    def note(self, deferred: Deferred) -> None:
        if deferred.then.strikes > deferred.item.strikes:
            self._struck[deferred.then] = self._struck.pop(deferred.item, deferred.item.strikes)

    def pardon(self, job: int) -> list[Deferred]:
        """Takes back the strikes that the job's pages have had since a page last loaded."""
        items = [item for item in self._struck if item.job == job]
        return [Deferred(item, replace(item, strikes=self._struck.pop(item)), None) for item in items]
