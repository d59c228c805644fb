"""clique-cg: the best schedule that can be found, with a proven bound."""

import math
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.errors import InputError
from suite.instances.flows import as_flows
from suite.instances.instance import Instance
from suite.instances.proofs.parts import Part
from suite.instances.solution import TOLERANCE, Solution
from suite.instances.verifier import verify
from suite.solvers.base import Report, Solver
from suite.solvers.clique_cg.closing import Closing
from suite.solvers.clique_cg.proof import Proof
from suite.solvers.clique_cg.shortening import seconds_to_shorten, shortened
from suite.solvers.clique_cg.stages import Outcome, outcomes
from suite.solvers.clock import perf_counter
from suite.solvers.interrupts import clean_interrupts
from suite.solvers.toolkit.channels import Channels

_ROUNDING = 1e-8
_MOST_LINKS_FOR_THE_MASTER = 600
"""Up to so many loaded links, the master's last word is quick, and leaves fewer routes and sets."""
_SECONDS_TO_VERIFY_A_LINK = 5e-7

_Method = Callable[[Channels, np.random.Generator, float], Generator[Outcome]]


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
        for solution in _improvements(Channels(self.instance), self.rng, TOLERANCE, math.inf):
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
    jobs: int = 1,
    method: _Method | None = None,
) -> PricedSolution:
    """A verified solution, proven within `gap` of the optimum unless the time ran out.

    There is a solution however short the time, and its schedule is `shortened`. `on_progress` gets each
    better solution or bound. With `jobs` above 1, a wide network's bound gets a core of its own.
    `method` gives the solutions and proofs to choose from.
    """
    if not (gap >= 0 and time_limit >= 0):
        raise InputError(f"The gap and the time limit must be at least 0, not {gap} and {time_limit}.")
    deadline, tell = perf_counter() + time_limit, on_progress or (lambda solution: None)
    channels = Channels(instance)
    method, rng = method or partial(outcomes, jobs=jobs), np.random.default_rng(seed)
    with closing(_improvements(channels, rng, gap, deadline, method)) as improvements:
        for solution in improvements:
            tell(solution)
    if (
        np.count_nonzero(solution.flows.sum(axis=0)) <= _MOST_LINKS_FOR_THE_MASTER
        and perf_counter() < deadline
    ):
        with suppress(TimeoutError):
            short = Closing(channels, solution, deadline).solution()
            if short.objective >= solution.objective * (1 - _ROUNDING):
                solution = _priced(short, solution.upper_bound, solution.duals, solution.parts)
    tell(solution := shortened(instance, solution))
    verify(instance, solution)
    return solution


def _improvements(
    channels: Channels,
    rng: np.random.Generator,
    gap: float,
    deadline: float,
    method: _Method = outcomes,
) -> Generator[PricedSolution]:
    """The best solution with the best bound, whenever either improves, up to the gap or the deadline."""
    best, proof = None, Proof(math.inf, np.zeros(len(channels.network.links)))
    step_began, longest_step, finishing = perf_counter(), 0.0, 0.0
    with suppress(TimeoutError), closing(method(channels, rng, deadline)) as steps:
        for outcome in steps:
            if best:  # The first steps may include compiling, and say nothing about the later ones.
                longest_step = max(longest_step * 0.99, perf_counter() - step_began)
            improved = False
            if isinstance(outcome, Proof) and outcome < proof:
                proof, improved = outcome, True
            elif isinstance(outcome, Solution) and (best is None or outcome.objective > best.objective):
                best, improved = replace(outcome, flows=as_flows(outcome.flows)), True
                finishing = _SECONDS_TO_VERIFY_A_LINK * sum(map(len, best.sets))
                if deadline < math.inf:
                    finishing += seconds_to_shorten(channels.instance, best)
            if best is None:
                continue
            if improved:
                yield _priced(
                    best, proof.bound, proof.duals[channels.original], channels.for_instance(proof.parts)
                )
            step_began = perf_counter()
            closed = proof.bound <= best.objective * (1 + max(gap, TOLERANCE / 10) - _ROUNDING)
            if closed or step_began + min(longest_step, 1.0) / 2 + finishing >= deadline:
                return


def _priced(solution: Solution, bound: float, duals: Floats, parts: tuple[Part, ...]) -> PricedSolution:
    if solution.objective * (1 - _ROUNDING) < bound < solution.objective:
        bound = solution.objective
    return PricedSolution(
        solution.objective, solution.sets, solution.shares, solution.flows, bound, duals=duals, parts=parts
    )
