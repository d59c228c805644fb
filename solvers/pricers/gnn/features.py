"""What gnn sees beyond the shared features: the run's history, and where given prices would send traffic."""

import numpy as np

from suite.instances import Floats, Instance
from suite.solvers import Routes, State
from suite.solvers.learning import FEATURES, LinkFeatures, Matrix

INPUTS, ROUTE_INPUTS = len(FEATURES) + 2, 5

_LONG_MEMORY = 0.9
_LEAST_PRICE = 0.03
_DRAWS, _JITTER = 5, 0.22


class History(LinkFeatures):
    """The shared features, with long averages in place of `youth`: a large network is young for longer."""

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        self._averages = np.zeros((2, len(instance.links)))

    def update(self, state: State) -> "History":
        super().update(state)
        self._averages *= _LONG_MEMORY
        self._averages += [state.weights / state.objective, self.traffic()]
        return self

    def matrix(self) -> Matrix:
        traffic = self.traffic()
        averages = self._averages / self._averages.max(axis=1, keepdims=True)
        added = np.sqrt([*averages, np.minimum(traffic / 2, 1)], dtype=np.float32)
        return np.column_stack([super().matrix()[:, :-1], *added])


class RouteFeatures:
    """Carries prices across the whole network, which a few rounds of messages cannot."""

    def __init__(self, instance: Instance) -> None:
        self.instance, self._routes = instance, Routes(instance)
        self._airtime = np.median(instance.capacities) / instance.capacities

    def __call__(self, prices: Floats, rng: np.random.Generator) -> Matrix:
        """How near each link is to the cheapest paths, and how often those use it if the prices jitter."""
        lengths = (prices / (prices.max() + 1e-9) + _LEAST_PRICE) * self._airtime
        extra, distances = self._routes.detours(lengths)
        near = np.exp(-10 * extra / distances[:, None])
        traffic = self.traffic(lengths, rng)
        on_route = np.exp(-2 * extra.min(axis=0) / lengths)
        columns = [near.max(axis=0), near.mean(axis=0), on_route, np.sqrt(traffic), traffic * self._airtime]
        return np.array(columns, np.float32).T.clip(0, 3)

    def traffic(self, lengths: Floats, rng: np.random.Generator) -> Floats:
        """How many demands' shortest paths use each link, on average over a few jitters of the lengths."""
        jittered = lengths * rng.lognormal(0, _JITTER, (_DRAWS, len(lengths)))
        paths = np.concatenate([self._routes.packed_shortest(row)[2] for row in jittered])
        return np.bincount(paths, minlength=len(lengths)) / _DRAWS
