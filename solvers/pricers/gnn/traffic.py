"""The traffic that gnn expects: a running mean of the demands' paths, and where that crowds the air."""

import numpy as np

from suite.instances import Floats
from suite.solvers import Channels, Routes
from suite.solvers.pricers.gnn.crowding import Crowding


class Traffic:
    """All arrays are for the links of `channels.network`, and flows are in units of the mean demand."""

    def __init__(self, channels: Channels) -> None:
        network = channels.network
        self.routes, self._crowding_of = Routes(network), Crowding(channels)
        self._demands = network.demand_weights / network.demand_weights.mean()
        self.airtime = np.median(network.capacities) / network.capacities
        """What a flow takes on each link, against the median link."""
        self.flows = self.mean_crowding = np.zeros(len(network.links))
        self.crowding = np.zeros((3, len(network.links)))
        """The rows of `Crowding` for the present flows. `mean_crowding` is a running mean of the last."""

    def on_shortest_paths(
        self, lengths: Floats, jitter: float, draws: int, rng: np.random.Generator
    ) -> Floats:
        """The flows if every demand takes its shortest path, on average over jitters of the lengths."""
        flows = np.zeros(len(lengths))
        for jittered in lengths * np.exp(jitter * rng.standard_normal((draws, len(lengths)))):
            _, starts, links = self.routes.packed_shortest(jittered)
            flows += np.bincount(links, self._demands.repeat(starts[1:] - starts[:-1]), len(lengths))
        return flows / draws

    def mix_in(self, flows: Floats, share: float) -> None:
        """Moves this share of the traffic onto the given flows."""
        self.flows = self.flows + share * (flows - self.flows)
        self.crowding = self._crowding_of(self.flows * self.airtime)
        self.mean_crowding = self.mean_crowding + share * (self.crowding[-1] - self.mean_crowding)
