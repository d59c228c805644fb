"""The order of work on a wide network: ever longer cycles on the schedule, with the bounds beside them."""

from collections.abc import Iterator
from math import inf

import numpy as np

from suite.instances.solution import Solution
from suite.solvers.clique_cg.proof import Proof
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.clique_cg.timetable import Start, Timetable
from suite.solvers.clique_cg.wide.bounds import Bounds
from suite.solvers.clique_cg.wide.polish import Polish
from suite.solvers.clique_cg.wide.side_by_side import side_by_side
from suite.solvers.clique_cg.wide.slots import FEWEST_SLOTS, Slots
from suite.solvers.clock import perf_counter
from suite.solvers.toolkit.channels import Channels

_FIRST_ROUNDS, _GROWTH, _RELAXED_ROUNDS = 24, 3, 120
_SLOTS_SHARE, _POLISH_SHARE = 0.6, 0.36
"""Of a cycle. What is left of the last one is for its solution."""
_SLOTS_PER_ROUND, _MOST_SLOTS = 1.5, 1024
_SOLUTIONS_AT = (0.2, 0.45, 0.7, 0.85)
"""Shares of a polish. A solution costs as much as several rounds."""
_LARGE_SETS = 15
"""Equal slots pay if there are so many times more links than a link conflicts with."""
_MOST_TURNS, _BOUNDS_PER_ROUND = 4, 2
_NARROW_GAP = 0.01


class Cycles:
    """A cycle runs equal slots, and then polishes them. `polished` is where the last one ended."""

    def __init__(
        self, channels: Channels, relaxation: Relaxation, rng: np.random.Generator, deadline: float, jobs: int
    ) -> None:
        self._channels, self._relaxation, self._deadline, self._jobs = channels, relaxation, deadline, jobs
        self._bounds = Bounds(channels, relaxation, rng, deadline)
        self._rng, self._objective = rng.spawn(1)[0], 0.0  # The relaxation may draw in another thread.
        degrees = channels.network.conflicts.degrees()
        self._with_slots = len(degrees) >= _LARGE_SETS * degrees.mean()
        self.polished = self._start = self._from_relaxation()

    def run(self) -> Iterator[Solution | Proof | None]:
        """Ends once the gap is narrow. The cycle before a deadline is fitted to the time that is left."""
        bounds, rounds, seconds = self._bounds.steps(), _FIRST_ROUNDS, 0.0
        if self._relaxation.routing.turns > _MOST_TURNS:  # Its demands have had only a few paths so far.
            yield Timetable(self._channels, self._start, self._rng).solution()
            yield from self._relaxed(bounds)
        while self._bounds.proof.bound > self._objective * (1 + _NARROW_GAP):
            began, time_limit, is_first = perf_counter(), inf, not seconds
            left = max(self._deadline - began, 0.0)
            if left < seconds:  # A cycle that is shorter than the last would not beat it.
                yield from bounds
            if left < seconds * (_GROWTH + _GROWTH**2 / 2):
                rounds, time_limit = max(int(rounds / _GROWTH * left / seconds), _FIRST_ROUNDS), left
            turn = 0 if is_first else _BOUNDS_PER_ROUND
            yield from side_by_side(self._cycle(rounds, time_limit), bounds, self._jobs, turn)
            rounds, seconds = rounds * _GROWTH, perf_counter() - began
            if is_first:
                yield from self._relaxed(bounds)

    def _relaxed(self, bounds: Iterator[Proof | None]) -> Iterator[Proof | None]:
        """Leaves a rough routing to the relaxation, which improves it more quickly than a cycle does."""
        while self._relaxation.rounds < _RELAXED_ROUNDS:
            yield next(bounds)
        self._start = self._from_relaxation()._replace(schedule=self._start.schedule)

    def _from_relaxation(self) -> Start:
        routing = self._relaxation.routing.copy()
        routing.turns = min(routing.turns, _MOST_TURNS)
        return Start(self._relaxation.value, routing, self._relaxation.duals)

    def _cycle(self, rounds: int, seconds: float) -> Iterator[Solution | None]:
        polish_share = _POLISH_SHARE
        if self._with_slots:
            yield from self._slots(rounds, _SLOTS_SHARE * seconds)
        else:
            polish_share += _SLOTS_SHARE
        polish, marks = (
            Polish(self._channels, self._start, self._rng, not self._with_slots),
            list(_SOLUTIONS_AT),
        )
        for progress in _progress(int(8 + rounds * polish_share), polish_share * seconds):
            polish.tighten(progress)
            yield None
            if marks and progress >= marks[0] and rounds > _FIRST_ROUNDS:
                yield polish.solution()
                del marks[0]
        self.polished, solution = polish.start(), polish.solution()
        self._objective = max(self._objective, solution.objective)
        if not self._with_slots:
            self._start = self.polished
        yield solution

    def _slots(self, rounds: int, seconds: float) -> Iterator[None]:
        """Few slots at first, and twice as many at equal intervals."""
        slots, most = (
            Slots(self._channels, self._start, self._rng),
            min(_SLOTS_PER_ROUND * rounds, _MOST_SLOTS),
        )
        for progress in _progress(int(rounds * _SLOTS_SHARE), seconds):
            if 2 * len(slots) <= min(FEWEST_SLOTS * (2 * most / FEWEST_SLOTS) ** progress, most):
                slots.split()
            slots.improve()
            yield None
        self._start = slots.start()


def _progress(rounds: int, seconds: float) -> Iterator[float]:
    """For each round, the share of the way that is done: by the clock if `seconds` is finite."""
    if seconds == inf:
        yield from np.linspace(0, 1, rounds).tolist()
        return
    began = perf_counter()
    while (spent := perf_counter() - began) < seconds:
        yield max(spent, 0.0) / seconds
