"""The heaviest set, exactly, by a decision diagram that runs along the network.

Near the optimum very many sets tie, and their LP relaxation can be 15% too high. An integer program
then takes many seconds where the diagram takes a tenth of one.
"""

import math
from dataclasses import dataclass

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.rules.conflicts import ConflictGraph
from suite.solvers.search.bitsets import decisions
from suite.solvers.search.diagram import Diagram
from suite.solvers.search.ordering import decision_order
from suite.solvers.search.reduction import reduced

EFFORT_PER_SECOND = 40_000_000
"""A unit of effort is a step on 64 links. This is about half of what a core of today manages."""
_EFFORT_PER_CONFLICT = 5
_MOST_LINKS = 12_000
_MOST_DENSE_LINKS = 3000
"""Of a network too dense to list its conflicts, so many links can always be listed."""


@dataclass(frozen=True, eq=False)
class DiagramSearch:
    """A heaviest set, not filled up, and a bound on any set's weight, which is infinite if effort ran out."""

    links: Ints
    weight_bound: float
    effort: int
    diagram: Diagram | None = None
    """The diagram, if it was finished. Under similar weights it gives further heavy sets at little cost."""


def search_diagram(conflicts: ConflictGraph, weights: Floats, effort: int) -> DiagramSearch:
    """A heaviest set, if that takes no more than `effort`."""
    degrees, nothing = conflicts.degrees()[weights > 0], np.empty(0, np.int32)
    reducing = _EFFORT_PER_CONFLICT * int(degrees.sum())
    if len(degrees) > (_MOST_LINKS if conflicts.listed else _MOST_DENSE_LINKS) or reducing > effort:
        return DiagramSearch(nothing, math.inf, 0)
    links, left_out = reduced(conflicts, weights)
    if not len(links):
        return DiagramSearch(nothing, left_out, reducing)
    links = links[decision_order(conflicts.subgraph(links))]
    graph = conflicts.subgraph(links)
    starts, following, spent = decisions(graph.indptr, graph.indices, effort - reducing)
    if not len(starts):
        return DiagramSearch(nothing, math.inf, reducing + spent)
    diagram = Diagram(links, starts, following)
    heaviest = diagram.heaviest(weights)
    return DiagramSearch(heaviest, float(weights[heaviest].sum()) + left_out, reducing + spent, diagram)
