"""Networks that come as graphs: node-link JSON, GraphML and networkx graphs."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from suite.instances.errors import InputError
from suite.instances.files.documents import GraphDocument, parsed
from suite.instances.readers.columns import Column
from suite.instances.readers.links import ENDS, radio_links
from suite.instances.readers.network import Network, unread_note
from suite.instances.readers.records import Records, node_id
from suite.instances.rules.radio import Radio

if TYPE_CHECKING:
    import networkx as nx

_POINTS = ("pos", "position", "location", "coords", "coordinates")


def node_link_network(data: Any, default_name: str) -> Network:
    """The network that decoded node-link JSON describes."""
    document = parsed(GraphDocument, data)
    header = document.graph
    if document.edges and document.links:
        raise InputError("The file has both `edges` and `links`; keep one of them.")
    if not document.nodes:
        raise InputError("The network has no nodes.")
    for place, node in enumerate(document.nodes):
        if node.get("id") is None:
            raise InputError(f"At nodes[{place}]: the node has no id.")
    items = [_flat(node) for node in document.nodes]
    attributes = Records.of(items, lambda row: f"Node {items[row]['id']!r}")
    edges = [_flat(edge) for edge in document.edges or document.links or []]
    listed = Records.of(edges, lambda row: "The link {} -> {}".format(*map(edges[row].get, ENDS)))
    extras = [key for key in header.model_extra or {} if key not in ("node_default", "edge_default")]
    for key in extras:
        if get_close_matches(key.lower(), ["radio"], cutoff=0.9) or key in Radio.__dataclass_fields__:
            raise InputError(f"The graph has {key!r}. Did you mean 'radio', an object of settings?")
    notes = unread_note(extras, "graph")
    return Network(
        name=header.name or default_name,
        nodes=attributes.ids(Column(attributes.names.index("id"))),
        attributes=attributes,
        links=radio_links(listed, notes) if edges else None,
        # networkx takes a file that does not say to be undirected; an instance file is directed.
        both_ways=header.format is None if document.directed is None else not document.directed,
        demands=[(demand.source, demand.target) for demand in header.demands],
        radio=header.radio,
        is_instance=header.format is not None,
        notes=notes,
    )


def networkx_network(graph: "nx.Graph", default_name: str = "network") -> Network:
    """The network of a graph. `graph.graph` may hold what an instance file's header does."""
    header = dict(graph.graph)
    if isinstance(header.get("demands"), list | tuple):
        header["demands"] = [
            dict(zip(ENDS, map(node_id, demand), strict=False))
            if isinstance(demand, list | tuple)
            else demand
            for demand in header["demands"]
        ]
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


def graphml_network(path: Path) -> Network:
    """The network in a GraphML file."""
    import networkx as nx

    try:
        graph = nx.read_graphml(path)
    except (nx.NetworkXError, SyntaxError, ValueError, LookupError) as error:
        raise InputError(f"This is not valid GraphML: {error}.") from None
    return networkx_network(graph, path.stem)


def _flat(item: Mapping[str, Any]) -> dict[str, Any]:
    """Attributes with a nested `location` or `properties`, or a point such as `pos`, spread out."""
    flat: dict[str, Any] = {}
    for key, value in item.items():
        if key in (*_POINTS, "properties") and isinstance(value, Mapping):
            flat |= {f"{key}.{inner}": cell for inner, cell in _flat(value).items()}
        elif key in _POINTS and isinstance(value, list | tuple | np.ndarray) and len(value) in (2, 3):
            flat |= {f"{key}.{axis}": cell for axis, cell in zip("xyz", value, strict=False)}
        else:
            flat[key] = value
    return flat
