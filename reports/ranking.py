"""Who comes first on a board, and whom the runs cannot tell apart."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from suite.harness.metrics import ITERATIONS, OBJECTIVE, TIME, TIME_TO_1_PERCENT, Metric
from suite.harness.statistics import LEVEL, holm, paired_p_value, resampled_p_value
from suite.reports.boards import Board, Standing


@dataclass(frozen=True, eq=False)
class Ranking:
    """One track of a board."""

    board: Board
    track: str

    @property
    def metrics(self) -> tuple[Metric, ...]:
        """What may be compared here. The first decides the rank, and the others break ties."""
        if self.track == "open":
            return TIME, TIME_TO_1_PERCENT
        return (TIME, ITERATIONS, OBJECTIVE) if self.board.timed else (ITERATIONS, OBJECTIVE)

    @cached_property
    def standings(self) -> list[Standing]:
        """The best first. A solver that lacks instances comes after all that lack fewer."""
        return sorted(self.board.track(self.track), key=self._merit)

    @cached_property
    def instances(self) -> int:
        """How many instances any solver of this track ran."""
        return len({key for standing in self.board.track(self.track) for key in standing.by_problem})

    @cached_property
    def ranks(self) -> dict[Standing, int]:
        """The places of those that ran every instance. Equal scores share a place."""
        merits = {e: self._merit(e) for e in self.standings if len(e.by_problem) == self.instances}
        return {e: 1 + sum(other < own for other in merits.values()) for e, own in merits.items()}

    def level_with(self, metric: Metric) -> dict[Standing, list[Standing]]:
        """For each solver, those it cannot be told apart from, with Holm's correction over all pairs."""
        pairs = list(combinations(self.standings, 2))
        p_values = holm([_p_value(one, other, metric) for one, other in pairs])
        level: dict[Standing, list[Standing]] = {standing: [] for standing in self.standings}
        for (one, other), p_value in zip(pairs, p_values, strict=True):
            if p_value > LEVEL:
                level[one].append(other)
                level[other].append(one)
        return level

    def _merit(self, standing: Standing) -> tuple[float, ...]:
        means = [standing.mean(m) * (1 if m.shift else -1) for m in self.metrics]
        return -len(standing.by_problem), *(round(mean, 9) for mean in means)


def _p_value(one: Standing, other: Standing, metric: Metric) -> float:
    """A lead must hold whether a run that a budget stopped is charged in full or what it used."""
    charged, used = (_differences(one, other, scoring) for scoring in (metric, metric.as_used))
    if used == charged:
        return _test(one, other, metric)
    if sum(charged) * sum(used) <= 0:
        return 1.0
    return max(_test(one, other, metric), _test(one, other, metric.as_used))


def _differences(one: Standing, other: Standing, metric: Metric) -> list[float]:
    return [ours - theirs for ours, theirs in one.pairs(other, metric)]


def _test(one: Standing, other: Standing, metric: Metric) -> float:
    """The sign-flip test takes the trained models as given. Of several, the seeds must agree as well."""
    p_value = paired_p_value(_differences(one, other, metric))
    if len(one.trainings) == len(other.trainings) == 1:
        return p_value
    return max(p_value, resampled_p_value(one.pairs_by_training(other, metric)))


def rankings(board: Board) -> list[Ranking]:
    """A ranking for each track that has runs on this board."""
    return [Ranking(board, track) for track in ("pricing", "open") if board.track(track)]
