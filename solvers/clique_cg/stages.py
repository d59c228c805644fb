"""The order in which clique-cg works. Only a deadline makes it depend on the clock."""

from collections.abc import Iterator
from itertools import count
from math import inf
from time import perf_counter

import numpy as np

from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.solvers.clique_cg.closing import Closing
from suite.solvers.clique_cg.proof import Proof, prove
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.clique_cg.timetable import Timetable
from suite.solvers.search.diagram_search import EFFORT_PER_SECOND

Finding = Solution | Proof | None
"""None marks a moment at which to look at the clock."""

_STAGES = ((0.15, 60), (0.03, 150), (0.005, 300), (0.02, 900))
"""The relaxation runs to each gap or count of rounds in turn, and its routing is then scheduled.

The last, looser stage is for wide bottlenecks, which are still far off after the third.
"""
_ROUNDS_PER_STAGE, _ROUNDS_PER_SOLUTION = 32, 10
# The master takes over from this round on, if it is small or little is left to do.
_CLOSING_ROUND, _SMALL_MASTER, _LITTLE_LEFT = 300, 2500, 3e-4
_EFFORT_PER_ROUND = 300_000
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
    proof_due, closing_due, allowance = float(_ROUNDS_PER_SOLUTION), _CLOSING_ROUND, _FIRST_EFFORT
    small, relax_every = len(instance.links) * len(instance.demands) <= _SMALL_MASTER, 2
    former_bound, former_objective = proof.bound, solution.objective
    for done in count(1):
        timetable.improve(all_priced=True)
        yield None
        if done % relax_every == 0 and relaxation.proof <= proof:
            relaxation.improve()
            yield (proof := relaxation.proof)
        effort = int(min(allowance, _MOST_EFFORT, EFFORT_PER_SECOND * (deadline - perf_counter())))
        if done >= proof_due and timetable.promise() < proof.bound:
            found, swept = prove(instance, timetable.routing.routes, timetable.prices(), effort)
            timetable.search_in(swept.diagram)
            proof_due = done + max(10 + swept.effort / _EFFORT_PER_ROUND, 0 if swept.diagram else done / 2)
            allowance = max(allowance, 2 * swept.effort) if found.bound < inf else 6 * effort
            yield (proof := min(proof, found))
        if done % _ROUNDS_PER_SOLUTION == 0:
            yield (solution := timetable.solution())
            # The side that has narrowed the gap more lately gets more of the time.
            relax_every = 2 if former_bound - proof.bound >= solution.objective - former_objective else 10
            former_bound += (proof.bound - former_bound) / 4
            former_objective += (solution.objective - former_objective) / 4
            if done >= closing_due and (small or proof.bound < solution.objective * (1 + _LITTLE_LEFT)):
                closing_due *= 2
                yield from Closing(instance, solution, deadline).findings(proof, effort)
