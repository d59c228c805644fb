"""Checks a network given by node ids, and turns it into an instance."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from suite.instances import limits
from suite.instances.arrays import Floats, Ints
from suite.instances.errors import InputError
from suite.instances.instance import Instance, NodeId
from suite.instances.routability import connecting_listed_reach, connecting_reach, range_option, routable
from suite.instances.rules.geometry import lengths, pairs_within
from suite.instances.rules.radio import Radio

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
    network = without_demands(name, nodes, positions, radio or Radio(), links)
    return with_demands(network, node_pairs(nodes, demands, "demand"))


def without_demands(
    name: str, nodes: Sequence[NodeId], positions: ArrayLike, radio: Radio, links: Sequence[ListedLink] | None
) -> Instance:
    """The first half of `build_instance`, for those who choose demands by the links."""
    require_distinct(nodes)
    points = _points(nodes, positions)
    if links is None:
        pairs, rates = pairs_within(points, radio.reach, limits.MOST_LINKS, "links", "--comm-range"), None
    else:
        pairs, rates = _listed(nodes, links)
    capacities = radio.capacity(lengths(points, pairs))
    if rates is not None:
        capacities = np.where(np.isnan(rates), capacities, rates)
    live = capacities > 0
    listed_rates = None if rates is None else rates[live]
    no_demands = np.empty((0, 2), np.int32)
    return Instance(
        name, tuple(nodes), points, radio, pairs[live], capacities[live], no_demands, listed_rates
    )


def with_demands(network: Instance, demands: Ints, dropped: Ints | None = None) -> Instance:
    """The second half of `build_instance`. `dropped` are listed links left out for their length."""
    if not len(demands):
        raise InputError(
            "The network has no demands; give some with --demand A B, --demands FILE, --to-gateway ID or "
            "--random-demands N."
        )
    _require_short_links(network)
    stranded = demands[~routable(network.links, len(network.nodes), demands)]
    if len(stranded):
        source, target = (network.nodes[node] for node in stranded[0])
        others = f" Of all {len(demands)} demands, --drop-unroutable would leave out {len(stranded)}."
        raise InputError(
            f"The demand {source} -> {target} cannot be routed: {_remedy(network, stranded[0], dropped)}."
            + others * (len(stranded) < len(demands))
        )
    limits.require_few_demands(len(demands))
    flows = len(demands) * len(network.links)
    limits.require_at_most(flows, limits.MOST_FLOWS, "demands times links", "choose fewer demands")
    return replace(network, demands=demands)


def require_distinct(nodes: Sequence[NodeId]) -> None:
    """Refuses no nodes, too many, and an id that is used twice."""
    if not len(nodes):
        raise InputError("The network has no nodes.")
    limits.require_at_most(len(nodes), limits.MOST_NODES, "nodes", "take a part of it")
    commonest, count = Counter(nodes).most_common(1)[0]
    if count > 1:
        raise InputError(f"Node {commonest!r} is listed {count} times; give each node its own id.")


def node_pairs(nodes: Sequence[NodeId], pairs: Sequence[Pair], kind: str) -> Ints:
    """Pairs of ids as pairs of indices; `kind` says in an error what they are."""
    index = {node: k for k, node in enumerate(nodes)}
    for source, target in pairs:
        for node in (source, target):
            if node not in index:
                raise InputError(f"The {kind} {source} -> {target} names {node!r}, which is not a node.")
        if source == target:
            raise InputError(f"The {kind} {source} -> {target} goes from a node to itself; remove it.")
    return np.array([(index[source], index[target]) for source, target in pairs], np.int32).reshape(-1, 2)


def _points(nodes: Sequence[NodeId], positions: ArrayLike) -> Floats:
    points = np.array(positions, np.float64, order="C") + 0.0  # -0.0 would hash unlike 0.0
    if points.shape not in ((len(nodes), 2), (len(nodes), 3)):
        raise InputError(f"Expected x, y and optionally z for each of {len(nodes)} nodes.")
    for k in np.flatnonzero(~(np.abs(points) < 1e12).all(axis=1))[:1]:
        raise InputError(
            f"Node {nodes[k]!r} is at {tuple(points[k].tolist())}; a position must be finite, in metres."
        )
    return points


def _listed(nodes: Sequence[NodeId], links: Sequence[ListedLink]) -> tuple[Ints, Floats]:
    limits.require_at_most(len(links), limits.MOST_LINKS, "links", "list fewer")
    seen = set()
    for source, target, rate in links:
        if rate is not None and not 0 <= rate < np.inf:
            raise InputError(
                f"The link {source} -> {target} has capacity {rate}; it must be finite and not negative."
            )
        if (source, target) in seen:
            raise InputError(f"The link {source} -> {target} is listed twice.")
        seen.add((source, target))
    pairs = node_pairs(nodes, [link[:2] for link in links], "link")
    order = np.lexsort(pairs.T[::-1])
    return pairs[order], np.array([link[2] for link in links], np.float64)[order]


def _require_short_links(network: Instance) -> None:
    spans, radio = lengths(network.positions, network.links), network.radio
    if count := np.count_nonzero(spans > radio.reach):
        raise InputError(
            f"The link {network.describe(int(spans.argmax()))} is {spans.max():.6g} m long, beyond the "
            f"radio's reach of {radio.reach:.6g} m, so its interference would be understated. Links that are "
            f"too long: {count}. Cover them with {range_option(radio, spans.max())}, or leave them out with "
            "--drop-long-links."
        )


def _remedy(network: Instance, demand: Ints, dropped: Ints | None) -> str:
    radio, positions = network.radio, network.positions
    if dropped is not None:
        reach = connecting_listed_reach(positions, np.concatenate([network.links, dropped]), demand)
        if reach is not None:
            return f"it needs links that were dropped as too long. {range_option(radio, reach)} connects it"
    reach = connecting_reach(positions, *demand)
    option = range_option(radio, max(reach, radio.reach))
    if network.listed_rates is not None:
        return f"no chain of the listed links joins them. List more, or use --ignore-links {option}"
    if reach <= radio.reach:
        return "the links between them have capacity 0. Raise --bandwidth or --edge-snr"
    return f"no chain of links within the reach of {radio.reach:.6g} m joins them. {option} connects it"
