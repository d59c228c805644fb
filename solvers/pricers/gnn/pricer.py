"""Pricing that has learned where the traffic will end up."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from suite.instances import Floats
from suite.solvers import State, first_improving, heavy_maximal_set
from suite.solvers.learning import TrainedPricer
from suite.solvers.pricers.gnn.features import History, RouteFeatures

if TYPE_CHECKING:
    from torch import nn

FORECAST_EVERY = 3

# Chosen on the validation streams.
_FORECAST_MEMORY, _ROUTE_MEMORY = 0.5, 0.65
_LEAST_USE, _USE_POWER, _PATH_POWER, _LEANING, _SLOW_LINKS, _WEAR = 0.03, 0.4, 0.25, 0.3, 0.4, 0.5
_LEAST_PRICE, _DUAL_POWER, _DUAL_FLOOR, _LEAST_GAIN = 0.05, 0.8, 0.1, 0.2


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

    def propose(self, state: State) -> list[int]:
        tries, gain = [], 0.0
        if self.scores != "duals":
            history, weights = self.history.update(state), state.weights / state.objective
            if self.scores == "network" and state.iteration % FORECAST_EVERY == 0:
                latest = self.network.forecast(history.matrix(), self._graph, self.routes, self.rng)
                self._forecast = _blended(self._forecast, latest, _FORECAST_MEMORY, state)
            (prices, use), wanted = self._forecast, self._wanted(state)
            urgency = (history.smoothed**_DUAL_POWER + _DUAL_FLOOR * (1 + prices)) / (
                1 + history.uses
            ) ** _WEAR
            # A wrong forecast must not hold the run to tiny gains, so the duals get ever more say.
            gain = _LEAST_GAIN * (weights[self.instance.conflicts.greedy(weights)].sum() - 1)
            tries = [wanted * urgency, wanted * weights, use**_LEANING * weights]
        return first_improving(lambda scores: self._search(scores, state), tries, state, self.rng, gain)

    def _wanted(self, state: State) -> Floats:
        """The forecast use, raised on whole paths: a link is no good unless the rest of a path is there."""
        (prices, use), smoothed, airtime = self._forecast, self.history.smoothed, self.history.airtime
        lengths = (smoothed / smoothed.max() + prices / prices.max() + _LEAST_PRICE) * airtime
        traffic = self.routes.traffic(lengths / (use + 1e-3) ** _LEANING, self.rng)
        self._routed = _blended(self._routed, traffic, _ROUTE_MEMORY, state)
        on_paths = np.minimum(self._routed + state.flows.sum(axis=0) / state.objective, 1)
        wanted = use**_USE_POWER * (use > _LEAST_USE * use.max()) + (on_paths * use) ** _PATH_POWER
        return wanted * (1 + _SLOW_LINKS * np.sqrt(self._routed * airtime))

    def _search(self, scores: Floats, state: State) -> list[int]:
        return heavy_maximal_set(self.instance.conflicts, scores, state.weights, self.rng, kicks=len(scores))


def _blended(former: Floats, latest: Floats, memory: float, state: State) -> Floats:
    return memory * former + (1 - memory) * latest if state.iteration else latest
