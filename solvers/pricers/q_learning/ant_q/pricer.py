"""Ant-Q (Gambardella and Dorigo, 1995) for sets of links: section 3.2.2 of the survey by Dollinger et al."""

from typing import Annotated

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from suite.instances import Floats, Ints
from suite.solvers import Pricer, State
from suite.solvers.learning import LinkFeatures
from suite.solvers.pricers.q_learning.ant_q.ants import colony_set
from suite.solvers.pricers.q_learning.rules import improving_set

_Share = Annotated[float, Field(ge=0, le=1)]
_FIRST_AQ = 0.3
"""Every link's first AQ value. The greedy set weighs 1 on this scale, so a reinforcement raises it."""


class AntQ(Pricer):
    """Ants build sets link by link, and learn which links belong to heavy ones.

    Each iteration has new duals and so poses a new problem: the AQ values start afresh.
    """

    name = "ant-q"
    learned = True

    rounds: PositiveInt = 10
    """Rounds per iteration."""
    ants: PositiveInt = 5
    """Ants per round."""
    learning_rate: _Share = 0.2
    """0 is the control: no AQ updates."""
    discount: _Share = 0.3
    epsilon: _Share = 0.3
    """How often an ant draws a link, and does not take the best."""
    power: NonNegativeFloat = 2.0
    """A link's heuristic value is its smoothed weight to this power."""

    def setup(self) -> None:
        self._features = LinkFeatures(self.instance)

    def propose(self, state: State) -> list[int]:
        scores = self._features.update(state).smoothed
        return improving_set(self.instance.conflicts, scores, state, self.rng, self._search)

    def _search(self, scores: Floats) -> Ints:
        support = np.flatnonzero(scores > 1e-3 * scores.max())
        graph, weights = self.instance.conflicts.subgraph(support), scores[support]
        weights /= weights[graph.greedy(weights)].sum()
        links = colony_set(
            graph.indptr,
            graph.indices,
            weights,
            heuristic=weights**self.power,
            aq=np.full(len(support), _FIRST_AQ),
            rounds=self.rounds,
            ants=self.ants,
            epsilon=float(self.epsilon),
            rate=float(self.learning_rate),
            discount=float(self.discount),
            rng=self.rng,
        )
        if graph.budgets.bind:  # The ants see only pairs. Of their links, the heaviest that fit are kept.
            links = links[graph.subgraph(links).greedy(weights[links])]
        return support[links].astype(np.int32)
