"""The paper's RL pricer (section III)."""

from typing import Literal

import numpy as np
lazy from torch import nn

from suite.instances import ConflictGraph, Floats
from suite.solvers import State, heavy_maximal_set, new_set
from suite.solvers.learning import LinkFeatures, TrainedPricer
from suite.solvers.pricers.rl.features import link_vectors
lazy from suite.solvers.pricers.rl.network import Policy

Search = Literal["local", "greedy"]


class Rl(TrainedPricer):
    """A heavy set under clues that an attention network derives from the links and the known sets."""

    name = "rl"

    scores: Literal["network", "duals"] = "network"
    """The control: `duals` searches the plain weights."""
    search: Search = "local"
    """Eq. 10 asks for the heaviest set under the clues. The paper settles for the `greedy` one."""

    def build(self) -> nn.Module:
        return Policy()

    def setup(self) -> None:
        self._history = LinkFeatures(self.instance)

    def propose(self, state: State) -> list[int]:
        clues = state.weights
        if self.scores == "network":
            clues = self.network.clues(link_vectors(self._history.update(state)), state.sets)
        return chosen_set(self.instance.conflicts, clues, state, self.rng, self.search)


def chosen_set(
    conflicts: ConflictGraph, clues: Floats, state: State, rng: np.random.Generator, search: Search = "local"
) -> list[int]:
    """The new set that the search finds under these clues."""

    def local_search(scores: Floats) -> list[int]:
        return heavy_maximal_set(conflicts, scores, scores, rng, kicks=len(scores))

    return new_set(conflicts.greedy if search == "greedy" else local_search, clues, state, rng)
