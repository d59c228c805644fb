"""The clique relaxation with cheaper rounds, for a large network."""

import numpy as np

from suite.solvers.clique_cg.relaxation import MANY_CLIQUES, Relaxation
from suite.solvers.toolkit.channels import Channels

# Chosen on networks of 500 to 20,000 nodes that are in no split.
_SEARCHES, _PENALTY, _LINKS_PER_NEW_CLIQUE = 8, 0.4, 100
_EARLY_ROUNDS, _CLIQUES_EVERY, _PROOF_EVERY_TURNS = 40, 2, 3


class WideRelaxation(Relaxation):
    """A few commodities a round get new paths, at the mean prices.

    If all got one at the prices of the round, they would all take the same gap between its cliques.
    """

    def __init__(self, channels: Channels, rng: np.random.Generator) -> None:
        super().__init__(channels, rng, _SEARCHES)
        self.is_wide = self.routing.turns > 1
        """Whether it has many commodities, or has had many priced cliques. Until then it works as usual."""

    def improve(self, with_tolls: bool = False) -> None:
        priced = int(np.count_nonzero(self._multipliers))
        self.is_wide |= priced > MANY_CLIQUES
        if not self.is_wide:
            super().improve(with_tolls)
            return
        routing, traffic = self.routing, self.routing.traffic()
        if self.rounds < _EARLY_ROUNDS or self.rounds % _CLIQUES_EVERY == 0:
            most = 12 + int(np.count_nonzero(traffic)) // _LINKS_PER_NEW_CLIQUE
            self._renew_cliques(traffic * self._airtime, most)
        if priced > MANY_CLIQUES:
            self._penalty = min(self._penalty, _PENALTY * MANY_CLIQUES / priced)
        self._balance(np.zeros(len(routing.parts)))
        routing.renew(self._mean_duals * self.value)
        if self.rounds % (_PROOF_EVERY_TURNS * routing.turns) == 0:
            self._prove_by_mean()
