"""Checks a network given by node ids, and turns it into an instance."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from suite.instances import limits
from suite.instances.arrays import Bools, Floats, Ints
from suite.instances.description import Demand, Edge, NodeId, Pair, nodes_of
from suite.instances.errors import InputError
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.instances.routability import has_route, remedy
from suite.instances.rules.links import ANY_CHANNEL, Edges, links_of
from suite.instances.rules.radio import Radio, whole_number

ListedLink = Edge | tuple[NodeId, NodeId, float | None]


def build_instance(
    name: str,
    nodes: Sequence[NodeId],
    positions: ArrayLike | None,
    demands: Sequence[Demand | Pair],
    radio: Radio | None = None,
    links: Sequence[ListedLink] | None = None,
    *,
    conflicts: Sequence[tuple[Pair, Pair]] = (),
    radios: Mapping[NodeId, int] | None = None,
) -> Instance:
    """An instance, or an InputError that names what is wrong.

    Unless `links` lists a radio edge, every pair of nodes within reach is linked both ways. An edge of
    capacity 0 gives no link. `conflicts` are further pairs of links that may not share a channel, and
    `radios` overrides the radio's number for some nodes. A node with no position has a row of NaN.
    """
    radio = radio or Radio()
    network = without_demands(name, nodes, positions, radio, links, conflicts=conflicts, radios=radios)
    return with_demands(network, demands)


def without_demands(
    name: str,
    nodes: Sequence[NodeId],
    positions: ArrayLike | None,
    radio: Radio,
    links: Sequence[ListedLink] | None,
    *,
    conflicts: Sequence[tuple[Pair, Pair]] = (),
    radios: Mapping[NodeId, int] | None = None,
) -> Instance:
    """The first half of `build_instance`, for those who choose demands by the links."""
    require_distinct(nodes)
    points, edges = _points(nodes, positions), _edges(nodes, radio, [Edge(*link) for link in links or ()])
    _require_positions(nodes, points, radio, edges)
    found = links_of(points, radio, edges)
    radio_pairs = np.concatenate([found.ends[found.channels >= 0], edges.ends[~edges.wired]])
    return Instance(
        name=name,
        nodes=tuple(nodes),
        positions=points,
        radio=radio,
        radios=_radios(nodes, radio, radios or {}),
        edges=edges,
        listed_conflicts=_conflicts(nodes, conflicts, radio_pairs),
        links=found.ends,
        capacities=found.capacities,
        channels=found.channels,
        thresholds=found.thresholds,
        **_demand_arrays(nodes, []),
    )


def with_demands(
    network: Instance, demands: Sequence[Demand | Pair], dropped: Ints | None = None
) -> Instance:
    """The second half of `build_instance`. `dropped` are the ends of links left out for their length."""
    if not len(demands):
        raise InputError(
            "The network has no demands; give some with --demand A B, --demands FILE, --to-gateway ID or "
            "--random-demands N."
        )
    instance = replace(network, **_demand_arrays(network.nodes, demands))
    flows, what = len(instance.commodities.roots) * len(instance.links), "flow variables"
    advice = "there is one for each link and each demand, or group of demands with a shared end"
    limits.require_at_most(flows, limits.MOST_FLOWS, what, f"{advice}. Choose fewer demands")
    stranded = np.flatnonzero(~has_route(instance))
    if len(stranded):
        first = Demand(*demands[stranded[0]])
        message = f"The demand {first} cannot be routed: {remedy(instance, stranded[0], dropped)}."
        if len(stranded) < len(demands):
            message += f" Of all {len(demands)} demands, --drop-unroutable would leave out {len(stranded)}."
        raise InputError(message)
    return instance


def routable(network: Instance, demands: Sequence[Demand | Pair]) -> Bools:
    """For each demand, whether a chain of links leads from one of its sources to one of its targets."""
    return has_route(replace(network, **_demand_arrays(network.nodes, demands)))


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


def _points(nodes: Sequence[NodeId], positions: ArrayLike | None) -> Floats:
    if positions is None:
        return np.full((len(nodes), 2), np.nan)
    points = np.array(positions, np.float64, order="C") + 0.0  # -0.0 would hash unlike 0.0
    if points.shape not in ((len(nodes), 2), (len(nodes), 3)):
        raise InputError(f"Expected x, y and optionally z for each of {len(nodes)} nodes.")
    sound = (np.abs(points) < 1e12).all(axis=1) | np.isnan(points).all(axis=1)
    for k in np.flatnonzero(~sound)[:1]:
        raise InputError(
            f"Node {nodes[k]!r} is at {tuple(points[k].tolist())}; a position must be finite, in metres."
        )
    return points


def _require_positions(nodes: Sequence[NodeId], points: Floats, radio: Radio, edges: Edges) -> None:
    """A node may lack a position if nothing about its links depends on one."""
    needed = np.zeros(len(nodes), bool)
    if edges.wired.all():  # The reach decides which nodes are linked, so only a cable's end may be unplaced.
        needed[:] = True
        needed[edges.ends] = False
    else:
        by_distance = np.isnan(edges.capacities) | (radio.interference != "hops")
        needed[edges.ends[by_distance & ~edges.wired]] = True
    for node in np.flatnonzero(needed & np.isnan(points[:, 0]))[:1]:
        raise InputError(
            f"Node {nodes[node]!r} has no position; give it x and y. Or list the links, each with a "
            "capacity, and use --interference hops."
        )


def _edges(nodes: Sequence[NodeId], radio: Radio, listed: Sequence[Edge]) -> Edges:
    limits.require_at_most(len(listed), limits.MOST_LINKS, "links", "list fewer")
    places = {label: place for place, label in enumerate(radio.channel_labels)} | {None: ANY_CHANNEL}
    seen: dict[tuple[NodeId, NodeId, bool], set[object]] = {}
    for edge in listed:
        _require_sound(edge, places)
        others = seen.setdefault((edge.source, edge.target, bool(edge.wired)), set())
        if others and (edge.channel is None or None in others or edge.channel in others):
            raise InputError(
                f"The link {edge.source} -> {edge.target} is listed twice. A pair of nodes may have one "
                "wired link, and one radio link for each channel."
            )
        others.add(edge.channel)
    edges = Edges(
        node_pairs(nodes, [edge[:2] for edge in listed], "link"),
        np.array([edge.capacity for edge in listed], np.float64),
        np.array([edge.wired for edge in listed], bool),
        np.array([places[edge.channel] for edge in listed], np.int32),
    )
    order = np.lexsort((edges.channels, ~edges.wired, edges.ends[:, 1], edges.ends[:, 0]))
    return Edges._make(array[order] for array in edges)


def _require_sound(edge: Edge, channels: Mapping[Any, int]) -> None:
    if edge.capacity is not None and not 0 <= edge.capacity < np.inf:
        fault = f"has capacity {edge.capacity}; it must be finite and not negative"
    elif edge.wired and edge.capacity is None:
        fault = "is wired, and needs a capacity"
    elif edge.wired and edge.channel is not None:
        fault = "is wired, and so cannot have a channel"
    elif edge.channel not in channels:
        known = [label for label in channels if label is not None]
        fault = f"is on channel {edge.channel!r}, but the radio's channels are {known}"
    else:
        return
    raise InputError(f"The link {edge.source} -> {edge.target} {fault}.")


def _radios(nodes: Sequence[NodeId], radio: Radio, own: Mapping[NodeId, int]) -> Ints:
    for stranger in own.keys() - set(nodes):
        raise InputError(f"Radios are given for {stranger!r}, which is not a node.")
    counts = {node: whole_number(f"The radios of node {node!r}", count, 1) for node, count in own.items()}
    return np.array([counts.get(node, radio.radios) for node in nodes], np.int32)


def _conflicts(nodes: Sequence[NodeId], conflicts: Sequence[tuple[Pair, Pair]], radio_pairs: Ints) -> Ints:
    """Each listed conflict once, as a row of four nodes."""
    limits.require_at_most(len(conflicts), limits.MOST_LISTED_CONFLICTS, "listed conflicts", "list fewer")
    named = [pair for first, second in conflicts for pair in (first, second)]
    pairs, place_value = node_pairs(nodes, named, "conflicting link"), np.array([len(nodes), 1])
    for k in np.flatnonzero(~np.isin(pairs @ place_value, radio_pairs @ place_value))[:1]:
        raise InputError("A listed conflict names {} -> {}, which is not a radio link.".format(*named[k]))
    codes = np.unique(np.sort((pairs @ place_value).reshape(-1, 2)), axis=0)
    for source, target in zip(*np.divmod(codes[codes[:, 0] == codes[:, 1], 0], len(nodes)), strict=True):
        raise InputError(f"The link {nodes[source]} -> {nodes[target]} is listed as in conflict with itself.")
    return np.stack(np.divmod(codes, len(nodes)), axis=-1).reshape(-1, 4).astype(np.int32)


def _demand_arrays(nodes: Sequence[NodeId], given: Sequence[Demand | Pair]) -> dict[str, Any]:
    """The fields of `Instance` that hold these demands."""
    limits.require_few_demands(len(given))
    index = {node: k for k, node in enumerate(nodes)}
    places: dict[tuple[NodeId, ...], int] = {}
    terminals: list[dict[int, None]] = []  # A dict keeps each node once, in the order given.

    def place_of(end: tuple[NodeId, ...], demand: Demand) -> int:
        if end not in places:
            if not end:
                raise InputError("A demand has an empty list of sources or targets; name at least one node.")
            for stranger in (node for node in end if node not in index):
                raise InputError(f"The demand {demand} names {stranger!r}, which is not a node.")
            places[end] = len(terminals)
            terminals.append(dict.fromkeys(index[node] for node in end))
        return places[end]

    ends: list[tuple[int, int]] = []
    weights: list[float] = []
    for demand in (Demand(*each) for each in given):
        source, target = (place_of(nodes_of(end), demand) for end in demand[:2])
        if not terminals[source].keys().isdisjoint(terminals[target].keys()):
            raise InputError(f"The demand {demand} goes from a node to itself; remove it from one end.")
        weight: Any = demand.weight
        if isinstance(weight, bool) or not isinstance(weight, Real) or not 1e-12 <= float(weight) <= 1e12:
            raise InputError(f"The demand {demand} has the weight {weight!r:.40}; it must be 1e-12 to 1e12.")
        ends.append((source, target))
        weights.append(float(weight))
    return {
        "terminals": Ragged.of([np.array(list(row), np.int32) for row in terminals]),
        "demand_ends": np.array(ends, np.int32).reshape(-1, 2),
        "demand_weights": np.array(weights, np.float64),
    }
