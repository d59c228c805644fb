"""Freifunk's meshviewer.json. Only ids, locations and wifi links are read: never owners or host names."""

from dataclasses import replace
from typing import Any

from suite.instances.errors import counted
from suite.instances.files.documents import GraphDocument, parsed
from suite.instances.readers.graphs import node_link_network
from suite.instances.readers.links import ENDS
from suite.instances.readers.network import Network


def is_meshviewer(data: Any) -> bool:
    """Whether decoded JSON has meshviewer's shape rather than node-link's."""
    nodes = data.get("nodes") if isinstance(data, dict) else None
    first = nodes[0] if isinstance(nodes, list) and nodes else None
    return isinstance(first, dict) and "node_id" in first and "id" not in first


def meshviewer_network(data: Any, name: str) -> Network:
    """The wifi links of a mesh map, both ways. Link quality is no rate, so capacities are the formula's."""
    document = parsed(GraphDocument, data)
    nodes = [{"id": node.get("node_id"), "location": node.get("location") or {}} for node in document.nodes]
    known = {str(node["id"]) for node in nodes}
    listed = document.links or []
    wifi = [{end: link.get(end) for end in ENDS} for link in listed if link.get("type") == "wifi"]
    links = [link for link in wifi if set(map(str, link.values())) <= known]
    notes = ["Capacities are from the radio model, not from the map's link qualities."]
    if others := len(listed) - len(wifi):
        notes.append(f"Left out as VPN, cable or other than radio: {counted(others, 'link')}.")
    if strays := len(wifi) - len(links):
        notes.append(f"Left out, as an end is not on the map: {counted(strays, 'link')}.")
    network = node_link_network({"directed": False, "nodes": nodes, "edges": links}, name)
    return replace(network, links=network.links or [], notes=notes)
