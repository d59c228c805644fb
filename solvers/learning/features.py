"""What an agent sees of each link. No feature depends on units, or grows with the network."""

import numpy as np
from numpy.typing import NDArray

from suite.instances.arrays import Floats
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.solvers.base import State
from suite.solvers.routes import Routes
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
        self.instance, self.detours = instance, Routes(instance).detours
        self.airtime = np.median(instance.capacities) / instance.capacities
        """What a Mbit/s takes on each link, against the median link."""
        self._mean_weight = float(instance.demand_weights.mean())
        degrees = instance.conflicts.degrees() + 1
        extra, distances = self.detours(self.airtime)
        sources, targets = (
            instance.terminals.taken(np.unique(ends)).members for ends in instance.demand_ends.T
        )
        fixed = [
            self.airtime / (1 + self.airtime),
            degrees / (degrees + degrees.mean()),
            np.isin(instance.links[:, 0], sources),
            np.isin(instance.links[:, 1], targets),
            np.exp(-2 * extra.min(axis=0)),
            np.exp(-2 * (extra / distances[:, None]).min(axis=0)),
        ]
        self._blank = np.zeros((len(instance.links), len(FEATURES)), np.float32)
        """The matrix, with only the columns that never change."""
        self._blank[:, : len(fixed)] = np.transpose(fixed)

    def on_priced_route(self) -> Floats:
        """That column of the matrix alone."""
        prices = self.smoothed * self.airtime
        extra, distances = self.detours(prices + 0.02 * prices.max() * self.airtime)
        return np.exp(-10 * (extra / distances[:, None]).min(axis=0))

    def traffic(self) -> Floats:
        """The flow on each link, in units of what the mean demand gets."""
        return self.state.flows.sum(axis=0) / (self.state.objective * self._mean_weight)

    def load(self) -> Floats:
        """That column of the matrix alone."""
        return np.sqrt(self.state.flows.sum(axis=0) / self.instance.capacities)

    def matrix(self) -> Matrix:
        """A row per link, and a column for each of FEATURES."""
        state, matrix = self.state, self._blank.copy()
        changing: list[Floats | float] = [
            np.sqrt(state.weights / state.weights.max()),
            np.sqrt(self.smoothed / self.smoothed.max()),
            self.on_priced_route(),
            self.load(),
            np.sqrt(supply(state)),
            self.uses / (self.uses + 2),
            10 / (10 + state.iteration),
        ]
        for place, column in enumerate(changing, len(FEATURES) - len(changing)):
            matrix[:, place] = column
        return matrix.clip(0, 1, out=matrix)


def supply(state: State) -> Floats:
    """The share of time that the schedule gives each link."""
    (used,) = state.shares.nonzero()
    return Ragged.of([state.sets[k] for k in used]).spread(state.shares[used], len(state.weights))
