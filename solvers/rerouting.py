"""The best routing over a schedule that is already fixed."""

import numpy as np

from suite.instances.arrays import Bools, Floats
from suite.instances.instance import Instance
from suite.solvers.lp import GrowingLP


def reroute(instance: Instance, airtime: Floats, allowed: Bools | None = None) -> tuple[float, Floats]:
    """The greatest throughput when each link has this share of the time, and the flows that give it.

    `allowed`, with a row per demand, confines each demand to some links.
    """
    supply = airtime * instance.capacities
    flows = np.zeros((len(instance.demands), len(supply)))
    usable = np.broadcast_to(supply > 0, flows.shape)
    demand, link = np.nonzero(usable if allowed is None else usable & allowed)
    if not len(link):
        return 0.0, flows
    unit = max(supply[link].min(), 1e-4 * np.median(supply[link]))  # the LP's tolerance is absolute

    # A row for each link in use, then one for each node that a demand can touch.
    links, link_row = np.unique(link, return_inverse=True)
    owners = np.append(demand, np.arange(len(flows)))[:, None]
    ends = np.concatenate([instance.links[link], instance.demands]) + owners * len(instance.nodes)
    balances, balance_row = np.unique(ends.ravel(), return_inverse=True)
    balance_row = len(links) + balance_row.reshape(-1, 2)

    lp = GrowingLP()
    lp.add_rows(-np.inf, supply[links] / unit, np.zeros(len(links), int), [], [])
    lp.add_rows(0, 0, np.zeros(len(balances), int), [], [])
    size = len(link)
    rows = np.column_stack([link_row, balance_row[:size]]).ravel()
    lp.add_columns(0, 3 * np.arange(size), rows, np.tile([1.0, 1, -1], size))
    lp.add_columns(-1, [0], balance_row[size:].ravel(), np.tile([-1.0, 1], len(flows)))
    lp.solve()

    values = np.maximum(lp.values(), 0) * unit
    if values[-1] <= 1e-9 * unit:
        return 0.0, flows
    flows[demand, link] = values[:-1]
    overload = max(float((flows.sum(axis=0)[links] / supply[links]).max()), 1.0)
    return float(values[-1]) / overload, flows / overload
