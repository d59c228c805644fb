"""Splits the flow of a commodity into a flow for each of its demands, path by path."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from suite.instances.arrays import Bools, Floats, Ints, Offsets
from suite.instances.instance import Instance

_ROUNDING = 1e-13


def split_by_demand(
    instance: Instance, by_commodity: csr_array, objective: float
) -> tuple[csr_array, Floats]:
    """Flows with a row per demand, and by how much each falls short of its weight times the objective.

    Cycles and leaks are dropped, so every row conserves flow exactly.
    """
    commodities, missing = instance.commodities, instance.demand_weights * objective
    # The lightest go first, so that what rounding has lost falls on those that can bear it.
    order = np.lexsort((missing, commodities.of_demand))
    starts, links, rates = _split(
        by_commodity.indptr.astype(np.int64),
        by_commodity.indices.astype(np.int32),
        by_commodity.data,
        instance.links,
        *instance.terminals,
        commodities.roots,
        commodities.inward,
        commodities.leaves,
        commodities.of_demand,
        order,
        missing,
        len(instance.nodes),
    )
    flows = csr_array((rates, links, starts), shape=(len(order), len(instance.links)))
    return flows[np.argsort(order)], missing


@njit(cache=True)
def _split(
    entry_starts: Offsets,
    entry_links: Ints,
    entry_rates: Floats,
    links: Ints,
    terminal_starts: Offsets,
    terminals: Ints,
    roots: Ints,
    inward: Bools,
    leaves: Ints,
    of_demand: Ints,
    order: Offsets,
    missing: Floats,
    nodes: int,
) -> tuple[Offsets, Ints, Floats]:
    """Walks from each leaf to the root along entries that have flow left. `missing` falls in place."""
    left, starts, used, rates = entry_rates.copy(), [0], [np.int32(0)][:0], [0.0][:0]
    first_entry, next_entry = np.empty(nodes, np.int64), np.empty(len(left), np.int64)
    onward, at_root = np.empty(len(left), np.int32), np.empty(nodes, np.bool_)
    depth_of, walk = np.full(nodes, -1, np.int64), np.empty(nodes + 1, np.int64)
    place_of, commodity = np.full(len(left), -1, np.int64), -1
    for demand in order:
        if of_demand[demand] != commodity:
            commodity = of_demand[demand]
            first_entry[:], at_root[:], root, side = -1, False, roots[commodity], int(inward[commodity])
            at_root[terminals[terminal_starts[root] : terminal_starts[root + 1]]] = True
            for entry in range(entry_starts[commodity], entry_starts[commodity + 1]):
                node, onward[entry] = links[entry_links[entry], 1 - side], links[entry_links[entry], side]
                next_entry[entry], first_entry[node] = first_entry[node], entry
        enough = _ROUNDING * missing[demand]
        for leaf in terminals[terminal_starts[leaves[demand]] : terminal_starts[leaves[demand] + 1]]:
            while missing[demand] > enough:
                hops = _walk(leaf, first_entry, next_entry, onward, left, at_root, depth_of, walk)
                if not hops:
                    break
                rate = min(missing[demand], left[walk[:hops]].min())
                missing[demand] -= rate
                for entry in walk[:hops]:
                    left[entry] -= rate
                    if place_of[entry] < starts[-1]:
                        place_of[entry] = len(used)
                        used.append(entry_links[entry])
                        rates.append(0.0)
                    rates[place_of[entry]] += rate
        starts.append(len(used))
    return np.array(starts), np.array(used), np.array(rates)


@njit(cache=True)
def _walk(
    leaf: int,
    first_entry: Offsets,
    next_entry: Offsets,
    onward: Ints,
    left: Floats,
    at_root: Bools,
    depth_of: Offsets,
    walk: Offsets,
) -> int:
    """Writes a path to the root into `walk`, and gives its length, or 0. Cycles and dead ends are emptied."""
    at, hops = np.int64(leaf), 0
    depth_of[leaf] = 0
    while not at_root[at]:
        while first_entry[at] >= 0 and left[first_entry[at]] <= 0:
            first_entry[at] = next_entry[first_entry[at]]
        entry = first_entry[at]
        if entry < 0 and hops == 0:
            break
        if entry < 0:
            back_to, left[walk[hops - 1]] = hops - 1, 0.0
        else:
            walk[hops], back_to = entry, depth_of[onward[entry]]
            if back_to < 0:
                at, hops = np.int64(onward[entry]), hops + 1
                depth_of[at] = hops
                continue
            circling = left[walk[back_to : hops + 1]].min()
            for step in walk[back_to : hops + 1]:
                left[step] -= circling
        for step in walk[back_to:hops]:
            depth_of[onward[step]] = -1
        hops = back_to
        at = np.int64(onward[walk[hops - 1]] if hops else leaf)
    depth_of[leaf] = -1
    for entry in walk[:hops]:
        depth_of[onward[entry]] = -1
    return hops
