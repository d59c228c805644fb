"""The demands that a user asks for: listed, from tables, to or from gateways, or at random."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from suite.instances.build import routable
from suite.instances.description import Demand, End, NodeId, nodes_of
from suite.instances.draws import Draws
from suite.instances.errors import InputError, counted
from suite.instances.instance import Instance
from suite.instances.readers.demand_tables import read_demands
from suite.instances.readers.gateways import marked_gateways, node_loads
from suite.instances.readers.network import Network
from suite.instances.readers.options import NetworkOptions, paths
from suite.instances.readers.roster import MARKED, Roster
from suite.instances.routability import adjacency, reachable
from suite.instances.storage import reading


class _Ends:
    """Finds the nodes at the end of a demand. Many demands share a list of ids, which is looked up once."""

    def __init__(self, network: Network, roster: Roster, notes: list[str]) -> None:
        self._network, self._roster, self._notes = network, roster, notes
        self._lists: dict[tuple[Any, ...], End] = {}

    @cached_property
    def marked(self) -> tuple[NodeId, ...]:
        return marked_gateways(self._network, self._roster, self._notes)

    def find(self, given: Any, subject: object) -> End:
        """The node, or the nodes. A tuple is one node if networkx had a node of that id."""
        is_list = isinstance(given, list | tuple | set | frozenset | range | np.ndarray)
        if not is_list:
            return self._one(given, subject)
        ids = tuple(sorted(given, key=str) if isinstance(given, set | frozenset) else given)
        if ids not in self._lists:
            if ids in self._roster:
                self._lists[ids] = self._one(ids, subject)
            else:
                nodes = dict.fromkeys(node for one in ids for node in nodes_of(self._one(one, subject)))
                self._lists[ids] = tuple(nodes)
        return self._lists[ids]

    def _one(self, given: Any, subject: object) -> End:
        if (node := self._roster.get(given)) is not None:
            return node
        if given != MARKED:
            kind = "demand " if isinstance(subject, Demand) else ""
            raise self._roster.stranger(f"The {kind}{subject}", given)
        if not self.marked:
            raise InputError(
                "No node is marked as a gateway; name one, or give the nodes a column `gateway`."
            )
        return self.marked


def chosen_demands(
    instance: Instance, network: Network, roster: Roster, options: NetworkOptions, notes: list[str]
) -> list[Demand]:
    """The demands of the options, or else the file's own, or else those to the gateways that it marks."""
    ends, drop_unroutable = _Ends(network, roster, notes), options.drop_unroutable
    asked: list[Demand] = []
    for path in paths(options.demands_file):
        with reading(path):
            asked += read_demands(path, roster, options, notes)
    asked += [Demand(*demand) for demand in options.demands]
    gateways = {
        inward: nodes_of(ends.find(given, "gateway"))
        for inward, given in ((True, options.to_gateway), (False, options.from_gateway))
        if given is not None
    }
    gateways = {inward: nodes for inward, nodes in gateways.items() if nodes}
    origins = len(paths(options.demands_file)) + sum(
        map(bool, (options.demands, gateways, options.random_demands))
    )
    if origins:
        if network.demands:
            notes.append(f"The demands given replace the file's {len(network.demands)}.")
    elif network.demands:
        asked = list(network.demands)
    elif not network.is_instance and ends.marked:
        notes.append("No demands are given, so every node that has a route to one of them sends to any.")
        gateways, drop_unroutable = {True: ends.marked}, True

    demands = [Demand(ends.find(one.source, one), ends.find(one.target, one), one.weight) for one in asked]
    demands = _among_present(demands, roster, drop_unroutable, notes)
    for inward, nodes in gateways.items():
        demands += _gateway_demands(instance, network, roster, nodes, inward, notes)
    if origins and not demands and not options.random_demands:
        raise InputError("Every demand that is given has a load of 0; give at least one a load.")
    if origins > 1 and any(demand.weight != 1 for demand in demands):
        notes.append("A demand that states no load or weight has 1.")
    if repeats := len(demands) - len({demand[:2] for demand in demands}):
        notes.append(f"Listed again, and each served in full: {counted(repeats, 'demand')}.")
    if drop_unroutable and demands:
        keep = routable(instance, demands)
        if keep.any() and not keep.all():
            notes.append(f"Left out as unroutable: {counted(int((~keep).sum()), 'demand')}.")
            demands = list(compress(demands, keep))
    return demands + _random_demands(instance, demands, options.random_demands, options.seed)


def _among_present(demands: list[Demand], roster: Roster, drop: bool, notes: list[str]) -> list[Demand]:
    """Refuses a demand that names a node which is left out, or with `drop` does without that node."""
    if not roster.absent:
        return demands
    kept = []
    for demand in demands:
        source, target = (tuple(n for n in nodes_of(end) if n not in roster.absent) for end in demand[:2])
        missing = [node for end in demand[:2] for node in nodes_of(end) if node in roster.absent]
        if missing and not drop:
            raise InputError(
                f"The demand {demand} needs node {missing[0]!r}, which {roster.absent[missing[0]]}."
            )
        if source and target:
            kept.append(Demand(source, target, demand.weight) if missing else demand)
    if demands and not kept:
        return _among_present(demands, roster, False, notes)
    if len(kept) < len(demands):
        notes.append(f"Left out, as an end is left out: {counted(len(demands) - len(kept), 'demand')}.")
    return kept


def _gateway_demands(
    instance: Instance,
    network: Network,
    roster: Roster,
    gateways: tuple[NodeId, ...],
    inward: bool,
    notes: list[str],
) -> list[Demand]:
    """A demand between every other node and any of the gateways."""
    for node in gateways:
        if node in roster.absent:
            raise InputError(f"The gateway needs node {node!r}, which {roster.absent[node]}.")
    excluded = set(gateways)
    clients = [node for node in instance.nodes if node not in excluded]
    if not clients:
        raise InputError("Every node is a gateway, so none is left to have a demand.")
    own: list[str] = []
    loads = node_loads(network, clients, own)
    notes += [note for note in own if note not in notes]
    end = gateways if len(gateways) > 1 else gateways[0]
    return [
        Demand(node, end, load) if inward else Demand(end, node, load)
        for node, load in zip(clients, loads, strict=True)
        if load
    ]


def _random_demands(network: Instance, others: Sequence[Demand], count: int, seed: int) -> list[Demand]:
    """New demands: a source that has links, then a target among the nodes that it can reach."""
    if not count:
        return []
    index = {node: k for k, node in enumerate(network.nodes)}
    taken: dict[int, list[int]] = defaultdict(list)
    for demand in others:
        if not isinstance(demand.source, tuple) and not isinstance(demand.target, tuple):
            taken[index[demand.source]].append(index[demand.target])
    graph, sources = adjacency(network.links, len(network.nodes)), np.unique(network.links[:, 0]).tolist()
    draws, demands = Draws(f"demands/{seed}"), list[Demand]()
    while len(demands) < count and sources:
        source = sources[draws.below(len(sources))]
        free = np.zeros(len(network.nodes), bool)
        free[reachable(graph, source)] = True
        free[[source, *taken[source]]] = False
        if len(targets := np.flatnonzero(free)):
            target = int(targets[draws.below(len(targets))])
            taken[source].append(target)
            demands.append(Demand(network.nodes[source], network.nodes[target]))
        else:
            sources.remove(source)
    if len(demands) < count:
        raise InputError(
            f"Only {len(demands)} pairs of nodes can be routed, too few for {count} random demands; ask for "
            "fewer, or raise --comm-range."
        )
    return demands
