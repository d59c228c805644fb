"""The one way in: picks the reader for a file or graph, and makes the instance."""

import re
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from suite.instances.errors import InputError
from suite.instances.limits import MOST_NODES, require_small_file
from suite.instances.readers.assembly import assemble
from suite.instances.readers.columns import find_id
from suite.instances.readers.graphs import graphml_network, networkx_network, node_link_network
from suite.instances.readers.meshviewer import is_meshviewer, meshviewer_network
from suite.instances.readers.network import Imported, Network
from suite.instances.readers.options import NetworkOptions
from suite.instances.readers.positions import GLOBE, PLANE
from suite.instances.readers.tables import read_table
from suite.instances.storage import load_json, reading

if TYPE_CHECKING:
    import networkx as nx

_TOTAL = re.compile(r"(grand )?totals?:?|sum|average|mean", re.IGNORECASE)


def load_network(source: "str | Path | nx.Graph", options: NetworkOptions | None = None) -> Imported:
    """The instance of a file or networkx graph, with notes on what was assumed, merged or left out.

    A `.json` file is an instance, node-link or meshviewer file, a `.graphml` or `.xml` file is GraphML, and
    any other is a table of positions.
    """
    options = options or NetworkOptions()
    if not isinstance(source, str | PathLike):
        return assemble(networkx_network(source), options)
    with reading(Path(source)):
        return assemble(_read(Path(source)), options)


def _read(path: Path) -> Network:
    require_small_file(path)
    match path.suffix.lower():
        case ".json":
            data = load_json(path)
            return (meshviewer_network if is_meshviewer(data) else node_link_network)(data, path.stem)
        case ".graphml" | ".xml":
            return graphml_network(path)
        case ".xlsx" | ".xls" | ".ods" | ".numbers":
            raise InputError("A workbook cannot be read; save its sheet as CSV UTF-8.")
    return _position_table(path)


def _position_table(path: Path) -> Network:
    records = read_table(path, [PLANE, GLOBE], MOST_NODES)
    column = find_id(records.names)
    if column is None:
        note = "No column holds ids, so the nodes are numbered from 1."
        return Network(path.stem, [str(row + 1) for row in range(records.size)], records, notes=[note])
    nodes = records.ids(column)
    if _TOTAL.fullmatch(str(nodes[-1])):
        raise InputError(
            f"{records.where(len(nodes) - 1)} looks like a row of totals ({nodes[-1]!r}); remove it."
        )
    return Network(
        path.stem, nodes, records, notes=[f"Ids are from {records.names[column.place] or 'column 1'}."]
    )
