"""The order in which clique-cg works. Only a deadline makes it depend on the clock."""

from collections.abc import Iterator
from itertools import count
from time import perf_counter

import numpy as np

from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.solvers.clique_cg.closing import Closing
from suite.solvers.clique_cg.proof import EFFORT_PER_SECOND, Proof, prove
from suite.solvers.clique_cg.ragged import Ragged
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.clique_cg.timetable import Timetable

Finding = Solution | Proof | None
"""None marks a moment at which to look at the clock."""

T = dict(stages=((0.15, 60), (0.03, 150), (0.005, 300)), first=32, every=4, close=300, share=2, tight=3e-4)
_SMALL_MASTER = 2500
_EFFORT_PER_ROUND = 100_000


def findings(instance: Instance, rng: np.random.Generator, deadline: float) -> Iterator[Finding]:
    """Solutions and proofs, not all of them improvements. Raises TimeoutError at the deadline, or goes on."""
    relaxation = Relaxation(instance, rng)
    yield relaxation.proof
    yield Timetable(instance, relaxation, rng).solution()

    timetable = None
    for gap, most_rounds in T["stages"]:
        if timetable and relaxation.gap <= gap:
            continue
        while relaxation.gap > gap and relaxation.rounds < most_rounds:
            relaxation.improve()
            yield relaxation.proof
        timetable = timetable or Timetable(instance, relaxation, rng)
        timetable.follow(relaxation)
        for done in range(1, T["first"] + 1):
            timetable.improve(all_priced=False)
            yield None if done % T["every"] else timetable.solution()
    assert timetable
    yield from _converging(instance, relaxation, timetable, deadline)


def _converging(
    instance: Instance, relaxation: Relaxation, timetable: Timetable, deadline: float
) -> Iterator[Finding]:
    """The timetable on all links, with the relaxation beside it for as long as that has the better bound."""
    proof, proof_due, closing_due = relaxation.proof, 40.0, T["close"]
    small = len(instance.links) * len(instance.demands) <= _SMALL_MASTER
    for done in count(1):
        timetable.improve(all_priced=True)
        yield None
        if done % T["share"] == 0 and relaxation.proof <= proof:
            relaxation.improve()
            yield (proof := relaxation.proof)
        effort = int(min(_EFFORT_PER_ROUND * done, EFFORT_PER_SECOND * (deadline - perf_counter())))
        if done >= proof_due:
            proof_due *= 1.2
            if timetable.promise() < proof.bound * (1 - 1e-5):
                found, links = prove(instance, timetable.routing.routes, timetable.prices(), effort)
                timetable.add(Ragged(np.array([0, len(links)]), links), np.zeros(1))
                yield (proof := min(proof, found))
        if done % 10 == 0:
            yield (solution := timetable.solution())
            if done >= closing_due and (small or proof.bound < solution.objective * (1 + T["tight"])):
                closing_due *= 2
                yield from Closing(instance, solution, deadline).findings(proof, effort)
