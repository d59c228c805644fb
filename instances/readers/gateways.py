"""The gateways that a file marks, and the load that each node offers."""

import math

import numpy as np

from suite.instances.description import NodeId
from suite.instances.errors import InputError, counted
from suite.instances.readers.cells import is_blank, truth
from suite.instances.readers.demand_tables import LOADS_NOTE
from suite.instances.readers.network import Network, left_out_note, listing
from suite.instances.readers.roster import Roster

_GATEWAY_ROLES = ("gateway", "gw", "sink", "uplink")


def marked_gateways(network: Network, roster: Roster, notes: list[str]) -> tuple[NodeId, ...]:
    """The nodes that a column such as `is_gateway` or `role` marks, without those that are left out."""
    records, marks = network.attributes, []
    if (column := records.find("gateway")) and all(
        is_blank(cell) or truth(cell) is not None for cell in records.peek(column)
    ):
        marks = [bool(flag) for flag in records.flags(column)]
    elif column := records.named("role") or records.named("type"):
        marks = [str(cell).strip().lower() in _GATEWAY_ROLES for cell in records.peek(column)]
    if column is None or not any(marks):
        return ()
    records.values(column)
    marked = [node for node, mark in zip(network.nodes, marks, strict=True) if mark]
    gateways = tuple(node for node in marked if node not in roster.absent)
    if not gateways:
        raise InputError(
            f"No marked gateway is left: {marked[0]!r} {roster.absent[marked[0]]}. Name another with "
            "--to-gateway ID."
        )
    count = counted(len(gateways), "gateway")
    notes.append(f"{records.name(column)} marks {count}: {listing(gateways)}.")
    notes += left_out_note("offline or with no position", len(marked) - len(gateways), "marked gateway")
    return gateways


def node_loads(network: Network, clients: list[NodeId], notes: list[str]) -> list[float]:
    """What each client exchanges with the gateways: its `load` in Mbit/s, or 1 if the nodes have none."""
    records = network.attributes
    column = None if network.is_instance else records.find("load")
    if column is None or np.isnan(amounts := records.amounts(column)).all():
        return [1.0] * len(clients)
    name, rows = records.name(column), {node: row for row, node in enumerate(network.nodes)}
    loads = [float(amounts[rows[node]]) for node in clients]
    for node, load in zip(clients, loads, strict=True):
        if math.isnan(load):
            raise InputError(
                f"{records.where(rows[node])} has no {name}, though others do; write 0 for none."
            )
    notes.append(f"{LOADS_NOTE} the nodes' {name}, in {records.unit(column)}.")
    notes += left_out_note(f"{name} is 0", loads.count(0), "demand")
    return loads
