"""Checks a network given by node ids, and turns it into an instance."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from suite.instances.arrays import Floats, Ints
from suite.instances.errors import InputError
from suite.instances.geometry import lengths, pairs_within
from suite.instances.instance import Instance, NodeId
from suite.instances.radio import Radio

Pair = tuple[NodeId, NodeId]
ListedLink = tuple[NodeId, NodeId, float | None]


def build_instance(
    name: str,
    nodes: Sequence[NodeId],
    positions: ArrayLike,
    demands: Sequence[Pair],
    radio: Radio | None = None,
    links: Sequence[ListedLink] | None = None,
) -> Instance:
    """An instance, or an InputError that names what is wrong.

    Without `links`, every pair of nodes within reach is linked both ways. A listed link is directed, and
    its rate, unless None, replaces the capacity formula. A link of capacity 0 is left out.
    """
    radio = radio or Radio()
    index = _indexed(nodes)
    points = _points(nodes, positions)
    if links is None:
        pairs, rates = pairs_within(points, radio.reach), None
    else:
        pairs, rates = _listed(index, links)
    capacities = radio.capacity(lengths(points, pairs))
    if rates is not None:
        capacities = np.where(np.isnan(rates), capacities, rates)
    live = capacities > 0
    instance = Instance(
        name=name,
        nodes=tuple(nodes),
        positions=points,
        radio=radio,
        links=pairs[live],
        capacities=capacities[live],
        demands=_pairs(index, demands, "demand"),
        listed_rates=None if rates is None else rates[live],
    )
    _require_routes(instance)
    return instance


def _indexed(nodes: Sequence[NodeId]) -> dict[NodeId, int]:
    if not len(nodes):
        raise InputError("The network has no nodes.")
    commonest, count = Counter(nodes).most_common(1)[0]
    if count > 1:
        raise InputError(f"Node {commonest!r} is listed {count} times; give each node its own id.")
    return {node: k for k, node in enumerate(nodes)}


def _points(nodes: Sequence[NodeId], positions: ArrayLike) -> Floats:
    points = np.array(positions, np.float64, order="C") + 0.0  # -0.0 would hash unlike 0.0
    if points.shape not in ((len(nodes), 2), (len(nodes), 3)):
        raise InputError(f"Expected x, y and optionally z for each of {len(nodes)} nodes.")
    for k in np.flatnonzero(~(np.abs(points) < 1e12).all(axis=1))[:1]:
        raise InputError(
            f"Node {nodes[k]!r} is at {tuple(points[k].tolist())}; a position must be finite, in metres."
        )
    return points


def _pairs(index: dict[NodeId, int], pairs: Sequence[Pair], kind: str) -> Ints:
    for source, target in pairs:
        for node in (source, target):
            if node not in index:
                raise InputError(f"The {kind} {source} -> {target} names {node!r}, which is not a node.")
        if source == target:
            raise InputError(f"The {kind} {source} -> {target} goes from a node to itself; remove it.")
    return np.array([(index[source], index[target]) for source, target in pairs], np.int32).reshape(-1, 2)


def _listed(index: dict[NodeId, int], links: Sequence[ListedLink]) -> tuple[Ints, Floats]:
    seen = set()
    for source, target, rate in links:
        if rate is not None and not 0 <= rate < np.inf:
            raise InputError(
                f"The link {source} -> {target} has capacity {rate}; it must be finite and not negative."
            )
        if (source, target) in seen:
            raise InputError(f"The link {source} -> {target} is listed twice.")
        seen.add((source, target))
    pairs = _pairs(index, [link[:2] for link in links], "link")
    order = np.lexsort(pairs.T[::-1])
    return pairs[order], np.array([link[2] for link in links], np.float64)[order]


def _require_routes(instance: Instance) -> None:
    if not len(instance.demands):
        raise InputError("The network has no demands; give at least one source and target.")
    size = len(instance.nodes)
    graph = csr_array((instance.capacities, tuple(instance.links.T)), shape=(size, size))
    for source, target in instance.demands:
        if target not in breadth_first_order(graph, source, return_predecessors=False):
            raise InputError(
                f"The demand {instance.nodes[source]} -> {instance.nodes[target]} cannot be routed: "
                "no chain of links joins them."
            )
