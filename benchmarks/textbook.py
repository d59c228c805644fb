"""Textbook column generation, the baseline: the whole arc-flow LP, and one set from SCIP per iteration.

It takes what a careful reader of the literature would: a warm primal simplex, the same initial sets as
the engine, only the links of positive weight, and clique rows. SCIP has its default settings.
"""

from dataclasses import dataclass, field
from time import process_time

import numpy as np
from pyscipopt import Model, quicksum
from scipy import sparse

from suite.instances import Instance
from suite.solvers.engine.loop import initial_sets
from suite.solvers.engine.lp import GrowingLP
from suite.solvers.search.bitsets import clique_cover


class ArcMaster:
    """Rows: a capacity for each link, the time, and each demand's balance at each node."""

    def __init__(self, instance: Instance) -> None:
        self._capacities, self._lp = instance.capacities, GrowingLP()
        links, nodes, demands = len(instance.links), len(instance.nodes), len(instance.demands)
        for lower, upper, count in (-np.inf, 0, links), (-np.inf, 1, 1), (0, 0, demands * nodes):
            self._lp.add_rows(lower, upper, np.zeros(count, int), [], [])
        ends = links + 1 + nodes * np.arange(demands)[:, None] + instance.demands
        self._lp.add_columns(-1, [0], ends.ravel(), np.tile([-1.0, 1.0], demands))
        at_node = sparse.eye_array(nodes, format="csc")
        balance = sparse.block_diag(
            [at_node[:, instance.links[:, 0]] - at_node[:, instance.links[:, 1]]] * demands
        )
        flows = sparse.vstack(
            [sparse.hstack([sparse.eye_array(links + 1, links)] * demands), balance]
        ).tocsc()
        self._lp.add_columns(0, flows.indptr[:-1], flows.indices, flows.data)

    def add(self, links: np.ndarray) -> None:
        self._lp.add_columns(0, [0], [*links, len(self._capacities)], [*-self._capacities[links], 1])

    def solve(self) -> tuple[float, np.ndarray]:
        """The objective, and each link's dual times its capacity."""
        self._lp.solve()
        return self._lp.values()[0], -self._lp.duals()[: len(self._capacities)] * self._capacities


def heaviest(instance: Instance, weights: np.ndarray) -> np.ndarray:
    support = np.flatnonzero(weights > 1e-9 * weights.max())
    graph, model = instance.conflicts.subgraph(support), Model()
    model.hideOutput()
    picks = [model.addVar(vtype="B", obj=-weight) for weight in weights[support] / weights.max()]
    starts, members = clique_cover(graph.indptr, graph.indices)
    for clique in np.split(members, starts[1:])[:-1]:
        model.addCons(quicksum(picks[k] for k in clique) <= 1)
    model.optimize()
    chosen = support[[model.getVal(pick) > 0.5 for pick in picks]]
    return np.array(instance.conflicts.fill(chosen, np.zeros(len(weights))), np.int32)


@dataclass
class Run:
    seconds: float = 0.0
    master_seconds: float = 0.0
    objective: float = 0.0
    sets: list[np.ndarray] = field(default_factory=list)
    """The sets that pricing found, one for each iteration."""


def textbook(instance: Instance, goal: float, time_limit: float) -> Run:
    """Runs until the goal, which must not be above the optimum, or until the time is used."""
    began, run, fresh = process_time(), Run(), initial_sets(instance)
    master = ArcMaster(instance)
    while True:
        priced = process_time()
        for links in fresh:
            master.add(links)
        run.objective, weights = master.solve()
        run.master_seconds += process_time() - priced
        run.seconds = process_time() - began
        if run.objective >= goal or run.seconds > time_limit:
            return run
        fresh = [heaviest(instance, weights)]
        run.sets += fresh
