"""Pricing that knows where the traffic will end up."""

from suite.instances import Floats
from suite.solvers import (
    Pricer,
    State,
    Trends,
    clique_routing,
    first_improving,
    heavy_maximal_set,
    several_sets,
)

# These constants were chosen on the validation streams.
_ROUNDS = 50
"""How many rounds the clique relaxation gets."""
_LOAD_POWER, _DUAL_POWER = 0.35, 0.7
"""Exponents below 1 flatten the loads and duals, so that a few links do not decide every set."""
_DUAL_FLOOR = 0.03
"""Keeps a loaded link in play while its dual is zero."""
_REUSE_POWER = 0.2
"""How fast a link's score falls with the number of known sets that hold it."""
_FURTHER_FLOOR, _DECAY = 0.5, 0.6
"""For the further sets of an iteration, which heed the duals less: the floor, and the scores' decay."""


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

    def propose(self, state: State) -> list[int] | list[list[int]]:
        def search(scores: Floats) -> list[int]:
            return heavy_maximal_set(self.instance.conflicts, scores, state.weights, self.rng, kicks=200)

        trends = self._trends.update(state)
        scores = self._loads**_LOAD_POWER / (1 + trends.uses) ** _REUSE_POWER
        by_smoothed_duals = scores * (trends.smoothed**_DUAL_POWER + _DUAL_FLOOR)
        by_present_duals = scores * state.weights
        links = first_improving(search, [by_smoothed_duals, by_present_duals], state, self.rng)
        if state.columns == 1:
            return links
        return several_sets(links, search, by_smoothed_duals + _FURTHER_FLOOR * scores, state, _DECAY)
