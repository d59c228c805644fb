"""Instance files, which are node-link JSON."""

import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

from suite.instances.description import Demand, Edge
from suite.instances.errors import InputError
from suite.instances.files.documents import GraphDocument, parsed
from suite.instances.instance import Instance
from suite.instances.limits import require_small_file
from suite.instances.readers.assembly import assemble
from suite.instances.readers.graphs import node_link_network
from suite.instances.readers.network import Imported
from suite.instances.readers.options import NetworkOptions
from suite.instances.solution import TOLERANCE, Reference
from suite.instances.storage import load_json, reading, write_atomically


def read_instance(path: str | Path) -> Instance:
    """The instance in a file. Its reference is no part of it: see `read_reference`.

    An InputWarning names each key that is not used, and anything that was left out.
    """
    with reading(path):
        require_small_file(Path(path))
        imported = _imported(load_json(path), Path(path).stem)
    imported.warn(str(path))
    return imported.instance


def read_reference(path: str | Path) -> Reference | None:
    """The reference that an instance file carries, if any."""
    with reading(path):
        found = parsed(GraphDocument, load_json(path)).graph.reference
        if found and found.objective > found.upper_bound * (1 + TOLERANCE):
            raise InputError("The reference's objective is above its upper bound.")
    return None if found is None else Reference(found.objective, found.upper_bound)


def write_instance(path: str | Path, instance: Instance, reference: Reference | None = None) -> None:
    """Writes an instance file."""
    write_atomically(path, json.dumps(instance_document(instance, reference)) + "\n")


def instance_from_document(data: Any, default_name: str = "network") -> Instance:
    """The instance that decoded node-link JSON describes."""
    imported = _imported(data, default_name)
    imported.warn(imported.instance.name)
    return imported.instance


def _imported(data: Any, default_name: str) -> Imported:
    return assemble(node_link_network(data, default_name), NetworkOptions(), strict=True)


def instance_document(instance: Instance, reference: Reference | None = None) -> dict[str, Any]:
    """An instance as node-link JSON, in the lowest format that holds it. Only listed edges are written."""
    ids, edges = instance.nodes, instance.listed_edges()
    header: dict[str, Any] = {
        "format": 1 if instance.is_basic else 2,
        "name": instance.name,
        "radio": json.loads(json.dumps(instance.radio.settings())),
        "demands": [_without_defaults(demand) for demand in instance.listed_demands()],
    }
    if len(instance.listed_conflicts):
        rows = instance.listed_conflicts.tolist()
        header["conflicts"] = [[[ids[a], ids[b]], [ids[c], ids[d]]] for a, b, c, d in rows]
    if reference:
        header["reference"] = asdict(reference)
    nodes = []
    for node, point, radios in zip(ids, instance.positions.tolist(), instance.radios.tolist(), strict=True):
        entry = {"id": node} if math.isnan(point[0]) else {"id": node} | dict(zip("xyz", point, strict=False))
        nodes.append(entry if radios == instance.radio.radios else entry | {"radios": radios})
    return {
        "directed": True,
        "multigraph": len({edge[:2] for edge in edges}) < len(edges),
        "graph": header,
        "nodes": nodes,
        "edges": [_without_defaults(edge) for edge in edges],
    }


def _without_defaults(part: Demand | Edge) -> dict[str, Any]:
    defaults = part._field_defaults
    return {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in part._asdict().items()
        if key not in defaults or value != defaults[key]
    }
