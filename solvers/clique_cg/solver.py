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
from suite.solvers.clique_cg.closing import Closing
from suite.solvers.clique_cg.proof import Proof
from suite.solvers.clique_cg.stages import findings
from suite.solvers.interrupts import clean_interrupts

_ROUNDING = 1e-8
_MOST_FLOWS_TO_SHORTEN = 2500
_SECONDS_PER_PAIR = 3e-9  # of links in a set, when verifying


@dataclass(frozen=True, eq=False)
class PricedSolution(Solution):
    """A solution with the link prices that prove its upper bound."""

    upper_bound: float = math.inf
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


@clean_interrupts()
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
    deadline, tell = perf_counter() + time_limit, on_progress or (lambda solution: None)
    for solution in _improvements(instance, np.random.default_rng(seed), gap, deadline):
        tell(solution)
    if np.count_nonzero(solution.flows) <= _MOST_FLOWS_TO_SHORTEN and perf_counter() < deadline:
        with suppress(TimeoutError):
            short = Closing(instance, solution, deadline).solution()
            if short.objective >= solution.objective * (1 - _ROUNDING):
                tell(solution := _priced(short, Proof(solution.upper_bound, solution.duals)))
    verify(instance, solution)
    return solution


def _improvements(
    instance: Instance, rng: np.random.Generator, gap: float, deadline: float
) -> Iterator[PricedSolution]:
    best = None
    proof = told = Proof(math.inf, np.zeros(len(instance.links)))
    now, longest_step, verifying = perf_counter(), 0.0, 0.0
    with suppress(TimeoutError):
        for finding in findings(instance, rng, deadline):
            longest_step = max(longest_step * 0.99, perf_counter() - now) if best else 0.0
            if isinstance(finding, Proof) and finding < proof:
                proof = finding
            elif isinstance(finding, Solution) and (best is None or finding.objective > best.objective):
                best = finding
                verifying = _SECONDS_PER_PAIR * sum(len(links) ** 2 for links in best.sets)
            if best is None:
                continue
            if finding is best or finding is proof is not told:
                yield _priced(best, told := proof)
            now = perf_counter()
            closed = proof.bound <= best.objective * (1 + max(gap, TOLERANCE / 10) - _ROUNDING)
            if closed or now + min(longest_step, 1.0) / 2 + verifying >= deadline:
                return


def _priced(solution: Solution, proof: Proof) -> PricedSolution:
    bound = proof.bound
    if solution.objective * (1 - _ROUNDING) < bound < solution.objective:
        bound = solution.objective
    return PricedSolution(
        solution.objective, solution.sets, solution.shares, solution.flows, bound, duals=proof.duals
    )
