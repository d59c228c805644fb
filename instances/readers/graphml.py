"""GraphML, whose reader in networkx silently loses some defaults, repeated ids and nested graphs."""

from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from suite.instances.errors import InputError
from suite.instances.readers.columns import matches
from suite.instances.readers.formats import is_other_format, other_format
from suite.instances.readers.graphs import graph_network
from suite.instances.readers.network import Network, left_out_note, unread_note


def graphml_network(path: Path) -> Network:
    """The network in a GraphML file, with the nodes and edges of any graphs nested in its nodes."""
    root = _root(path)
    graphs = root.findall("{*}graph")
    if len(graphs) != 1:
        raise InputError(f"The file holds {len(graphs)} graphs; export exactly one.")
    if root.find(".//{*}hyperedge") is not None:
        raise InputError("The graph has a hyperedge; a link joins two nodes, so list each pair as an edge.")
    keys = _Keys(root)
    edges = []
    for graph in root.findall(".//{*}graph"):
        by_default = "true" if graph.get("edgedefault") == "directed" else "false"
        for edge in graph.findall("{*}edge"):
            values = keys.values(edge, "edge") | {end: edge.get(end) for end in ("source", "target")}
            edges.append((values, edge.get("directed", by_default) in ("true", "1")))
    linked = {values[end] for values, _ in edges for end in ("source", "target")}
    declared = root.findall(".//{*}node")
    plain = [node for node in declared if node.find("{*}graph") is None or node.get("id") in linked]
    nodes = [keys.values(node, "node") | {"id": node.get("id")} for node in plain]

    links = [values for values, _ in edges]
    both_ways = not any(directed for _, directed in edges)
    if not both_ways:
        links += [v | {"source": v["target"], "target": v["source"]} for v, directed in edges if not directed]
    header = keys.values(graphs[0], "graph")
    name = header.pop("name", None) or path.stem
    notes = unread_note([key for key in header if key not in keys.for_all], "graph")
    notes += left_out_note("only holding other nodes", len(declared) - len(plain), "group")
    return graph_network(name, nodes, links, both_ways=both_ways, is_drawing=keys.has_drawn, notes=notes)


def _root(path: Path) -> Element:
    try:
        root = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"This is not valid GraphML: {error}.") from None
    tag = root.tag.rpartition("}")[2]
    if is_other_format(tag):
        raise other_format(tag)
    if tag != "graphml":
        raise InputError(f"This is not valid GraphML: its root is <{tag}>.")
    return root


class _Keys:
    """The declared attributes. Values stay text, and are read as a table's cells are."""

    def __init__(self, root: Element) -> None:
        self.has_drawn = False
        """Whether any node took its x and y from a yEd drawing."""
        self.for_all: set[str] = set()
        self._names: dict[str | None, str] = {}
        self._defaults: dict[str, dict[str, str]] = {"graph": {}, "node": {}, "edge": {}}
        for key in root.findall("{*}key"):
            name = self._names[key.get("id")] = key.get("attr.name") or key.get("id", "")
            domain = key.get("for", "all")
            if domain == "all":
                self.for_all.add(name)
            if default := key.findtext("{*}default", "").strip():
                for kind, defaults in self._defaults.items():
                    if domain in (kind, "all"):
                        defaults[name] = default

    def values(self, element: Element, kind: str) -> dict[str, Any]:
        """An element's attributes, with the defaults of its kind."""
        values: dict[str, Any] = dict(self._defaults[kind])
        drawn: dict[str, Any] = {}
        for data in element.findall("{*}data"):
            if data.get("key") not in self._names:
                raise InputError(f"This is not valid GraphML: the key {data.get('key')!r} is not declared.")
            if not len(data):
                values[self._names[data.get("key")]] = (data.text or "").strip()
            elif kind == "node" and (geometry := data.find(".//{*}Geometry")) is not None:
                drawn = {"x": geometry.get("x"), "y": geometry.get("y")}
        if drawn and not any(matches(list(values), role) for role in ("x", "latitude")):
            self.has_drawn = True
            values |= drawn
        return values
