"""Turns a user's network into an instance file."""

from pathlib import Path

lazy import networkx as nx

from suite.instances import Imported, NetworkOptions, load_network, write_instance
from suite.outputs import CONVERTED_INSTANCE, input_files, require_writable


def convert(
    source: str | Path | nx.Graph, out: str | Path, options: NetworkOptions | None = None
) -> Imported:
    """Writes the instance file of a position table, graph file, mesh map or networkx graph.

    Returns the instance, with notes on what was assumed, merged or left out. No reference is written, since
    the options may have changed the problem. Only an earlier conversion is replaced.
    """
    require_writable([Path(out)], input_files(source, options))
    CONVERTED_INSTANCE.require_replaceable(Path(out))
    imported = load_network(source, options)
    _ = imported.instance.conflicts  # a network with too many is refused now, and not when it is run
    write_instance(out, imported.instance)
    return imported
