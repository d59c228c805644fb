"""The one way in: picks the reader for a file or graph, and makes the instance."""

from os import PathLike
from pathlib import Path
from typing import Any

lazy import networkx as nx

from suite.instances.limits import require_small_file
from suite.instances.readers.assembly import assemble
from suite.instances.readers.formats import other_format
from suite.instances.readers.geojson import geojson_network
from suite.instances.readers.graphml import graphml_network
from suite.instances.readers.graphs import networkx_network, node_link_network
from suite.instances.readers.meshviewer import is_meshviewer, meshviewer_network
from suite.instances.readers.netjson import netjson_network
from suite.instances.readers.network import Imported, Network
from suite.instances.readers.node_tables import list_network, table_network
from suite.instances.readers.options import NetworkOptions
from suite.instances.readers.records import requiring_columns
from suite.instances.readers.settings import require_sound_settings
from suite.instances.storage import load_json, reading


def load_network(source: str | Path | nx.Graph, options: NetworkOptions | None = None) -> Imported:
    """The instance of a file or networkx graph, with notes on what was used, assumed, merged or left out.

    JSON is an instance, node-link, meshviewer, GeoJSON or NetJSON file, or a list of objects. A `.graphml`
    or `.xml` file is GraphML, and any other is a table of nodes or of links.
    """
    options = options or NetworkOptions()
    require_sound_settings(options)
    with requiring_columns(options.ignore_columns):
        if not isinstance(source, str | PathLike):
            return assemble(networkx_network(source), options)
        with reading(Path(source)):
            return assemble(_read(Path(source), options), options)


def _read(path: Path, options: NetworkOptions) -> Network:
    require_small_file(path)
    match path.suffix.lower():
        case ".json" | ".geojson" | ".netjson":
            return _json_network(load_json(path), path.stem, options)
        case ".graphml" | ".xml":
            return graphml_network(path)
    return table_network(path, options)


def _json_network(data: Any, name: str, options: NetworkOptions) -> Network:
    match data:
        case list():
            return list_network(data, name, options)
        case {"type": "FeatureCollection" | "Feature"}:
            return geojson_network(data, name)
        case {"type": "NetworkGraph" | "NetworkCollection"}:
            return netjson_network(data, name)
        case {"type": "Topology"}:
            raise other_format("TopoJSON")
        case {"type": "NetworkRoutes" | "DeviceConfiguration" | "DeviceMonitoring"}:
            raise other_format(f"NetJSON {data['type']}")
        case {"elements": _} if "nodes" not in data:
            raise other_format("Cytoscape or Overpass JSON")
        case {"nodes": [{"nodeinfo": _}, *_]} | {"batadv": _}:
            raise other_format("one half of an older mesh map")
    return (meshviewer_network if is_meshviewer(data) else node_link_network)(data, name)
