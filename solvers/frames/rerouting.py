"""The best routing over slots that are already fixed."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

from suite.instances.arrays import Floats, Ints
from suite.solvers.engine.master import Master
from suite.solvers.frames.pairs import Pairs
from suite.solvers.frames.plan import Plan
from suite.solvers.paths.decomposition import split_by_demand


def rerouted(
    pairs: Pairs, slots: Sequence[Ints], guess: Floats | None = None, deadline: float = math.inf
) -> Plan | None:
    """The slots with their best flows, or None if they starve a demand. Raises TimeoutError at the deadline.

    It is the master's optimum on a network of cables, with the rates that the slots give. Flows that are a
    good `guess` save time.
    """
    supply = pairs.supply(slots)
    if len(pairs.starved(supply)):
        return None
    rates = np.where(supply > 0, supply, supply[supply > 0].min())
    master = Master(replace(pairs.network, capacities=rates, channels=np.zeros(len(pairs), np.int32)))
    master.add(np.flatnonzero(supply).astype(np.int32))
    if guess is not None:
        master.expect(split_by_demand(pairs.network, csr_array(guess), 1.0)[0])
    optimum = master.solve(deadline)
    return Plan.of(pairs, slots, pairs.by_commodity(optimum.flows) / optimum.objective)
