"""The heaviest set, exactly, by the search that is quickest under the network's rules."""

from math import inf

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.rules.conflicts import ConflictGraph
from suite.solvers.search.branching import search_by_branching
from suite.solvers.search.diagram_search import EFFORT_PER_SECOND, search_diagram

_MOST_EFFORT = 10 * EFFORT_PER_SECOND


def heaviest_set(conflicts: ConflictGraph, weights: Floats) -> tuple[Ints, float]:
    """A heaviest set, not filled up, and a proven bound on its weight.

    Our own search for the network's rules is tried first. SCIP takes over if there is none or it gives up.
    """
    from suite.solvers.search.scip import heaviest_set_by_scip  # here, so that a warm-up loads SCIP

    links, bound = heaviest_set_within(conflicts, weights, _MOST_EFFORT)
    return (links, bound) if bound < inf else heaviest_set_by_scip(conflicts, weights)


def heaviest_set_within(conflicts: ConflictGraph, weights: Floats, effort: int) -> tuple[Ints, float]:
    """As `heaviest_set` without SCIP. The bound is infinite if that takes more effort, or cannot be done."""
    budgets = conflicts.budgets
    if not budgets.bind:
        by_diagram = search_diagram(conflicts, weights, effort)
        return by_diagram.links, by_diagram.weight_bound
    if not len(budgets.rooms) or budgets.channels.max() > 0:
        return np.empty(0, np.int32), inf
    cables = np.flatnonzero((budgets.channels < 0) & (weights > 0)).astype(np.int32)
    found = search_by_branching(conflicts, np.where(budgets.channels < 0, 0.0, weights), 0.0, effort)
    return np.union1d(found.links, cables), found.weight_bound + float(weights[cables].sum())
