"""Pricing that knows where the traffic will end up."""

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.solution import TOLERANCE
from suite.solvers.base import Pricer, State
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.novelty import new_set
from suite.solvers.search import heavy_set

# Chosen on the validation streams.
_ROUNDS, _THRIFTY_ROUNDS = 50, 20
_MEMORY = 0.7
_DUAL_POWER, _DUAL_FLOOR, _LOAD_POWER, _WEAR = 0.7, 0.03, 0.35, 0.2


class Guided(Pricer):
    """A heavy set among the links that the clique relaxation routes over.

    The master's duals tempt a pricer to try every detour. This one routes first, on few links, and scores
    those by their load and their smoothed duals. When that no longer improves the master, it searches all
    links by their weights.
    """

    name = "guided"
    solves_lp = True

    def setup(self) -> None:
        relaxation = Relaxation(self.instance, self.rng)
        for done in range(_ROUNDS + _THRIFTY_ROUNDS):
            relaxation.improve(thrifty=done >= _ROUNDS)
        self._loads = relaxation.routing.traffic() / self.instance.capacities
        self._uses = np.zeros(len(self._loads))
        self._smoothed = np.zeros(len(self._loads))

    def propose(self, state: State) -> list[int]:
        def filled(scores: Floats) -> list[int]:
            conflicts = self.instance.conflicts
            return conflicts.fill(heavy_set(conflicts, scores, self.rng, kicks=200), state.weights)

        memory = _MEMORY if state.iteration else 0.0
        self._smoothed = memory * self._smoothed + (1 - memory) * state.weights / state.objective
        scores = self._loads**_LOAD_POWER / (1 + self._uses) ** _WEAR
        for urgency in self._smoothed**_DUAL_POWER + _DUAL_FLOOR, state.weights:
            links = filled(scores * urgency)
            if state.weights[links].sum() > state.objective * (1 + TOLERANCE):
                break
        else:
            links = new_set(filled, state.weights, state, self.rng)
        self._uses[links] += 1
        return links
