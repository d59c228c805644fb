"""Instances to and from networkx graphs."""

import numpy as np
lazy import networkx as nx

from suite.instances.files.instance_files import instance_document
from suite.instances.instance import Instance
from suite.instances.readers.graphs import COMPUTED, WITHIN_REACH
from suite.instances.readers.load import load_network
from suite.instances.readers.options import NetworkOptions
from suite.instances.rules.geometry import lengths


def to_networkx(instance: Instance) -> nx.DiGraph:
    """A directed graph with positions on its nodes, `capacity` on every edge, and the demands.

    It is a MultiDiGraph if a pair of nodes has several edges. A capacity from the radio model is repeated as
    `computed_capacity`, and is worked out anew from the graph unless it has been changed. Edges that the
    reach gave are found anew too, unless one has been added, removed or changed.
    """
    document = instance_document(instance)
    edges, ids = document["edges"], instance.nodes
    ends = instance.edges.ends
    if instance.edges.wired.all():
        pairs = np.unique(instance.links[~instance.wired], axis=0)
        edges += [{"source": ids[a], "target": ids[b], WITHIN_REACH: len(pairs)} for a, b in pairs.tolist()]
        ends = np.concatenate([ends, pairs])
    modelled = instance.radio.capacity(lengths(instance.positions, ends))
    for edge, capacity in zip(edges, modelled.tolist(), strict=True):
        if "capacity" not in edge:
            edge["capacity"] = edge[COMPUTED] = capacity
    document["multigraph"] = len(np.unique(ends, axis=0)) < len(ends)
    return nx.node_link_graph(document, edges="edges")


def from_networkx(graph: nx.Graph, options: NetworkOptions | None = None) -> Instance:
    """The instance that a graph describes.

    An InputWarning names what was not used, merged or left out; `load_network` gives every note instead.
    """
    imported = load_network(graph, options)
    imported.warn(imported.instance.name)
    return imported.instance
