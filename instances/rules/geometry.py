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
    placed = _placed(positions)
    tree, size = KDTree(positions[placed]), len(placed)
    if size * size > limit:
        require_at_most(int(tree.count_neighbors(tree, radius)) - size, limit, what, f"lower {option}")
    # The tree compares squares, which rounds differently: it only nominates, and `lengths` decides.
    pairs = placed[tree.query_pairs(radius * (1 + 1e-9), output_type="ndarray")]
    pairs = pairs[lengths(positions, pairs) <= radius]
    pairs = np.concatenate([pairs, pairs[:, ::-1]])
    return pairs[np.lexsort(pairs.T[::-1])]


def nodes_around(positions: Floats, centres: Ints, radii: Floats) -> Ints:
    """A row `(k, node)` for each node that is at most `radii[k]` from the node `centres[k]`."""
    if not len(centres):
        return np.empty((0, 2), np.int32)
    placed = _placed(positions)
    tree, balls = KDTree(positions[placed]), (positions[centres], radii * (1 + 1e-9))
    sizes = tree.query_ball_point(*balls, return_length=True)
    what, advice = (
        "pairs of a long link and a node that it jams",
        "use --interference hops, or --drop-long-links",
    )
    require_at_most(int(sizes.sum()), MOST_NEIGHBOURS, what, advice)
    owners, nodes = (
        np.repeat(np.arange(len(sizes)), sizes),
        placed[np.concatenate(tree.query_ball_point(*balls))],
    )
    inside = lengths(positions, np.column_stack([centres[owners], nodes])) <= radii[owners]
    return np.column_stack([owners, nodes])[inside].astype(np.int32)


def _placed(positions: Floats) -> Ints:
    return np.flatnonzero(~np.isnan(positions[:, 0])).astype(np.int32)
