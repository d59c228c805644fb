"""Exact pricing at its quickest."""

from suite.instances import Floats
from suite.solvers import Pricer, Proposal, QuickestSearch, State, Trends, heavy_maximal_set, several_sets

# These constants shape the further sets of an iteration, and were chosen on the validation streams.
_SMOOTHING, _DECAY = 0.7, 0.8
"""The share of the smoothed weights in a link's score, and what each set that holds it leaves of that."""
_LIGHT = 0.02
"""Links that score less than this share of the best only fill a set up."""


class Exact(Pricer):
    """The heaviest set, exactly, by the search that is quickest for the network's rules and the weights.

    Given room for more, it adds sets that local search finds under smoothed weights.
    """

    name = "exact"
    solves_lp = True

    def setup(self) -> None:
        self._search = QuickestSearch(self.instance.conflicts)
        self._trends = Trends(self.instance)

    def propose(self, state: State) -> Proposal:
        links, weight_bound = self._search.heaviest_set(state.weights)
        heaviest = self.instance.conflicts.fill(links, state.weights)
        if state.columns == 1:
            return Proposal(heaviest, weight_bound)
        smoothed = self._trends.update(state).smoothed
        scores = _SMOOTHING * smoothed + (1 - _SMOOTHING) * state.weights / state.objective
        return Proposal(several_sets(heaviest, self._heavy_set, scores, state, _DECAY), weight_bound)

    def _heavy_set(self, scores: Floats) -> list[int]:
        counted = scores * (scores > _LIGHT * scores.max())
        ties_at_random = scores + 1e-9 * self.rng.random(len(scores))
        return heavy_maximal_set(self.instance.conflicts, counted, ties_at_random, self.rng, kicks=100)
