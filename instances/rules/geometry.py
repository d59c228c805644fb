"""Distances between nodes, through a spatial index."""

import numpy as np
from scipy.spatial import KDTree

from suite.instances.arrays import Floats, Ints
from suite.instances.limits import MOST_NEIGHBOURS, require_at_most


def lengths(positions: Floats, pairs: Ints) -> Floats:
    """The distance between the two nodes of each pair."""
    return np.sqrt(np.square(positions[pairs[:, 0]] - positions[pairs[:, 1]]).sum(axis=1))


def pairs_within(
    positions: Floats,
    radius: float,
    limit: int = MOST_NEIGHBOURS,
    what: str = "pairs of nodes in range of each other",
    option: str = "the power",
) -> Ints:
    """All ordered pairs of different nodes at most `radius` apart, by first node and then second.

    More than `limit` are refused before they are listed, with the advice to lower `option`.
    """
    tree, size = KDTree(positions), len(positions)
    if size * size > limit:
        require_at_most(int(tree.count_neighbors(tree, radius)) - size, limit, what, f"lower {option}")
    # The tree compares squares, which rounds differently: it only nominates, and `lengths` decides.
    pairs = tree.query_pairs(radius * (1 + 1e-9), output_type="ndarray").astype(np.int32)
    pairs = pairs[lengths(positions, pairs) <= radius]
    pairs = np.concatenate([pairs, pairs[:, ::-1]])
    return pairs[np.lexsort(pairs.T[::-1])]
