"""What learned pricers imitate in training. It is never asked at run time."""

from dataclasses import dataclass

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.instance import Instance
from suite.solvers.clique_cg.routing_guide import clique_routing

_ROUNDS = 40
"""How many rounds the clique relaxation gets."""
_ENOUGH = 0.92
"""The target, as a share of the relaxation's value."""


@dataclass(frozen=True, eq=False)
class Hindsight:
    """A near-optimal routing on few links, from the clique relaxation. Both arrays have the maximum 1."""

    prices: Floats
    """Dual times capacity."""
    loads: Floats
    """The airtime that each link needs."""
    target: float
    """The objective at which a training run may end."""

    @classmethod
    def of(cls, instance: Instance, rng: np.random.Generator) -> Hindsight:
        """Solves the clique relaxation of the instance."""
        routing = clique_routing(instance, rng, _ROUNDS)
        prices, loads = routing.weights, routing.loads
        return cls(prices / prices.max(), loads / loads.max(), _ENOUGH * routing.value)
