"""The order of work on a wide network: ever longer cycles on the schedule, with the bounds beside them."""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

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

_FIRST_ROUNDS, _GROWTH, _RELAXED_ROUNDS, _FEWEST_POLISHES = 24, 3, 120, 8
_SLOTS_SHARE, _POLISH_SHARE = 0.6, 0.36
"""Of a cycle. What is left of the last one is for its solution."""
_SLOTS_PER_ROUND, _MOST_SLOTS = 1.5, 1024
_SOLUTIONS_AT = (0.2, 0.45, 0.7, 0.85)
"""Shares of a polish. A solution costs as much as several rounds."""
_LARGE_SETS = 15
"""Equal slots pay if there are so many times more links than a link conflicts with."""
_MOST_TURNS, _BOUNDS_PER_ROUND = 4, 2
_NARROW_GAP = 0.01


class _Length(NamedTuple):
    """How long a cycle is: its rounds, but at most its seconds. The last one takes all its seconds."""

    rounds: int
    seconds: float
    is_last: bool

    def progress(self, share: float, further_rounds: int = 0) -> Iterator[float]:
        """For each round of this share of the cycle, how much of the share is done, up to 1."""
        began, rounds, done = perf_counter(), int(share * self.rounds) + further_rounds, 0.0
        for finished in count(1):
            by_clock = (perf_counter() - began) / (share * self.seconds + 1e-9)
            done = max(done, by_clock, 0.0 if self.is_last else finished / rounds)
            yield min(done, 1.0)
            if done >= 1:
                return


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
            began, is_first = perf_counter(), not seconds
            left = max(self._deadline - began, 0.0)
            if left < seconds:  # A cycle that is shorter than the last would not beat it.
                yield from bounds
            is_last = left < seconds * (_GROWTH + _GROWTH**2 / 2)
            if is_last:
                rounds = int(rounds / _GROWTH * left / seconds)
            cycle = self._cycle(_Length(rounds, left, is_last))
            yield from side_by_side(cycle, bounds, self._jobs, turn=0 if is_first else _BOUNDS_PER_ROUND)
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

    def _cycle(self, length: _Length) -> Iterator[Solution | None]:
        if self._with_slots:
            yield from self._slots(length)
        polish = Polish(self._channels, self._start, self._rng, alone=not self._with_slots)
        share = _POLISH_SHARE if self._with_slots else _POLISH_SHARE + _SLOTS_SHARE
        marks = list(_SOLUTIONS_AT) if length.rounds > _FIRST_ROUNDS else []
        for progress in length.progress(share, _FEWEST_POLISHES):
            polish.tighten(progress)
            yield None
            if marks and progress >= marks[0]:
                yield polish.solution()
                del marks[0]
        self.polished, solution = polish.start(), polish.solution()
        self._objective = max(self._objective, solution.objective)
        if not self._with_slots:
            self._start = self.polished
        yield solution

    def _slots(self, length: _Length) -> Iterator[None]:
        """Few slots at first, and twice as many at equal intervals."""
        slots = Slots(self._channels, self._start, self._rng)
        most = min(_SLOTS_PER_ROUND * length.rounds, _MOST_SLOTS)
        for progress in length.progress(_SLOTS_SHARE):
            if 2 * len(slots) <= min(FEWEST_SLOTS * (2 * most / FEWEST_SLOTS) ** progress, most):
                slots.split()
            slots.improve()
            yield None
        self._start = slots.start()
