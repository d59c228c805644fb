"""The clique relaxation as a guide for pricers: where the traffic is likely to end up."""

from dataclasses import dataclass

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.instance import Instance
from suite.solvers.clique_cg.relaxation import Relaxation
from suite.solvers.toolkit.channels import Channels

_ROUNDS_WITH_TOLLS = 20


@dataclass(frozen=True, eq=False)
class CliqueRouting:
    """A routing that is nearly optimal if only cliques of conflicting links limit the throughput."""

    loads: Floats
    """The airtime that each link needs for an objective of 1."""
    weights: Floats
    """Each link's dual times its capacity."""
    value: float
    """The objective that the cliques allow this routing. It is an estimate, and no bound."""


def clique_routing(instance: Instance, rng: np.random.Generator, rounds: int = 50) -> CliqueRouting:
    """Improves the clique relaxation for `rounds` rounds, and then gathers its traffic on few links."""
    channels = Channels(instance)
    relaxation = Relaxation(channels, rng)
    for _ in range(rounds):
        relaxation.improve()
    for _ in range(_ROUNDS_WITH_TOLLS):
        relaxation.improve(with_tolls=True)
    loads = relaxation.routing.traffic()[channels.original] / instance.capacities / channels.count
    duals = relaxation.proof.duals[channels.original]
    return CliqueRouting(loads, duals * instance.capacities, relaxation.value)
