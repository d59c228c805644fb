"""The heaviest set, exactly, by a sweep through the network.

Near the optimum very many sets tie, and their LP relaxation can be 15% too high. An integer program
then takes many seconds where a sweep takes a tenth of one.
"""

import math
from dataclasses import dataclass

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.conflicts import ConflictGraph
from suite.solvers.bitsets import decisions
from suite.solvers.diagram import Diagram
from suite.solvers.ordering import sweep_order
from suite.solvers.reduction import kernel

EFFORT_PER_SECOND = 40_000_000
"""A unit of effort is a step on 64 links. This is about half of what a core of today manages."""
_EFFORT_PER_CONFLICT = 5
_MOST_LINKS = 12_000


@dataclass(frozen=True, eq=False)
class Sweep:
    """A heaviest set, not filled up, and a bound on any set's weight, which is infinite if effort ran out."""

    links: Ints
    weight_bound: float
    effort: int
    diagram: Diagram | None = None
    """It soon gives heavy sets under similar weights."""


def sweep(conflicts: ConflictGraph, weights: Floats, effort: int) -> Sweep:
    """A heaviest set, if that takes no more than `effort`."""
    degrees, nothing = np.diff(conflicts.indptr)[weights > 0], np.empty(0, np.int32)
    reducing = _EFFORT_PER_CONFLICT * int(degrees.sum())
    if len(degrees) > _MOST_LINKS or reducing > effort:
        return Sweep(nothing, math.inf, 0)
    links, left_out = kernel(conflicts, weights)
    if not len(links):
        return Sweep(nothing, left_out, reducing)
    links = links[sweep_order(conflicts.subgraph(links))]
    graph = conflicts.subgraph(links)
    starts, following, spent = decisions(graph.indptr, graph.indices, effort - reducing)
    if not len(starts):
        return Sweep(nothing, math.inf, reducing + spent)
    diagram = Diagram(links, starts, following)
    heaviest = diagram.heaviest(weights)
    return Sweep(heaviest, float(weights[heaviest].sum()) + left_out, reducing + spent, diagram)
