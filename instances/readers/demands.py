"""The demands that a user asks for: listed, from a table, to a gateway, or at random."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path

import numpy as np

from suite.instances.arrays import Ints
from suite.instances.build import node_pairs, routable
from suite.instances.description import NodeId, Pair
from suite.instances.draws import Draws
from suite.instances.errors import InputError, counted
from suite.instances.instance import Instance
from suite.instances.limits import MOST_DEMANDS
from suite.instances.readers.links import ENDS, ends
from suite.instances.readers.network import unread_note
from suite.instances.readers.options import NetworkOptions
from suite.instances.readers.tables import read_table
from suite.instances.routability import adjacency, reachable
from suite.instances.storage import reading


def chosen_demands(
    network: Instance,
    own: Sequence[Pair],
    named: Mapping[str, NodeId],
    options: NetworkOptions,
    notes: list[str],
) -> Ints:
    """The demands of the options, or else the file's `own`. `named` has every node, placed or not."""
    placed = set(network.nodes)

    def node(given: NodeId, role: str) -> NodeId:
        if str(given) not in named:
            close = get_close_matches(str(given), named, n=1)
            hint = f"Did you mean {close[0]!r}?" if close else f"Ids look like {next(iter(named))!r}."
            raise InputError(f"The {role} names {given!r}, which is not a node. {hint}")
        if named[str(given)] not in placed:
            raise InputError(f"The {role} needs node {given!r}, which has no position; give it one.")
        return named[str(given)]

    asked = [*_table(options.demands_file, notes), *options.demands]
    if options.to_gateway is not None:
        gateway = node(options.to_gateway, "gateway")
        asked += [(source, gateway) for source in network.nodes if source != gateway]
    if not asked and not options.random_demands:
        asked = list(own)
    elif own:
        notes.append(f"The demands given replace the file's {len(own)}.")
    pairs = [(node(a, f"demand {a} -> {b}"), node(b, f"demand {a} -> {b}")) for a, b in asked]
    if repeats := len(pairs) - len(set(pairs)):
        notes.append(f"Listed again, and each served in full: {counted(repeats, 'demand')}.")
    demands = node_pairs(network.nodes, pairs, "demand")
    if options.drop_unroutable:
        keep = routable(network, pairs)
        if keep.any() and not keep.all():
            notes.append(f"Left out as unroutable: {counted(int((~keep).sum()), 'demand')}.")
            demands = demands[keep]
    return _with_random(network, demands, options.random_demands, options.seed)


def _table(path: str | Path | None, notes: list[str]) -> list[Pair]:
    if path is None:
        return []
    with reading(path):
        records = read_table(Path(path), [ENDS], MOST_DEMANDS, bare_pairs=True)
        pairs = ends(records)
    notes += unread_note(records.unread(), "demands")
    return pairs


def _with_random(network: Instance, demands: Ints, count: int, seed: int) -> Ints:
    """`count` more demands: a source that has links, then a target among the nodes that it can reach."""
    if not count:
        return demands
    graph, sources = adjacency(network.links, len(network.nodes)), np.unique(network.links[:, 0]).tolist()
    draws, pairs = Draws(f"demands/{seed}"), demands.tolist()
    wanted = len(pairs) + count
    while len(pairs) < wanted and sources:
        source = sources[draws.below(len(sources))]
        targets = np.setdiff1d(reachable(graph, source)[1:], [b for a, b in pairs if a == source])
        if len(targets):
            pairs.append([source, int(targets[draws.below(len(targets))])])
        else:
            sources.remove(source)
    if len(pairs) < wanted:
        raise InputError(
            f"Only {len(pairs) - len(demands)} pairs of nodes can be routed, too few for {count} random "
            "demands; ask for fewer, or raise --comm-range."
        )
    return np.array(pairs, np.int32)
