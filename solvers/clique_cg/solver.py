"""clique-cg: the best schedule that can be found, with a proven bound."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from time import perf_counter

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.errors import InputError
from suite.instances.instance import Instance
from suite.instances.solution import TOLERANCE, Solution
from suite.instances.verifier import verify
from suite.solvers.base import Report, Solver
from suite.solvers.clique_cg.proof import Proof
from suite.solvers.clique_cg.stages import findings


@dataclass(frozen=True, eq=False)
class PricedSolution(Solution):
    """A solution with the link prices that prove its upper bound."""

    duals: Floats = field(kw_only=True)


class CliqueCg(Solver):
    """Routes by the clique relaxation, schedules those routes, and then closes the gap."""

    name = "clique-cg"
    solves_lp = True

    def solve(self, report: Report) -> None:
        reported = 0.0
        for solution in _improvements(self.instance, self.rng, TOLERANCE, math.inf):
            if solution.objective > reported:
                reported = solution.objective
                report(solution)
        report(solution)  # with its last bound


def best_solution(
    instance: Instance,
    gap: float = 0.01,
    time_limit: float = 60.0,
    on_progress: Callable[[PricedSolution], None] | None = None,
    seed: int = 0,
) -> PricedSolution:
    """A verified solution, proven within `gap` of the optimum unless the time ran out.

    There is a solution however short the time. `on_progress` gets each better solution or bound.
    """
    if not (gap >= 0 and time_limit >= 0):
        raise InputError(f"The gap and the time limit must be at least 0, not {gap} and {time_limit}.")
    deadline = perf_counter() + time_limit
    for solution in _improvements(instance, np.random.default_rng(seed), gap, deadline):
        if on_progress:
            on_progress(solution)
    verify(instance, solution)
    return solution


def _improvements(
    instance: Instance, rng: np.random.Generator, gap: float, deadline: float
) -> Iterator[PricedSolution]:
    best, proof = None, Proof(math.inf, np.zeros(len(instance.links)))
    with suppress(TimeoutError):
        for finding in findings(instance, rng, deadline):
            improved = True
            if isinstance(finding, Proof) and finding.bound < proof.bound:
                proof = finding
            elif isinstance(finding, Solution) and (best is None or finding.objective > best.objective):
                best = finding
            else:
                improved = False
            if best is None:
                continue
            if improved:
                bound = max(proof.bound, best.objective)  # they can cross by a rounding error
                yield PricedSolution(best.objective, best.sets, best.shares, best.flows, bound, duals=proof.duals)
            if proof.bound <= best.objective * (1 + max(gap, TOLERANCE / 10)) or perf_counter() >= deadline:
                return
