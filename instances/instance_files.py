"""Instances to and from networkx and its node-link JSON."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from suite.instances.build import ListedLink, build_instance
from suite.instances.documents import InstanceDocument, parsed
from suite.instances.errors import InputError
from suite.instances.instance import Instance
from suite.instances.radio import Radio
from suite.instances.solution import TOLERANCE, Reference
from suite.instances.storage import load_json, reading, write_atomically

if TYPE_CHECKING:
    import networkx as nx


def read_instance(path: str | Path) -> Instance:
    """The instance in a file. Its reference is no part of it: see `read_reference`."""
    with reading(path):
        return instance_from_document(load_json(path), Path(path).stem)


def read_reference(path: str | Path) -> Reference | None:
    """The reference that an instance file carries, if any."""
    with reading(path):
        found = parsed(InstanceDocument, load_json(path)).graph.reference
        if found and found.objective > found.upper_bound * (1 + TOLERANCE):
            raise InputError("The reference's objective is above its upper bound.")
    return None if found is None else Reference(found.objective, found.upper_bound)


def write_instance(path: str | Path, instance: Instance, reference: Reference | None = None) -> None:
    """Writes an instance file."""
    write_atomically(path, json.dumps(instance_document(instance, reference)) + "\n")


def instance_from_document(data: Any, default_name: str = "network") -> Instance:
    """The instance that decoded node-link JSON describes."""
    document = parsed(InstanceDocument, data)
    flat = [node.id for node in document.nodes if node.z is None]
    if flat and len(flat) < len(document.nodes):
        raise InputError(f"Node {flat[0]!r} has no z, though other nodes do; give all nodes one, or none.")
    links: list[ListedLink] = [(edge.source, edge.target, edge.capacity) for edge in document.edges or []]
    if not document.directed:
        links += [(target, source, rate) for source, target, rate in links]
    return build_instance(
        name=document.graph.name or default_name,
        nodes=[node.id for node in document.nodes],
        positions=[[node.x, node.y, *([] if node.z is None else [node.z])] for node in document.nodes],
        demands=[(demand.source, demand.target) for demand in document.graph.demands],
        radio=Radio.of(**document.graph.radio),
        links=links or None,
    )


def instance_document(instance: Instance, reference: Reference | None = None) -> dict[str, Any]:
    """An instance as node-link JSON. Links are written only if they were listed in the first place."""
    ids = instance.nodes
    header = {
        "format": 1,
        "name": instance.name,
        "radio": asdict(instance.radio),
        "demands": [{"source": ids[source], "target": ids[target]} for source, target in instance.demands],
    }
    rates = [] if instance.listed_rates is None else instance.listed_rates.tolist()
    return {
        "directed": True,
        "multigraph": False,
        "graph": header | ({"reference": asdict(reference)} if reference else {}),
        "nodes": [
            {"id": node} | dict(zip("xyz", point, strict=False))
            for node, point in zip(ids, instance.positions.tolist(), strict=True)
        ],
        "edges": [
            {"source": ids[source], "target": ids[target]} | ({} if math.isnan(rate) else {"capacity": rate})
            for (source, target), rate in zip(instance.links, rates, strict=False)
        ],
    }


def to_networkx(instance: Instance) -> "nx.DiGraph":
    """A directed graph with positions on its nodes, `capacity` on every edge, and the demands."""
    import networkx as nx

    graph = nx.node_link_graph(instance_document(instance), edges="edges")
    for link, capacity in enumerate(instance.capacities.tolist()):
        graph.add_edge(*instance.ends(link), capacity=capacity)
    return graph


def from_networkx(graph: "nx.Graph") -> Instance:
    """The instance that a graph describes, with attributes as in an instance file."""
    import networkx as nx

    return instance_from_document(nx.node_link_data(graph, edges="edges"))
