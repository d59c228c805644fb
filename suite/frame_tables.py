"""A frame's slots and routes as the tables that are taken to the radios."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from suite.instances import Instance
from suite.instances.arrays import Floats, Indices
from suite.instances.flows import flow_matrix
from suite.instances.ragged import Ragged
from suite.outputs import ROUTE_COLUMNS
from suite.reports.table_files import csv_cell
lazy from suite.solvers.frames.tdma import Frame


def slots_csv(instance: Instance, frame: Frame) -> str:
    """A row for each link of each slot. Channels and rates are given where a link has a choice of them."""
    radio, columns, slots = instance.radio, ["slot", "source", "target"], Ragged.of(frame.slots)
    links, ids = np.unique(slots.members), np.array([csv_cell(node) for node in instance.nodes], object)
    cells = ids[instance.links[links, 0]] + "," + ids[instance.links[links, 1]]
    if len(radio.channel_labels) > 1:
        columns.append("channel")
        labels = np.array([f",{csv_cell(label)}" for label in radio.channel_labels], object)
        cells += labels[instance.channels[links]]
    if radio.interference == "sinr" and len(radio.rate_steps()[0]) > 1:
        columns.append("mbps")
        cells += _formatted(instance.capacities[links], ",%.9g")
    lines, blank = [",".join(columns)], "," * (len(columns) - 2)
    for slot, own in enumerate(slots.rows()):
        lines += [f"{slot},{link}" for link in cells[np.searchsorted(links, own)].tolist() or [blank]]
    return "\r\n".join([*lines, ""])


def routes_csv(instance: Instance, frame: Frame) -> str:
    """A row for each hop of each demand, from its source onwards.

    There can be millions of rows, so each distinct cell is formatted once, and no loop goes over the rows.
    """
    flows, size = flow_matrix(frame.solution.flows).tocoo(), len(instance.nodes)
    # A stop is a demand at a node. In the matrix of the flows between stops, parallel links add up.
    keys = flows.row.astype(np.int64) * size + instance.links[flows.col].T
    stops, ends = np.unique(keys.ravel(), return_inverse=True)
    hops = csr_array((flows.data, tuple(ends.reshape(2, -1))), shape=(len(stops), len(stops)))
    demands, nodes = np.divmod(stops, size)
    sources, targets = (
        _stops_at(instance.terminals.taken(end), stops, size) for end in instance.demand_ends.T
    )
    sources = sources[np.diff(hops.indptr)[sources] > 0]
    targets = targets[np.bincount(hops.indices, minlength=len(stops))[targets] > 0]

    order = _by_hops_from(sources, hops)
    order = order[np.argsort(demands[order], kind="stable")]
    rows = hops[order].tocoo()
    senders, ids = order[rows.row], [str(node) for node in instance.nodes]
    named = [
        [" ".join(ids[node] for node in row.tolist()) for row in by_demand.rows()]
        for by_demand in (
            Ragged.grouped(demands[end], nodes[end], flows.shape[0]) for end in (sources, targets)
        )
    ]
    beginnings = [f"{k},{csv_cell(a)},{csv_cell(b)}," for k, (a, b) in enumerate(zip(*named, strict=True), 1)]
    node_cells = np.array([f"{csv_cell(node)}," for node in instance.nodes], object)
    cells = [
        np.array(beginnings, object)[demands[senders]],
        node_cells[nodes[senders]],
        node_cells[nodes[rows.col]],
        _formatted(rows.data, "%.9g,"),
        _formatted(rows.data / hops.sum(axis=1)[senders], "%.6g\r\n"),
    ]
    return ",".join(ROUTE_COLUMNS) + "\r\n" + "".join(np.column_stack(cells).ravel().tolist())


def _stops_at(nodes_by_demand: Ragged, stops: Indices, size: int) -> Indices:
    """The places in `stops` of those of each demand's nodes that its flow touches."""
    keys = nodes_by_demand.owners().astype(np.int64) * size + nodes_by_demand.members
    return np.searchsorted(stops, keys[np.isin(keys, stops)])


def _by_hops_from(sources: Indices, hops: csr_array) -> Indices:
    """The stops in the order of one breadth-first search, from a further stop that leads to all sources."""
    count = hops.shape[0]
    onward, starts = np.append(hops.indices, sources), np.append(hops.indptr, hops.nnz + len(sources))
    graph = csr_array(
        (np.ones(len(onward)), onward.astype(np.int32), starts.astype(np.int32)), shape=(count + 1, count + 1)
    )
    return breadth_first_order(graph, count, return_predecessors=False)[1:]


def _formatted(values: Floats, pattern: str) -> np.ndarray:
    places, distinct = pd.factorize(values)
    return np.array([pattern % value for value in distinct.tolist()], object)[places]
