"""Routing first and scheduling second, as networks are planned in practice."""

from collections.abc import Iterator

import numpy as np

from suite.instances import Floats, Solution
from suite.instances.ragged import Ragged
from suite.solvers import Report, Solver
from suite.solvers.frames.pairs import Pairs
from suite.solvers.rivals.completion import Completion


class RouteColour(Solver):
    """Shortest paths, and then a weighted colouring of their links. It keeps the best of three metrics."""

    name = "route-colour"

    def solve(self, report: Report) -> None:
        best = 0.0
        for solution in coloured_routes(Pairs(self.instance)):
            if solution.objective > best:
                best = solution.objective
                report(solution)


def coloured_routes(pairs: Pairs) -> Iterator[Solution]:
    """A solution for each routing metric. Under SINR, both the fastest and the sturdiest rates are tried."""
    several_rates = len(np.unique(pairs.instance.thresholds[~pairs.instance.wired])) > 1
    for sturdy in (False, True) if several_rates else (False,):
        completion = Completion(pairs, sturdy)
        for lengths in _metrics(pairs):
            flows = completion.by_demand(pairs.shortest_flows(lengths), 1.0)
            yield completion.solution(flows, Ragged.of([]), np.zeros(0))


def _metrics(pairs: Pairs) -> list[Floats]:
    """Airtime times the number of links that it silences, plain airtime, and hops with ties by airtime."""
    airtime = 1 / pairs.network.capacities
    silenced = np.minimum.reduceat(pairs.instance.conflicts.degrees(), pairs.starts[:-1])
    return [airtime * (1 + silenced), airtime, 1 + airtime / airtime.sum()]
