"""The protocol interference model: the one place that turns positions into a conflict graph."""

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.errors import InputError
from suite.instances.limits import MOST_CONFLICTS
from suite.instances.rules.conflicts import ConflictGraph
from suite.instances.rules.geometry import pairs_within


def conflict_graph(positions: Floats, links: Ints, jamming_radius: float) -> ConflictGraph:
    """Links conflict if they share a node, or either's transmitter jams the other's receiver."""
    near = pairs_within(positions, jamming_radius, option="--interference-range")
    nodes = np.arange(len(positions) + 1)
    # One list of link ends, grouped as (links leaving node 0, links entering node 0, leaving 1, ...).
    groups = (2 * links.astype(np.int64) + [0, 1]).ravel()
    order = np.argsort(groups, kind="stable")
    arrays = (
        links,
        np.searchsorted(near[:, 0], nodes),
        near[:, 1].copy(),
        np.searchsorted(groups[order], np.arange(2 * len(positions) + 1)),
        (order // 2).astype(np.int32),
        2 * MOST_CONFLICTS,
    )
    # Counting first costs a second pass, and spares a second copy of the largest array there is.
    indptr = _list_conflicts(*arrays, np.empty(0, np.int32))
    if indptr[-1] > 2 * MOST_CONFLICTS:
        span = np.ptp(positions, axis=0).max()
        raise InputError(
            f"The network's {len(links):,} links have more conflicts than the limit of {MOST_CONFLICTS:,} "
            f"pairs. They jam {jamming_radius:.6g} m, and the nodes span {span:.6g} m; lower --comm-range "
            "and --interference-range, or list the links that exist with --links."
        )
    indices = np.empty(indptr[-1], np.int32)
    _list_conflicts(*arrays, indices)
    return ConflictGraph(indptr, indices)


@njit(cache=True)
def _list_conflicts(
    links: Ints, near_starts: Offsets, near: Ints, group_starts: Offsets, grouped: Ints, most: int, out: Ints
) -> Offsets:
    """Each link's offset among all conflicts, which are written to `out` unless it is empty.

    Counting stops past `most`, and only the last offset is meaningful then.
    """
    indptr = np.zeros(len(links) + 1, np.int64)
    seen = np.full(len(links), -1, np.int32)
    count = 0
    for link in range(len(links)):
        seen[link] = link
        for end in range(2):
            node = links[link, end]
            for k in range(near_starts[node], near_starts[node + 1] + 1):
                if k < near_starts[node + 1]:  # receivers near our transmitter, and the reverse
                    first = 2 * near[k] + 1 - end
                    last = first + 1
                else:  # every link at the node itself
                    first, last = 2 * node, 2 * node + 2
                for j in range(group_starts[first], group_starts[last]):
                    other = grouped[j]
                    if seen[other] != link:
                        seen[other] = link
                        if len(out):
                            out[count] = other
                        count += 1
        indptr[link + 1] = count
        if count > most:
            indptr[-1] = count
            break
    return indptr
