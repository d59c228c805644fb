"""Freifunk's meshviewer.json. Only what bears on the capacity is read: never owners or host names."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from suite.instances.files.documents import GraphDocument, parsed
from suite.instances.readers.graphs import graph_network, link_records
from suite.instances.readers.network import Network, left_out_note

_OF_NODES = ("location", "is_online", "is_gateway")
_OF_LINKS = ("source", "target", "type", "source_tq", "target_tq")


def is_meshviewer(data: Any) -> bool:
    """Whether decoded JSON has meshviewer's shape rather than node-link's."""
    nodes = data.get("nodes") if isinstance(data, dict) else None
    first = nodes[0] if isinstance(nodes, list) and nodes else None
    return isinstance(first, dict) and "node_id" in first and "id" not in first


def meshviewer_network(data: Any, name: str) -> Network:
    """The network of a mesh map. Its links work both ways, with a quality for each direction."""
    document = parsed(GraphDocument, data)
    nodes = [{"id": node.get("node_id")} | _only(_OF_NODES, node) for node in document.nodes]
    known, listed = {str(node["id"]) for node in nodes}, document.links or []
    links = [
        _only(_OF_LINKS, link)
        for link in listed
        if {str(link.get("source")), str(link.get("target"))} <= known
    ]
    notes = left_out_note("an end is not on the map", len(listed) - len(links), "link")
    network = graph_network(name, nodes, links, both_ways=True, is_map=True, notes=notes)
    return replace(network, links=link_records(links))  # A map with no links is not linked by reach.


def _only(keys: tuple[str, ...], item: Mapping[str, Any]) -> dict[str, Any]:
    return {key: item[key] for key in keys if item.get(key) is not None}
