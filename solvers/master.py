"""The master LP."""

import math
from dataclasses import dataclass

import highspy
import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.instance import Instance


@dataclass(frozen=True, eq=False)
class Optimum:
    objective: float
    duals: Floats
    flows: Floats
    shares: Floats


class Master:
    def __init__(self, instance: Instance) -> None:
        self.instance, self.lp = instance, highspy.Highs()
        self.lp.setOptionValue("output_flag", False)
        self.lp.setOptionValue("threads", 1)
        self.lp.setOptionValue("simplex_strategy", 4)
        e, n, k = len(instance.links), len(instance.nodes), len(instance.demands)
        upper = np.zeros(e + 1 + n * k)
        upper[e] = 1
        lower = np.where(np.arange(len(upper)) <= e, -np.inf, 0)
        self.lp.addRows(len(upper), lower, upper, 0, [], [], [])
        base = e + 1 + n * np.arange(k)
        self.lp.addCol(
            -1, 0, np.inf, 2 * k, (base[:, None] + instance.demands).ravel(), np.tile([-1.0, 1], k)
        )
        rows = np.concatenate([np.c_[np.arange(e), b + instance.links] for b in base]).ravel()
        zero = np.zeros(e * k)
        self.lp.addCols(
            e * k,
            zero,
            zero,
            zero + np.inf,
            len(rows),
            3 * np.arange(e * k),
            rows,
            np.tile([1.0, 1, -1], e * k),
        )

    def add(self, links: Ints) -> None:
        rows = np.append(links, len(self.instance.links))
        self.lp.addCol(0, 0, np.inf, len(rows), rows, np.append(-self.instance.capacities[links], 1))

    def solve(self, deadline: float = math.inf) -> Optimum:
        self.lp.run()
        e, k = len(self.instance.links), len(self.instance.demands)
        found = self.lp.getSolution()
        values = np.maximum(found.col_value, 0)
        duals = np.maximum(-np.array(found.row_dual[:e]), 0)
        return Optimum(float(values[0]), duals, values[1 : 1 + e * k].reshape(k, e), values[1 + e * k :])
