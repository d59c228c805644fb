"""Pricing that has learned where the traffic will end up."""

from typing import Literal

import numpy as np
lazy from torch import nn

from suite.instances import Floats
from suite.solvers import Channels, State, Trends, first_improving, heavy_maximal_set, new_set, several_sets
from suite.solvers.learning import TrainedPricer
from suite.solvers.pricers.gnn.features import Draft, averaged, first_features
from suite.solvers.pricers.gnn.outlook import Outlook
lazy from suite.solvers.learning import LinkGraph
lazy from suite.solvers.pricers.gnn.network import Forecaster

# These constants were chosen on the validation streams.
_LEAST_LOAD = 0.03
"""A link with a lower expected load only fills a set up."""
_WORTH, _WORTH_POWER = 1.5, 0.04
"""What a link's expected final weight counts in its score, and the exponent of its load in that term."""
_LOAD_POWER, _DUAL_POWER, _REUSE_POWER = 0.35, 0.75, 0.4
"""The exponents, in a link's urgency, of its load, its recent duals, and the number of sets that hold it."""
_DUAL_FLOOR, _WEIGHT_FLOOR = 0.04, 0.3
"""Keep a link urgent while its dual is zero: a constant, and a share of its expected final weight."""
_LEAST_GAIN = 0.03
"""A set must outweigh the objective by this share of it."""
_FURTHER_FLOOR, _DECAY = 0.3, 0.5
"""For the further sets of an iteration, which heed the duals less: the floor, and the duals' decay."""
_KICKS_PER_LINK = 3
"""The search's effort for each link that has a score, whatever its number of channels."""


class Gnn(TrainedPricer):
    """A heavy set among the links that a graph network expects to carry traffic at the optimum."""

    name = "gnn"

    scores: Literal["network", "flat", "duals"] = "network"
    """The controls: `flat` forecasts the same for every link, and `duals` searches the plain weights."""

    def build(self) -> nn.Module:
        return Forecaster()

    def setup(self) -> None:
        self._channels, self._trends = Channels(self.instance), Trends(self.instance)
        self._outlook: Outlook | None = None

    def propose(self, state: State) -> list[int] | list[list[int]]:
        def search(scores: Floats) -> list[int]:
            kicks = _KICKS_PER_LINK * int(np.count_nonzero(scores)) // self._channels.count
            return heavy_maximal_set(self.instance.conflicts, scores, state.weights, self.rng, kicks)

        if self.scores == "duals":
            links = new_set(search, state.weights, state, self.rng)
            return links if state.columns == 1 else several_sets(links, search, state.weights, state, _DECAY)
        outlook = self._outlook = self._outlook or self._first_outlook(state)
        outlook.update(state)
        trends, weights = self._trends.update(state), state.weights / state.objective
        duals = (trends.smoothed + weights) / 2

        scores, need = self._next_scores(outlook, duals, trends.uses, _DUAL_FLOOR)
        # A wrong forecast must not hold the run to tiny gains, so each try relies more on the duals.
        tries = [scores, scores + 3 * need * weights, (need + 0.05) * weights]
        links = first_improving(search, tries, state, self.rng, _LEAST_GAIN)
        if state.columns == 1:
            return links

        def further_set(left: Floats) -> list[int]:
            """`left` is what the sets so far leave of each link's dual."""
            new_uses = np.log(left + 1e-300) / np.log(_DECAY)
            return search(self._next_scores(outlook, duals * left, trends.uses + new_uses, _FURTHER_FLOOR)[0])

        return several_sets(links, further_set, np.ones(len(duals)), state, _DECAY)

    def _first_outlook(self, state: State) -> Outlook:
        channels = self._channels
        draft = Draft(channels, first_features(channels, state))
        if self.scores == "flat":
            flat = np.ones((2, len(channels.network.links)))
            draft.routed(flat[0], self.rng)
            return Outlook(channels, flat, draft.traffic, head_start=1.0)
        graph = LinkGraph.of([channels.network], next(self.network.parameters()).device)
        return Outlook(channels, self.network.forecast(draft, graph, self.rng), draft.traffic)

    def _next_scores(
        self, outlook: Outlook, duals: Floats, uses: Floats, floor: float
    ) -> tuple[Floats, Floats]:
        """Moves the outlook on by a step. Gives each link's score, and its need of airtime from 0 to 1.

        Every set of an optimal schedule is among the heaviest at the final duals, so those count most.
        Urgency chooses among the many sets that are about as heavy.
        """
        channels = self._channels
        outlook.reroute(self.rng)
        loads, weights = outlook.loads(), outlook.weights()
        loads[loads < _LEAST_LOAD] = 0.0
        need = loads**_LOAD_POWER
        urgency = averaged(channels, duals) ** _DUAL_POWER + floor + _WEIGHT_FLOOR * weights
        urgency *= need / (1 + averaged(channels, uses)) ** _REUSE_POWER
        scores = _WORTH * weights * loads**_WORTH_POWER + urgency
        return scores[channels.original], need[channels.original]
