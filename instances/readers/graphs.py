"""Networks that come as node-link JSON, which instance files are, or as networkx graphs."""

from collections.abc import Mapping, Sequence
from typing import Any

lazy import networkx as nx

from suite.instances.description import Demand
from suite.instances.errors import InputError
from suite.instances.files.documents import GraphDocument, parsed
from suite.instances.readers.cells import node_id
from suite.instances.readers.columns import Column
from suite.instances.readers.keys import unknown_key_notes
from suite.instances.readers.network import Network
from suite.instances.readers.records import Records

COMPUTED = "computed_capacity"
"""On an edge from `to_networkx`: the radio model's capacity. While `capacity` equals it, none is stated."""
WITHIN_REACH = "within_reach"
"""On such an edge: how many edges the reach gave. While just those are there, none counts as listed."""


def graph_network(
    name: str, nodes: Sequence[Mapping[str, Any]], edges: Sequence[Mapping[str, Any]], **rest: Any
) -> Network:
    """The network of nodes that each have an `id`, and edges that have a `source` and a `target`."""
    if not nodes:
        raise InputError("The network has no nodes.")
    for place, node in enumerate(nodes):
        if node.get("id") is None:
            raise InputError(f"At nodes[{place}]: the node has no id.")
    attributes = Records.of(nodes, lambda row: f"Node {nodes[row]['id']!r}")
    links = link_records(edges) if edges else None
    return Network(name, attributes.ids(Column(attributes.names.index("id"))), attributes, links, **rest)


def link_records(edges: Sequence[Mapping[str, Any]]) -> Records:
    """The edges' attributes. A message names an edge by its ends, or if it lacks them by its place."""

    def where(row: int) -> str:
        source, target = edges[row].get("source"), edges[row].get("target")
        return f"Link {row + 1}" if source is None else f"The link {source} -> {target}"

    return Records.of(edges, where)


def node_link_network(data: Any, default_name: str) -> Network:
    """The network that decoded node-link JSON describes."""
    document = parsed(GraphDocument, data)
    header = document.graph
    if document.edges and document.links:
        raise InputError("The file has both `edges` and `links`; keep one of them.")
    document.edges, document.links = _as_stated(document.edges or document.links or []), None
    # networkx takes a file that does not say to be undirected; an instance file is directed.
    both_ways = header.format is None if document.directed is None else not document.directed
    network = graph_network(
        header.name or default_name,
        document.nodes,
        document.edges,
        both_ways=both_ways,
        demands=[Demand(_end(one.source), _end(one.target), one.weight) for one in header.demands],
        conflicts=header.conflicts,
        radio=header.radio,
        is_instance=header.format is not None,
        notes=unknown_key_notes(document),
    )
    if header.format == 1 and "channels" not in header.radio:  # There, these are attributes like any other.
        network.attributes.ignore(["radios"])
        if network.links:
            network.links.ignore(["channel"])
    return network


def _end(given: Any) -> Any:
    return tuple(given) if isinstance(given, list) else given


def _as_stated(edges: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The edges without what networkx and `to_networkx` add to them."""
    if not any(COMPUTED in edge or "key" in edge for edge in edges):
        return edges
    stated = []
    for edge in edges:
        added = {COMPUTED, WITHIN_REACH, "key"}
        if COMPUTED in edge and edge.get("capacity") == edge[COMPUTED]:
            added.add("capacity")
        stated.append({key: value for key, value in edge.items() if key not in added})
    by_radio = [k for k, edge in enumerate(edges) if edge.get("wired") is not True]
    untouched = all(edges[k].get(WITHIN_REACH) == len(by_radio) and len(stated[k]) == 2 for k in by_radio)
    return [edge for edge in stated if edge.get("wired") is True] if untouched else stated


def networkx_network(graph: nx.Graph, default_name: str = "network") -> Network:
    """The network of a graph. `graph.graph` may hold what an instance file's header does."""

    def end(given: Any) -> Any:
        is_several = isinstance(given, list | tuple | set) and given not in graph
        return [node_id(node) for node in given] if is_several else node_id(given)

    def demand(given: Any) -> Any:
        if isinstance(given, list | tuple) and len(given) in (2, 3):
            given = dict(zip(Demand._fields, given, strict=False))
        if not isinstance(given, Mapping):
            return given
        return {key: end(value) if key in ("source", "target") else value for key, value in given.items()}

    def ids(given: Any, depth: int) -> Any:
        if not depth:
            return node_id(given)
        return [ids(part, depth - 1) for part in given] if isinstance(given, list | tuple) else given

    header = dict(graph.graph)
    if isinstance(header.get("demands"), list | tuple):
        header["demands"] = [demand(given) for given in header["demands"]]
    if "conflicts" in header:
        header["conflicts"] = ids(header["conflicts"], 3)
    node_default, edge_default = header.get("node_default", {}), header.get("edge_default", {})  # GraphML's
    data = {
        "directed": graph.is_directed(),
        "graph": header,
        "nodes": [node_default | values | {"id": node} for node, values in graph.nodes(data=True)],
        "edges": [
            edge_default | values | {"source": a, "target": b} for a, b, values in graph.edges(data=True)
        ],
    }
    return node_link_network(data, default_name)
