"""The heaviest set, exactly, by the quicker of the two exact searches."""

from math import inf

from suite.instances.arrays import Floats, Ints
from suite.instances.rules.conflicts import ConflictGraph
from suite.solvers.search.diagram_search import EFFORT_PER_SECOND, search_diagram
from suite.solvers.search.scip import heaviest_set_by_scip

_MOST_EFFORT = 10 * EFFORT_PER_SECOND


def heaviest_set(conflicts: ConflictGraph, weights: Floats) -> tuple[Ints, float]:
    """A heaviest set, not filled up, and a proven bound on its weight.

    The decision diagram is tried first. SCIP takes over where the diagram grows too large.
    """
    found = search_diagram(conflicts, weights, _MOST_EFFORT)
    if found.weight_bound < inf:
        return found.links, found.weight_bound
    return heaviest_set_by_scip(conflicts, weights)
