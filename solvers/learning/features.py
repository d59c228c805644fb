"""What an agent sees of each link. No feature depends on units, or grows with the network."""

import numpy as np
from numpy.typing import NDArray

from suite.instances.arrays import Floats, packed
from suite.instances.instance import Instance
from suite.solvers.base import State
from suite.solvers.learning.detours import Detours

Matrix = NDArray[np.float32]

FEATURES = (
    *("pace", "crowding", "from_source", "to_target", "on_route", "near_route"),
    *("weight", "smoothed", "on_priced_route", "load", "supply", "uses", "youth"),
)
"""The columns, each between 0 and 1. docs/environment.md says what they mean."""

_MEMORY = 0.7


class LinkFeatures:
    """Follows one run: `update` it with every state, and ask for the `matrix` when it is needed."""

    def __init__(self, instance: Instance) -> None:
        self.instance, self.detours = instance, Detours(instance)
        self.airtime = np.median(instance.capacities) / instance.capacities
        """What a Mbit/s takes on each link, against the median link."""
        self.smoothed = np.zeros(len(instance.links))
        """A running average of the weights, in units of the objective."""
        self.uses = np.zeros(len(instance.links))
        """In how many known sets each link is."""
        self._known = 0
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

    def update(self, state: State) -> "LinkFeatures":
        """Takes in the next state."""
        memory = _MEMORY if self._known else 0.0
        self.smoothed = memory * self.smoothed + (1 - memory) * state.weights / state.objective
        for links in state.sets[self._known :]:
            self.uses[links] += 1
        self.state, self._known = state, len(state.sets)
        return self

    def matrix(self) -> Matrix:
        """A row per link, and a column for each of FEATURES."""
        state, prices = self.state, self.smoothed * self.airtime
        extra, distances = self.detours(prices + 0.02 * prices.max() * self.airtime)
        columns = [
            *self._fixed,
            np.sqrt(state.weights / state.weights.max()),
            np.sqrt(self.smoothed / self.smoothed.max()),
            np.exp(-10 * (extra / distances[:, None]).min(axis=0)),
            np.sqrt(state.flows.sum(axis=0) / self.instance.capacities),
            np.sqrt(supply(state)),
            self.uses / (self.uses + 2),
            np.full(len(prices), 10 / (10 + state.iteration)),
        ]
        return np.ascontiguousarray(np.array(columns, np.float32).T).clip(0, 1)


def supply(state: State) -> Floats:
    """The share of time that the schedule gives each link."""
    used = np.flatnonzero(state.shares)
    starts, members = packed([state.sets[k] for k in used])
    return np.bincount(  # type: ignore[return-value]
        members, np.repeat(state.shares[used], np.diff(starts)), len(state.weights)
    )
