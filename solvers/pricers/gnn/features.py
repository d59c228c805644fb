"""What gnn's network sees: the first state of a run, and where its own prices send the traffic."""

import numpy as np

from suite.instances import Floats
from suite.solvers import Channels, State
from suite.solvers.learning import FEATURES, LinkFeatures, Matrix
from suite.solvers.pricers.gnn.traffic import Traffic

INPUTS, ROUTE_INPUTS = len(FEATURES) + 4, 12
"""The columns for the first layer, whose last two are the former pass's forecast, and for the others."""

_LEAST_PRICE = 0.03
_DRAWS, _JITTER = 5, 0.22
_LEAST_SHARE = 0.12
"""Of a layer's paths in the running mean of the traffic."""


def summed(channels: Channels, values: Floats) -> Floats:
    """For each link of `channels.network`, the sum of the values of its copies on the channels."""
    return np.bincount(channels.original, values).astype(float) if channels.count > 1 else values


def averaged(channels: Channels, values: Floats) -> Floats:
    """As `summed`, but the mean."""
    return summed(channels, values) / np.bincount(channels.original) if channels.count > 1 else values


def first_features(channels: Channels, state: State) -> Matrix:
    """The shared features, with the duals and flows in place of `youth`, as means over the channels."""
    features = LinkFeatures(channels.instance).update(state)
    traffic, weights = features.traffic(), state.weights
    added = np.sqrt([weights / weights.max(), traffic / traffic.max(), np.minimum(traffic / 2, 1)])
    columns = [averaged(channels, column) for column in (*features.matrix().T[:-1], *added)]
    return np.array(columns, np.float32).T


class Draft:
    """A forecast in the making. It carries prices across the whole network, which messages cannot."""

    def __init__(self, channels: Channels, features: Matrix) -> None:
        self.traffic, self._features, self._layers = Traffic(channels), features, 0
        self.forecast = np.zeros((len(features), 2), np.float32)
        """Each link's price and use, after the latest pass."""

    def inputs(self) -> Matrix:
        """What the first layer of a pass sees."""
        return np.column_stack([self._features, self.forecast])

    def routed(self, prices: Floats | Matrix, rng: np.random.Generator) -> Matrix:
        """Adds the cheapest paths at a layer's prices to the traffic, and gives what the next layer sees."""
        traffic, airtime = self.traffic, self.traffic.airtime
        lengths = (prices / (prices.max() + 1e-9) + _LEAST_PRICE) * airtime
        extra, distances = traffic.routes.detours(lengths)
        near, on_route = np.exp(-10 * extra / distances[:, None]), np.exp(-2 * extra.min(axis=0) / lengths)
        flows = traffic.on_shortest_paths(lengths, _JITTER, _DRAWS, rng)
        self._layers += 1
        share = max(2 / (self._layers + 1), _LEAST_SHARE)
        traffic.mix_in(flows, share)
        columns = [
            *(near.max(axis=0), near.mean(axis=0), on_route, np.sqrt(flows), flows * airtime),
            *(np.sqrt(traffic.flows), traffic.flows * airtime, np.full(len(flows), share)),
            *(*traffic.crowding, traffic.mean_crowding / traffic.mean_crowding.max()),
        ]
        return np.array(columns, np.float32).T.clip(0, 3)
