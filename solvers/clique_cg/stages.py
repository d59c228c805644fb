"""The order in which clique-cg works. Only a deadline makes it depend on the clock."""

from collections.abc import Iterator
from itertools import count
from math import inf
from time import perf_counter

import numpy as np

from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.solvers.clique_cg.closing import Closing
from suite.solvers.clique_cg.proof import EFFORT_PER_SECOND, Proof, prove
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.clique_cg.timetable import Timetable

Finding = Solution | Proof | None
"""None marks a moment at which to look at the clock."""

_STAGES = ((0.15, 60), (0.03, 150), (0.005, 300), (0.02, 900))
"""The relaxation runs to each gap or count of rounds in turn, and its routing is then scheduled.

The last, looser stage is for wide bottlenecks, which are still far off after the third.
"""
_ROUNDS_PER_STAGE = 32
# The master takes over from this round on, if it is small or little is left to do.
_CLOSING_ROUND, _SMALL_MASTER, _LITTLE_LEFT = 300, 2500, 3e-4
_EFFORT_PER_ROUND = 500_000
_FIRST_EFFORT, _MOST_EFFORT = 60_000_000, 1_000_000_000


def findings(instance: Instance, rng: np.random.Generator, deadline: float) -> Iterator[Finding]:
    """Solutions and proofs, not all of them improvements. Raises TimeoutError at the deadline, or goes on."""
    relaxation = Relaxation(instance, rng)
    yield relaxation.proof
    yield Timetable(instance, relaxation, rng).solution()

    timetable = None
    for gap, most_rounds in _STAGES:
        if timetable and relaxation.gap <= gap:
            continue
        while relaxation.gap > gap and relaxation.rounds < most_rounds:
            relaxation.improve()
            yield relaxation.proof
        timetable = timetable or Timetable(instance, relaxation, rng)
        timetable.follow(relaxation)
        for done in range(1, _ROUNDS_PER_STAGE + 1):
            timetable.improve(all_priced=False)
            yield None if done % 4 else timetable.solution()
    assert timetable
    yield from _converging(instance, relaxation, timetable, deadline)


def _converging(
    instance: Instance, relaxation: Relaxation, timetable: Timetable, deadline: float
) -> Iterator[Finding]:
    """The timetable on all links, with the relaxation beside it for as long as that has the better bound."""
    proof, solution = relaxation.proof, timetable.solution()
    proof_due, closing_due, allowance = 40.0, _CLOSING_ROUND, _FIRST_EFFORT
    small = len(instance.links) * len(instance.demands) <= _SMALL_MASTER
    for done in count(1):
        timetable.improve(all_priced=True)
        yield None
        if done % 2 == 0 and relaxation.proof <= proof:
            relaxation.improve()
            yield (proof := relaxation.proof)
        effort = int(min(allowance, _MOST_EFFORT, EFFORT_PER_SECOND * (deadline - perf_counter())))
        if done >= proof_due and timetable.promise() < (proof.bound + solution.objective) / 2:
            # The exact search finds heavy sets that no local search does, so it gets about half the time.
            found, heaviest = prove(instance, timetable.routing.routes, timetable.prices(), effort)
            timetable.suggest(heaviest.links)
            proof_due = done + 10 + heaviest.effort / _EFFORT_PER_ROUND
            allowance = max(allowance, 2 * heaviest.effort) if found.bound < inf else 6 * effort
            yield (proof := min(proof, found))
        if done % 10 == 0:
            yield (solution := timetable.solution())
            if done >= closing_due and (small or proof.bound < solution.objective * (1 + _LITTLE_LEFT)):
                closing_due *= 2
                yield from Closing(instance, solution, deadline).findings(proof, effort)
