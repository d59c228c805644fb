"""Pricing that has learned where the traffic will end up."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from suite.instances import Floats
from suite.solvers import State, first_improving, heavy_maximal_set, new_set, several_sets
from suite.solvers.learning import TrainedPricer
from suite.solvers.pricers.gnn.features import History, RouteFeatures

if TYPE_CHECKING:
    from torch import nn

FORECAST_EVERY = 3
"""The network runs once for this many sets, and at most once an iteration."""

# These constants were chosen on the validation streams.
_FORECAST_MEMORY, _ROUTE_MEMORY = 0.5, 0.65
"""The share of the former value in the running averages of the forecast, and of the traffic under it."""
_LEAST_USE = 0.03
"""A forecast use under this share of the largest counts only on a path."""
_USE_POWER, _PATH_POWER, _DUAL_POWER = 0.4, 0.25, 0.8
"""The exponents of a link's forecast use, of its use on paths, and of its smoothed dual."""
_FORECAST_BIAS = 0.3
"""The exponent of the forecast use where it only biases paths or weights."""
_SLOW_LINK_BONUS = 0.4
"""Slow links on the paths need more airtime, so their scores are raised."""
_REUSE_POWER = 0.5
"""How fast a link's score falls with the number of known sets that hold it."""
_LEAST_PRICE, _DUAL_FLOOR = 0.05, 0.1
"""Keep a link's length and its score above zero while its dual is zero."""
_LEAST_GAIN = 0.2
"""A set must outweigh the objective by this share of what the greedy set does."""
_FURTHER_FLOOR, _DECAY = 0.5, 0.6
"""For the further sets of an iteration, which heed the duals less: the floor, and the scores' decay."""


class Gnn(TrainedPricer):
    """A heavy set among the links that a graph network expects to carry traffic at the optimum."""

    name = "gnn"

    scores: Literal["network", "flat", "duals"] = "network"
    """The controls: `flat` forecasts the same for every link, and `duals` searches the plain weights."""

    def build(self) -> "nn.Module":
        from suite.solvers.pricers.gnn.network import Forecaster

        return Forecaster()

    def setup(self) -> None:
        from suite.solvers.learning import LinkGraph

        self._graph = LinkGraph.of([self.instance], next(self.network.parameters()).device)
        self.routes, self.history = RouteFeatures(self.instance), History(self.instance)
        self._forecast = np.full((2, len(self.instance.links)), 0.5)
        self._routed = np.zeros(len(self.instance.links))

    def propose(self, state: State) -> list[int] | list[list[int]]:
        def search(scores: Floats) -> list[int]:
            return heavy_maximal_set(self.instance.conflicts, scores, state.weights, self.rng, len(scores))

        if self.scores == "duals":
            links = new_set(search, state.weights, state, self.rng)
            return links if state.columns == 1 else several_sets(links, search, state.weights, state, _DECAY)
        history = self.history.update(state)
        if self.scores == "network" and state.iteration * state.columns % FORECAST_EVERY < state.columns:
            latest = self.network.forecast(history.matrix(), self._graph, self.routes, self.rng)
            self._forecast = _running_average(self._forecast, latest, _FORECAST_MEMORY, state)
        prices, use = self._forecast
        wanted = self._wanted(state)
        urgency = history.smoothed**_DUAL_POWER + _DUAL_FLOOR * (1 + prices)
        urgency = urgency / (1 + history.uses) ** _REUSE_POWER

        # A wrong forecast must not hold the run to tiny gains, so each try relies more on the duals.
        weights = state.weights / state.objective
        tries = [wanted * urgency, wanted * weights, use**_FORECAST_BIAS * weights]
        greedy_gain = weights[self.instance.conflicts.greedy(weights)].sum() - 1
        links = first_improving(search, tries, state, self.rng, _LEAST_GAIN * greedy_gain)
        if state.columns == 1:
            return links
        floor = _FURTHER_FLOOR * (1 + prices) / (1 + history.uses) ** _REUSE_POWER
        return several_sets(links, search, wanted * (urgency + floor), state, _DECAY)

    def _wanted(self, state: State) -> Floats:
        """The forecast use, raised on whole paths: a link helps only if the rest of a path is scheduled."""
        prices, use = self._forecast
        smoothed, airtime = self.history.smoothed, self.history.airtime
        lengths = (smoothed / smoothed.max() + prices / prices.max() + _LEAST_PRICE) * airtime
        traffic = self.routes.traffic(lengths / (use + 1e-3) ** _FORECAST_BIAS, self.rng)
        self._routed = _running_average(self._routed, traffic, _ROUTE_MEMORY, state)
        on_paths = np.minimum(self._routed + self.history.traffic(), 1)
        likely_use = np.where(use > _LEAST_USE * use.max(), use**_USE_POWER, 0.0)
        wanted = likely_use + (on_paths * use) ** _PATH_POWER
        return wanted * (1 + _SLOW_LINK_BONUS * np.sqrt(self._routed * airtime))


def _running_average(former: Floats, latest: Floats, memory: float, state: State) -> Floats:
    return memory * former + (1 - memory) * latest if state.iteration else latest
