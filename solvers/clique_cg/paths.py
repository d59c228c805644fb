"""A routing: each demand's traffic, split over paths."""

import copy

import numpy as np

from suite.instances.arrays import Floats, Offsets
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.solvers.routes import Routes

_PATIENCE = 5
_TIE_BREAK = 1e-9


class Routing:
    """It starts on the paths of least airtime. Path `p` carries `parts[p]` of demand `demands[p]`."""

    def __init__(self, instance: Instance) -> None:
        self.routes = Routes(instance)
        self._pace = 1 / instance.capacities
        distances, starts, members = self.routes.packed_shortest(self._pace)
        self.paths = Ragged(starts, members)
        self.demands = np.arange(len(distances))
        self.parts = np.ones(len(distances))
        self.unit = 1 / float(distances.sum())
        """The throughput of sending one link at a time along these paths."""
        self._idle = np.zeros(len(distances), np.int64)

    def traffic(self) -> Floats:
        """The flow on each link if every demand sends 1."""
        return self.paths.spread(self.parts, len(self._pace))

    def flows(self) -> Floats:
        """`traffic`, with a row per demand."""
        flows = np.zeros((self.demands.max() + 1, len(self._pace)))
        hops = np.diff(self.paths.starts)
        np.add.at(flows, (np.repeat(self.demands, hops), self.paths.members), np.repeat(self.parts, hops))
        return flows

    def copy(self) -> "Routing":
        twin = copy.copy(self)
        twin.parts = self.parts.copy()  # the one array that changes in place
        return twin

    def shuffled(self, rng: np.random.Generator) -> Offsets:
        """The paths by demand, and otherwise in a random order."""
        return np.lexsort((rng.random(len(self.demands)), self.demands))

    def renew(self, prices: Floats) -> float:
        """Adds the shortest paths and drops those long unused. Returns the sum of the distances.

        The prices should make that sum about 1. Ties go to the path of least airtime.
        """
        lengths = prices + _TIE_BREAK * self.unit * self._pace
        distances, starts, members = self.routes.packed_shortest(lengths)
        known = np.full(len(distances), np.inf)
        np.minimum.at(known, self.demands, self.paths.sums(lengths))
        self._idle = np.where(self.parts > 0, 0, self._idle + 1)
        keep = np.concatenate([self._idle < _PATIENCE, distances < known * (1 - 1e-12)])
        nothing = np.zeros(len(distances), np.int64)
        self.paths = self.paths.joined(Ragged(starts, members)).kept(keep)
        self.demands = np.concatenate([self.demands, np.arange(len(distances))])[keep]
        self.parts = np.concatenate([self.parts, np.zeros(len(distances))])[keep]
        self._idle = np.concatenate([self._idle, nothing])[keep]
        return float(distances.sum())
