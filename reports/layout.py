"""Finds a place on the drawing for the nodes that have no position."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from suite.instances.arrays import Bools, Floats, Ints
from suite.instances.ragged import Ragged
from suite.instances.rules.geometry import lengths

_PIVOTS = 30
_SPREADING_ROUNDS = 40
_CLEARANCE = 0.7
"""The distance that is sought between nodes, as a share of the usual length of a link."""


def laid_out(positions: Floats, pairs: Ints) -> Floats:
    """The positions, with each row of NaN filled in from the pairs of linked nodes. The others stay.

    A node goes among its neighbours. A connected part with no position at all is laid out by its hop
    distances, below the rest.
    """
    unplaced = np.isnan(positions[:, 0])
    if not unplaced.any():
        return positions
    graph = csr_array((np.ones(len(pairs)), tuple(pairs.T.astype(np.int32))), shape=(len(positions),) * 2)
    graph = graph + graph.T
    spans = lengths(positions[:, :2], pairs)
    unit = float(np.median(spans[spans > 0])) if (spans > 0).any() else 1.0

    points = _among_neighbours(positions[:, :2] / unit, graph)
    adrift = np.isnan(points[:, 0])
    if adrift.any():
        corner = points[~adrift].min(axis=0) if not adrift.all() else np.zeros(2)
        points[adrift] = corner - [0, 2] + _shelved(graph[adrift][:, adrift])
    filled = np.nan_to_num(positions)
    filled[unplaced, :2] = unit * _spread(points, unplaced)[unplaced]
    return filled


def _among_neighbours(points: Floats, graph: csr_array) -> Floats:
    """Outwards from the placed nodes, each node takes the mean of its neighbours that have a place."""
    placed = np.flatnonzero(~np.isnan(points[:, 0]))
    if not len(placed):
        return points
    hops = dijkstra(graph, unweighted=True, indices=placed, min_only=True)
    for node in np.argsort(hops)[len(placed) : np.isfinite(hops).sum()]:
        neighbours = graph.indices[graph.indptr[node] : graph.indptr[node + 1]]
        points[node] = points[neighbours[hops[neighbours] < hops[node]]].mean(axis=0)
    return points


def _shelved(graph: csr_array) -> Floats:
    """The connected parts side by side in rows that go down from the origin, the largest first."""
    count, part_of = connected_components(graph)
    parts = sorted(Ragged.grouped(part_of, np.arange(len(part_of)), count).rows(), key=len, reverse=True)
    shapes = [
        _by_hops(graph[nodes][:, nodes]) if len(nodes) > 2 else np.eye(len(nodes), 2) for nodes in parts
    ]
    sizes = np.array([shape.max(axis=0) + 1.5 for shape in shapes])
    width = max(sizes[:, 0].max(), np.sqrt(2 * sizes.prod(axis=1).sum()))
    points, left, top, bottom = np.empty((len(part_of), 2)), 0.0, 0.0, 0.0
    for nodes, shape, size in zip(parts, shapes, sizes, strict=True):
        if left + size[0] > width:
            left, top = 0.0, bottom
        points[nodes] = shape + np.array([left, top])
        left, bottom = left + size[0], max(bottom, top + size[1])
    return points * [1, -1]


def _by_hops(graph: csr_array) -> Floats:
    """Pivot MDS (Brandes and Pich) of a connected graph, large enough to give each node some room."""
    size = graph.shape[0]
    hops = [dijkstra(graph, unweighted=True, indices=0)]
    while len(hops) < min(_PIVOTS, size):
        hops.append(dijkstra(graph, unweighted=True, indices=np.min(hops, axis=0).argmax()))
    squares = np.square(hops).T
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    axes, strengths, _ = np.linalg.svd(centred, full_matrices=False)
    points = axes[:, :2] * np.sqrt(strengths[:2])
    points -= points.min(axis=0)
    return points * max(np.max(hops), np.sqrt(size)) / points.max()


def _spread(points: Floats, movable: Bools) -> Floats:
    """Pushes the movable nodes away from those that are too near. Twins first need a nudge to part."""
    points = points + movable[:, None] * np.random.default_rng(0).normal(0, 0.05, points.shape)
    for _ in range(_SPREADING_ROUNDS):
        distances, near = KDTree(points).query(points[movable], k=range(2, min(len(points), 6) + 1))
        overlaps = np.maximum(_CLEARANCE - distances, 0) / np.maximum(distances, 1e-9)
        points[movable] += 0.5 * np.einsum("nk,nkd->nd", overlaps, points[movable, None] - points[near])
    return points
