"""NetJSON NetworkGraph, which routing daemons such as OLSR and BATMAN export."""

from dataclasses import replace
from typing import Any

from suite.instances.errors import InputError
from suite.instances.files.documents import GraphDocument, parsed
from suite.instances.readers.graphs import graph_network, link_records
from suite.instances.readers.network import Network, left_out_note


def netjson_network(data: dict[str, Any], name: str) -> Network:
    """The network of a NetworkGraph, or of a NetworkCollection that holds one.

    A link's `cost` is read only if the metric is ETX, since other metrics have no fixed meaning.
    """
    if data["type"] == "NetworkCollection":
        members = data["collection"] if isinstance(data.get("collection"), list) else []
        graphs = [one for one in members if isinstance(one, dict) and one.get("type") == "NetworkGraph"]
        if len(graphs) != 1:
            raise InputError(
                f"This NetJSON collection holds {len(graphs)} NetworkGraphs; export exactly one."
            )
        data = graphs[0]
    document = parsed(GraphDocument, {key: data[key] for key in ("nodes", "links") if key in data})
    known, listed = {str(node.get("id")) for node in document.nodes}, document.links or []
    links = [link for link in listed if {str(link.get("source")), str(link.get("target"))} <= known]
    notes = left_out_note("an end is not among the nodes", len(listed) - len(links), "link")
    if str(data.get("metric")).lower() == "etx":
        links = [{"etx" if key == "cost" else key: value for key, value in link.items()} for link in links]
        notes.append("The metric is ETX, so a link's cost is called etx here.")
    network = graph_network(name, document.nodes, links, is_map=True, notes=notes)
    return replace(network, links=link_records(links))  # A topology with no links is not linked by reach.
