"""How fast a job has been going lately."""

from collections import deque

from crawler.model.job import Job

_WINDOW_SECONDS = 60.0


class Pace:
    def __init__(self) -> None:
        self._samples: deque[tuple[float, int]] = deque()

    def note(self, job: Job, now: float) -> None:
        if self._samples and job.settled < self._samples[-1][1]:  # another cycle has begun
            self._samples.clear()
        self._samples.append((now, job.settled))
        while self._samples[0][0] < now - _WINDOW_SECONDS:
            self._samples.popleft()

    @property
    def rate(self) -> float:
        """Pages a second, or 0 while there is nothing to go by."""
        (first_at, first), (last_at, last) = self._samples[0], self._samples[-1]
        return (last - first) / (last_at - first_at) if last_at > first_at else 0.0
