"""Plain column generation (Dantzig and Wolfe): solve the master, add the heaviest set, and again."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from suite.instances import TOLERANCE, Solution
from suite.solvers import Report, Solver, heaviest_set_by_scip, initial_sets
from suite.solvers.engine.master import Master, WholeMaster, scheduled
from suite.solvers.rivals.progress import Progress
from suite.solvers.search.quickest import QuickestSearch

_LEAST_WORK = 100_000
"""It goes on until its iterations times the links are this many, which solves a small network outright."""
_WIDE_GAP = 1.0
"""A degenerate master can stand still for long. It is not taken to have stalled while the gap is wider."""


class Textbook(Solver):
    """One exact set an iteration, at the master's own duals."""

    name = "textbook"
    solves_lp = True

    tuned: bool = True
    """Whether it has the shared master and our own exact search, or the whole arc-flow LP and SCIP."""
    least_gain: Annotated[float, Field(ge=0)] = 0.05
    """It stops when the latter half of its work has raised the objective by less than this share."""

    def setup(self) -> None:
        self.master = Master(self.instance) if self.tuned else WholeMaster(self.instance)

    def solve(self, report: Report) -> None:
        progress, links = Progress(), len(self.instance.links)
        for iteration, solution in enumerate(self.iterations(), 1):
            if solution.objective > progress.best * (1 + TOLERANCE):
                report(solution)
            progress.note(iteration, solution.objective)  # The master's work grows with its sets.
            settled = iteration * links > _LEAST_WORK and (solution.gap or math.inf) < _WIDE_GAP
            if settled and progress.stalled(self.least_gain):
                break
        report(solution)  # with its last bound

    def iterations(self) -> Iterator[Solution]:
        """Each optimum of the master, with the best bound so far, until no set improves it."""
        instance, master, bound, duals = self.instance, self.master, None, None
        by_scip = partial(heaviest_set_by_scip, instance.conflicts)
        search = QuickestSearch(instance.conflicts).heaviest_set if self.tuned else by_scip
        for links in initial_sets(instance):
            master.add(links)
        while True:
            optimum = master.solve()
            schedule = scheduled(instance, master.sets, optimum.shares)
            yield (solution := Solution(optimum.objective, *schedule, optimum.flows, bound, duals=duals))
            weights = optimum.duals * instance.capacities
            heaviest, weight_bound = search(weights)
            if (proven := master.routes.bound(optimum.duals, weight_bound)) < (bound or math.inf):
                bound, duals = proven, optimum.duals
            added = master.add(np.array(instance.conflicts.fill(heaviest, weights), np.int32))
            if added is None or proven <= optimum.objective * (1 + TOLERANCE / 10):
                yield replace(solution, upper_bound=bound, duals=duals)
                return
