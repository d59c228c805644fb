"""When a rival stops. It counts work, not time, so that a run repeats exactly."""

from bisect import bisect_right


class Progress:
    """The best objective as a function of the work done."""

    def __init__(self) -> None:
        self._work, self._best = [0.0], [0.0]

    @property
    def best(self) -> float:
        """The best objective so far."""
        return self._best[-1]

    def note(self, work: float, objective: float) -> None:
        """Takes in a step that needed this much work."""
        self._work.append(self._work[-1] + work)
        self._best.append(max(self.best, objective))

    def stalled(self, least_gain: float) -> bool:
        """Whether the latter half of all the work has raised the objective by less than this share."""
        halfway = bisect_right(self._work, self._work[-1] / 2) - 1
        return self.best < self._best[halfway] * (1 + least_gain)
