"""The best frame of a `general_model.Network`, by a MILP over all of its sets."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp


def best_frame(network, slots):
    """The throughput, with a flow for each demand and pair of nodes, and a whole number of slots per set."""
    cables = {edge[:2]: edge.capacity for edge in network.edges if edge.wired}
    pairs, columns = sorted({link[:2] for link in network.stated} | set(cables)), set()
    for links, rates in network.sets():
        column = [0.0] * len(pairs)
        for link, rate in zip(links, rates, strict=True):
            column[pairs.index(link[:2])] += rate / slots
        columns.add(tuple(column))
    supply = np.array(sorted(columns))
    supply = supply[[(supply >= column).all(axis=1).sum() == 1 for column in supply]].T

    outflow = np.array([[(a == node) - (b == node) for a, b in pairs] for node in range(len(network.points))])
    count, sets, balances = len(network.demands), supply.shape[1], []
    for k, (sources, targets, weight) in enumerate(network.demands):
        between = np.delete(outflow, [*sources, *targets], axis=0)
        for row, sent in [(outflow[list(sources)].sum(axis=0), weight), *((row, 0) for row in between)]:
            balances.append(np.r_[-sent, np.kron(np.eye(count)[k], row), np.zeros(sets)])
    loads = np.c_[np.zeros(len(pairs)), np.tile(np.eye(len(pairs)), count), -supply]
    is_set = np.r_[np.zeros(1 + count * len(pairs)), np.ones(sets)]
    rows = [
        LinearConstraint(np.array(balances), 0, 0),
        LinearConstraint(loads, ub=[cables.get(pair, 0) for pair in pairs]),
        LinearConstraint(is_set, ub=slots),
    ]
    objective = -np.eye(1, len(is_set))[0]
    found = milp(objective, constraints=rows, integrality=is_set, options={"mip_rel_gap": 1e-7})
    # The tolerance lets a light demand through on next to no slot, so the flows are found again.
    whole = np.rint(found.x) * is_set
    return -milp(objective, constraints=rows, bounds=Bounds(whole, np.where(is_set, whole, np.inf))).fun
