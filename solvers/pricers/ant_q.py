"""Ant-Q (Gambardella and Dorigo, 1995) for sets of links: section 3.2.2 of the survey by Dollinger et al."""

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.solvers.base import Pricer, State
from suite.solvers.learning.features import LinkFeatures
from suite.solvers.q_learning.ants import colony_set
from suite.solvers.q_learning.rules import improving_set

_FIRST_AQ = 0.3
"""In units of the greedy set's weight, so that a reinforcement raises it."""


class AntQ(Pricer):
    """Ants build sets link by link, and learn which links belong to heavy ones.

    Each iteration has new duals and so poses a new problem: the AQ values start afresh.
    """

    name = "ant-q"
    learned = True

    rounds: int = 10
    """In each iteration."""
    ants: int = 5
    """In each round."""
    learning_rate: float = 0.2
    """0 is the control: no AQ updates."""
    discount: float = 0.3
    epsilon: float = 0.3
    """How often an ant draws a link, and does not take the best."""
    power: float = 2.0
    """A link's heuristic value is its smoothed weight to this power."""

    def setup(self) -> None:
        for key in ("learning_rate", "discount", "epsilon"):
            if not 0 <= getattr(self, key) <= 1:
                raise ValueError(f"{key} is a share in [0, 1], not {getattr(self, key)}.")
        for key, least in (("rounds", 1), ("ants", 1), ("power", 0)):
            if not getattr(self, key) >= least:
                raise ValueError(f"{key} must be at least {least}, not {getattr(self, key)}.")
        self._features = LinkFeatures(self.instance)

    def propose(self, state: State) -> list[int]:
        scores = self._features.update(state).smoothed
        return improving_set(self.instance.conflicts, scores, state, self.rng, self._search)

    def _search(self, scores: Floats) -> Ints:
        support = np.flatnonzero(scores > 1e-3 * scores.max())
        graph, weights = self.instance.conflicts.subgraph(support), scores[support]
        weights /= weights[graph.greedy(weights)].sum()
        values = weights, weights**self.power, np.full(len(support), _FIRST_AQ)
        learning = float(self.epsilon), float(self.learning_rate), float(self.discount)
        links = colony_set(graph.indptr, graph.indices, *values, self.rounds, self.ants, *learning, self.rng)
        return support[links].astype(np.int32)
