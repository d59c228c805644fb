"""What an agent sees of each link. No feature depends on units, or grows with the network."""

import numpy as np
from numpy.typing import NDArray

from suite.instances.arrays import Floats
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.solvers.base import State
from suite.solvers.engine.master import scheduled
from suite.solvers.learning.detours import Detours
from suite.solvers.toolkit.trends import Trends

Matrix = NDArray[np.float32]

FEATURES = (
    *("pace", "crowding", "from_source", "to_target", "on_route", "near_route"),
    *("weight", "smoothed", "on_priced_route", "load", "supply", "uses", "youth"),
)
"""The columns, each between 0 and 1. docs/environment.md says what they mean."""


class LinkFeatures(Trends):
    """Follows one run: `update` it with every state, and ask for the `matrix` when it is needed."""

    def __init__(self, instance: Instance) -> None:
        super().__init__(instance)
        self.instance, self.detours = instance, Detours(instance)
        self.airtime = np.median(instance.capacities) / instance.capacities
        """What a Mbit/s takes on each link, against the median link."""
        degrees = np.diff(instance.conflicts.indptr) + 1
        extra, distances = self.detours(self.airtime)
        self._fixed = [
            self.airtime / (1 + self.airtime),
            degrees / (degrees + degrees.mean()),
            np.isin(instance.links[:, 0], instance.demands[:, 0]),
            np.isin(instance.links[:, 1], instance.demands[:, 1]),
            np.exp(-2 * extra.min(axis=0)),
            np.exp(-2 * (extra / distances[:, None]).min(axis=0)),
        ]

    def on_priced_route(self) -> Floats:
        """That column of the matrix alone."""
        prices = self.smoothed * self.airtime
        extra, distances = self.detours(prices + 0.02 * prices.max() * self.airtime)
        return np.exp(-10 * (extra / distances[:, None]).min(axis=0))

    def load(self) -> Floats:
        """That column of the matrix alone."""
        return np.sqrt(self.state.flows.sum(axis=0) / self.instance.capacities)

    def matrix(self) -> Matrix:
        """A row per link, and a column for each of FEATURES."""
        state = self.state
        columns = [
            *self._fixed,
            np.sqrt(state.weights / state.weights.max()),
            np.sqrt(self.smoothed / self.smoothed.max()),
            self.on_priced_route(),
            self.load(),
            np.sqrt(supply(state)),
            self.uses / (self.uses + 2),
            np.full(len(self.uses), 10 / (10 + state.iteration)),
        ]
        return np.ascontiguousarray(np.array(columns, np.float32).T).clip(0, 1)


def supply(state: State) -> Floats:
    """The share of time that the schedule gives each link."""
    sets, shares = scheduled(state.sets, state.shares)
    return Ragged.of(sets).spread(shares, len(state.weights))
