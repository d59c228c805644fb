"""Pricing that knows where the traffic will end up."""

from suite.instances import Floats
from suite.solvers import Pricer, State, Trends, clique_routing, first_improving, heavy_maximal_set

# Chosen on the validation streams.
_ROUNDS = 50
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
        self._loads = clique_routing(self.instance, self.rng, _ROUNDS).loads
        self._trends = Trends(self.instance)

    def propose(self, state: State) -> list[int]:
        def filled(scores: Floats) -> list[int]:
            return heavy_maximal_set(self.instance.conflicts, scores, state.weights, self.rng, kicks=200)

        trends = self._trends.update(state)
        scores = self._loads**_LOAD_POWER / (1 + trends.uses) ** _WEAR
        tries = scores * (trends.smoothed**_DUAL_POWER + _DUAL_FLOOR), scores * state.weights
        return first_improving(filled, tries, state, self.rng)
