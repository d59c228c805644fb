"""The flows' part of the exact search's integer program."""

import numpy as np
from scipy.sparse import coo_array

from suite.instances.arrays import Bools, Floats
from suite.solvers.frames.pairs import Pairs


class FlowColumns:
    """A column for the objective, and one for each commodity on each allowed pair.

    Flows are in units of what the mean demand gets at an objective of 1.
    """

    def __init__(self, pairs: Pairs, allowed: Bools) -> None:
        network, commodities = pairs.network, pairs.network.commodities
        self._shape, self.mean_weight = (
            (len(commodities.roots), len(pairs)),
            float(network.demand_weights.mean()),
        )
        # The nodes of an end share a row, so that any of them will do. The root's row follows from the rest.
        rows = np.arange(len(commodities.roots) * len(network.nodes)).reshape(len(commodities.roots), -1)
        leaves, roots = (network.terminals.taken(ends) for ends in (commodities.leaves, commodities.roots))
        leaf_rows = rows[commodities.of_demand, leaves.members[leaves.starts[:-1]]]
        rows[commodities.of_demand[leaves.owners()], leaves.members] = leaf_rows[leaves.owners()]
        rows[roots.owners(), roots.members] = -1

        commodity, pair = np.nonzero(np.broadcast_to(allowed, self._shape))
        inward = commodities.inward[commodity].astype(np.intp)
        near = rows[commodity, network.links[pair, 1 - inward]]
        far = rows[commodity, network.links[pair, inward]]
        useful = (near >= 0) & (near != far)
        self.commodity, self.pair, near, far = commodity[useful], pair[useful], near[useful], far[useful]

        columns = 1 + np.arange(len(near))
        used, row = np.unique(np.concatenate([leaf_rows, near, far[far >= 0]]), return_inverse=True)
        column = np.concatenate([0 * leaf_rows, columns, columns[far >= 0]])
        sent = network.demand_weights / self.mean_weight
        values = np.concatenate([-sent, np.ones(len(near)), -np.ones(np.count_nonzero(far >= 0))])
        self.balances = coo_array((values, (row, column)), shape=(len(used), len(self)))
        """Rows that are 0 if flow is conserved."""
        self.leaf_rows, self.near_rows = np.split(row[: len(sent) + len(near)], [len(sent)])
        """The row of `balances` for each demand's leaf, and for each flow the row at its end nearer to it."""
        self.loads = coo_array((np.ones(len(near)), (self.pair, columns)), shape=(len(pairs), len(self)))
        """A row for the flow on each pair."""

    def __len__(self) -> int:
        return 1 + len(self.pair)

    def flows(self, values: Floats) -> Floats:
        """The columns' values, as flows that give each demand its weight."""
        flows = np.zeros(self._shape)
        flows[self.commodity, self.pair] = np.maximum(values[1 : len(self)], 0) * self.mean_weight / values[0]
        return flows
