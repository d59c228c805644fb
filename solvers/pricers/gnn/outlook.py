"""What gnn expects of a run: the network's forecast, kept up to date with the master's duals and flows."""

import numpy as np

from suite.instances import Floats
from suite.solvers import Channels, State
from suite.solvers.pricers.gnn.features import summed
from suite.solvers.pricers.gnn.traffic import Traffic

# These constants were chosen on the validation streams.
_HEAD_START, _LEAST_SHARE = 2.5, 0.075
"""The forecast's traffic counts as so many steps, and a step moves at least this share of the traffic."""
_LEAST_DUAL_SHARE = 0.1
"""Of the latest duals in their long average."""
_DRAWS, _JITTER = 2, 0.04
_DUALS_IN_LENGTH, _CROWDING_IN_LENGTH, _LATEST_CROWDING = 0.4, 4.5, 0.25
"""What counts in a link's length, against the forecast price; and the latest crowding against its mean."""
_LEAST_PRICE, _USE_BIAS = 0.04, 0.08
"""Paths prefer few links, and links with a high forecast use."""
_TOLL, _LIGHT_FLOW, _TOLL_DELAY = 0.12, 0.15, 4.4
"""A link with a light flow or none costs a toll, of which half is charged after so many steps."""
_MASTER_IN_TOLL, _MASTER_IN_LOAD = 0.4, 0.8
"""What the master's flows count, against the expected traffic."""
_CROWDING_IN_PRICE = 3.6
"""What crowding counts in a link's expected weight, against the forecast price."""


class Outlook:
    """Follows one run. All arrays are for the links of `channels.network`."""

    def __init__(
        self, channels: Channels, forecast: Floats, traffic: Traffic, head_start: float = _HEAD_START
    ) -> None:
        """`forecast` has a row of prices and a row of uses, and `traffic` is what the network routed."""
        self._channels, self._traffic, self._steps = channels, traffic, head_start
        self._prices, use = forecast / forecast.max(axis=1, keepdims=True)
        self._bias = traffic.airtime / (use + 1e-3) ** _USE_BIAS
        self._mean_demand = float(channels.network.demand_weights.mean())
        self._mean_weights = np.zeros(len(use))

    def update(self, state: State) -> None:
        """Takes in the master's next state."""
        self._demand_rate = state.objective * self._mean_demand
        self._master_flows = summed(self._channels, state.flows.sum(axis=0)) / self._demand_rate
        weights = summed(self._channels, state.weights) / state.objective
        share = max(1 / (1 + state.iteration), _LEAST_DUAL_SHARE)
        self._mean_weights += share * (weights - self._mean_weights)

    def reroute(self, rng: np.random.Generator) -> None:
        """One step: a share of the traffic moves to paths that avoid crowding, and keep to links in use.

        Many routes tie, and each link that a schedule uses has to be put in sets. The toll commits to a few.
        """
        traffic = self._traffic
        loads = traffic.flows * traffic.airtime
        crowding = _scaled(traffic.mean_crowding, loads)
        crowding += _LATEST_CROWDING * _scaled(traffic.crowding[-1], loads)
        prices = _scaled(self._prices, loads) + _DUALS_IN_LENGTH * _scaled(self._mean_weights, loads)
        prices = _scaled(prices + _CROWDING_IN_LENGTH * crowding, loads / loads.sum())
        lightness = _LIGHT_FLOW / (_LIGHT_FLOW + traffic.flows + _MASTER_IN_TOLL * self._master_flows)
        tolls = _TOLL * self._steps / (self._steps + _TOLL_DELAY) * lightness
        flows = traffic.on_shortest_paths((prices + _LEAST_PRICE + tolls) * self._bias, _JITTER, _DRAWS, rng)
        traffic.mix_in(flows, max(2 / (self._steps + 2), _LEAST_SHARE))
        self._steps += 1

    def loads(self) -> Floats:
        """The airtime that each link is expected to need, as a share of the most."""
        loads = (self._traffic.flows + _MASTER_IN_LOAD * self._master_flows) * self._traffic.airtime
        return loads / loads.max()

    def weights(self) -> Floats:
        """The expected final duals times capacity, in units of the objective: a good set weighs about 1."""
        loads = self._traffic.flows * self._demand_rate / self._channels.network.capacities
        crowding = _CROWDING_IN_PRICE * _scaled(self._traffic.mean_crowding, loads)
        return _scaled(_scaled(self._prices, loads) + crowding, loads)


def _scaled(prices: Floats, loads: Floats) -> Floats:
    """The prices in the unit in which the loads cost 1."""
    return prices / (prices @ loads + 1e-12)
