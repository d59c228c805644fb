"""The plainest frame: paths of fewest hops, with each link in the first slot that has room for it."""

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.solvers.frames.pairs import Pairs
from suite.solvers.toolkit.channels import Channels
from suite.solvers.toolkit.colouring import colouring


def plainest_frame(pairs: Pairs) -> tuple[list[Ints], Floats]:
    """Slots that serve every demand, and their flows. They depend on neither a solution nor the clock."""
    instance, channels = pairs.instance, Channels(pairs.instance)
    slowness = pairs.network.capacities.min() / pairs.network.capacities
    flows = pairs.shortest_flows((pairs.wired == 0) + 1e-3 * slowness)
    (on_air,) = np.nonzero(flows.any(axis=0) & (pairs.wired == 0))
    # Of a pair's links, the one of the lowest threshold bears the most interference.
    by_threshold = np.lexsort((-instance.capacities, instance.thresholds, instance.pairs))
    once = np.zeros(len(channels.network.links))
    once[channels.original[by_threshold[pairs.starts[on_air]]]] = 1
    return colouring(channels, once)[0].rows() or [np.empty(0, np.int32)], flows
