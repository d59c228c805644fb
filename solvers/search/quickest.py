"""The heaviest set for a solver that asks again and again, by whichever exact search suits the weights."""

from functools import cached_property
from math import inf

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.rules.conflicts import ConflictGraph
from suite.solvers.search.branch_and_cut import BranchAndCut
from suite.solvers.search.diagram_search import EFFORT_PER_SECOND
from suite.solvers.search.exact import heaviest_set, heaviest_set_within
from suite.solvers.search.reduction import reduced

_MOST_LINKS_FOR_A_DIAGRAM = 250
_MOST_LINKS_ONCE_IT_BRANCHES, _MANY_NODES = 700, 20
"""At first the LP alone settles a search. Once SCIP needs many nodes, the diagram wins on more links."""


class QuickestSearch:
    """The decision diagram is several times quicker on few links, and branch and cut on a wide area."""

    def __init__(self, conflicts: ConflictGraph) -> None:
        self._conflicts, self._most_links = conflicts, _MOST_LINKS_FOR_A_DIAGRAM

    def heaviest_set(self, weights: Floats) -> tuple[Ints, float]:
        """A heaviest set, not filled up, and a proven bound on its weight."""
        if self._conflicts.budgets.bind:
            return heaviest_set(self._conflicts, weights)
        needed, left_out = reduced(self._conflicts, weights)
        thinned, bound = np.zeros(len(weights)), inf
        thinned[needed] = weights[needed]
        if len(needed) <= self._most_links:
            links, bound = heaviest_set_within(self._conflicts, thinned, EFFORT_PER_SECOND // 2)
        if bound == inf:
            links, bound = self._branch_and_cut.heaviest_set(self._conflicts, thinned)
            if self._branch_and_cut.nodes > _MANY_NODES:
                self._most_links = _MOST_LINKS_ONCE_IT_BRANCHES
        return links, bound + left_out

    @cached_property
    def _branch_and_cut(self) -> BranchAndCut:
        return BranchAndCut()
