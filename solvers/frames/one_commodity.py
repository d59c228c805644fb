"""What narrows the exact search when all demands share an end, as they do at a gateway."""

import numpy as np

from suite.instances.arrays import Bools
from suite.solvers.frames.pairs import Pairs


def has_equal_demands_on_air(pairs: Pairs) -> bool:
    """Whether there is one commodity, of equal demands, and no cable."""
    network = pairs.network
    return (
        len(network.commodities.roots) == 1 and np.ptp(network.demand_weights) == 0 and not pairs.wired.any()
    )


def undominated(pairs: Pairs) -> Bools:
    """Pairs among which there is a best frame.

    A node needs no link to a relay if it has one to the root that is as fast and has no further conflicts.
    """
    instance, commodities, kept = pairs.instance, pairs.network.commodities, np.ones(len(pairs), bool)
    conflicts = instance.conflicts
    if len(commodities.roots) > 1 or len(pairs) < len(instance.links) or instance.wired.any():
        return kept
    if conflicts.budgets.bind or not conflicts.listed:
        return kept
    near, far = instance.links.T if commodities.inward[0] else instance.links.T[::-1]
    roots = pairs.network.terminals.row(commodities.roots[0])
    kept = ~np.isin(near, roots)
    for direct in np.flatnonzero(kept & np.isin(far, roots)).tolist():
        slower = kept & (near == near[direct]) & (instance.capacities <= instance.capacities[direct])
        for link in np.flatnonzero(slower & kept[direct]).tolist():
            further = np.setdiff1d(conflicts.neighbours(direct), np.append(conflicts.neighbours(link), link))
            kept[link] = link == direct or kept[further].any()
    return kept
