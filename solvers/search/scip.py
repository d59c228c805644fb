"""The heaviest set, exactly, by SCIP."""

import math
from itertools import pairwise

import numpy as np
from pyscipopt import SCIP_PARAMSETTING, Expr, Model, Variable
from pyscipopt.scip import Term

from suite.instances.arrays import Floats, Indices, Ints
from suite.instances.ragged import Ragged
from suite.instances.rules.budgets import first_overspending
from suite.instances.rules.conflicts import ConflictGraph
from suite.solvers.clock import perf_counter
from suite.solvers.search.bitsets import clique_cover
from suite.solvers.search.local import heavy_set
from suite.solvers.search.reduction import reduced

# SCIP takes numbers under 1e-9 for zero, and reduced costs under 1e-7. The heaviest link gets this weight.
SCALE = 1e4


def heaviest_set_by_scip(
    conflicts: ConflictGraph, weights: Floats, time_limit: float = math.inf, most_nodes: int = -1
) -> tuple[Ints, float]:
    """A heaviest set, not filled up, and a proven bound on its weight.

    If the time or the branch-and-bound nodes run out, the set is the best found, and the bound still holds
    but may be infinite.
    """
    deadline = perf_counter() + time_limit
    links, left_out = reduced(conflicts, weights, pairs_only=not conflicts.budgets.bind)
    if not len(links):
        return links, left_out
    unit, graph = weights[links].max() / SCALE, conflicts.subgraph(links)
    program = _Program(graph, weights[links] / unit)
    while True:
        chosen, bound = program.solve(deadline, most_nodes)
        last = first_overspending(graph.budgets, chosen) if graph.budgets.bind else -1
        if last < 0:
            return links[chosen], float(bound * unit + left_out)
        program.forbid(chosen[: last + 1])  # SCIP's tolerance let a link miss its threshold.


def bare_model() -> Model:
    """SCIP without its own aids. With maximal cliques as rows and a good start, they only cost time."""
    model = Model()
    model.hideOutput()
    model.setPresolve(SCIP_PARAMSETTING.OFF)
    model.setHeuristics(SCIP_PARAMSETTING.OFF)
    model.setSeparating(SCIP_PARAMSETTING.OFF)
    model.setParams({"misc/usesymmetry": 0, "lp/pricing": "q"})
    return model


def add_start(model: Model, picks: list[Variable], graph: ConflictGraph, weights: Floats) -> None:
    """Gives SCIP a first solution, from local search. `picks` has a variable for each link."""
    known = model.createSol()
    for link in heavy_set(graph, weights, np.random.default_rng(0), kicks=4 * len(graph)):
        model.setSolVal(known, picks[link], 1.0)
    model.addSol(known)


def best_found(model: Model, picks: list[Variable]) -> tuple[Ints, float]:
    """Runs SCIP, and gives its best set and its bound."""
    model.optimize()
    if model.getStatus() == "userinterrupt":
        raise KeyboardInterrupt
    best, bound = model.getBestSol(), model.getDualbound()
    chosen = np.flatnonzero([model.getSolVal(best, pick) > 0.5 for pick in picks]).astype(np.int32)
    return chosen, math.inf if model.isInfinity(abs(bound)) else bound


class _Program:
    """The integer program has a row for each clique, node that lacks radios, and receiver under SINR."""

    def __init__(self, graph: ConflictGraph, weights: Floats) -> None:
        self._model = model = bare_model()
        self._picks = [model.addVar(vtype="B", obj=weight) for weight in weights.tolist()]
        model.setMaximize()
        self._terms = [Term(pick) for pick in self._picks]
        starts, members = clique_cover(graph.indptr, graph.indices)
        for start, end in pairwise(starts.tolist()):
            self._add_row(members[start:end], 1)
        if graph.budgets.bind:
            self._add_radios(graph)
        if len(graph.budgets.rooms):
            self._add_receivers(graph)
        add_start(model, self._picks, graph, weights)

    def solve(self, deadline: float, most_nodes: int) -> tuple[Ints, float]:
        """The best set, and SCIP's bound."""
        model = self._model
        model.setParams(
            {"limits/time": min(max(deadline - perf_counter(), 0.0), 1e20), "limits/nodes": most_nodes}
        )
        return best_found(model, self._picks)

    def forbid(self, links: Ints) -> None:
        """Rules out the sets that have all of these links."""
        self._model.freeTransform()
        self._add_row(links, len(links) - 1)

    def _add_row(self, links: Indices, most: float, amounts: Floats | None = None) -> None:
        values = [1.0] * len(links) if amounts is None else amounts.tolist()
        terms = [self._terms[link] for link in links.tolist()]
        self._model.addCons(Expr(dict(zip(terms, values, strict=True))) <= most)

    def _add_radios(self, graph: ConflictGraph) -> None:
        budgets = graph.budgets
        on_air = np.flatnonzero(budgets.channels >= 0)
        at_nodes = Ragged.grouped(budgets.ends[on_air].ravel(), on_air.repeat(2), len(budgets.radios))
        for links, radios in zip(at_nodes.rows(), budgets.radios.tolist(), strict=True):
            if len(np.unique(budgets.channels[links])) > radios:
                self._add_row(links, radios)

    def _add_receivers(self, graph: ConflictGraph) -> None:
        """If a link is on, what it hears is within its room. If it is off, its row is slack (big M)."""
        budgets = graph.budgets
        for link in np.flatnonzero(budgets.channels >= 0).tolist():
            audible = budgets.channels == budgets.channels[link]
            audible[link] = audible[graph.neighbours(link)] = False
            (others,) = audible.nonzero()
            senders = budgets.ends[others, 0]
            heard = budgets.gains[budgets.ends[link, 1], senders] * budgets.powers[others]
            shares = heard / max(budgets.rooms[link], 1e-300)
            loudest = np.zeros(len(budgets.radios))  # A node sends on one link of a channel at most.
            np.maximum.at(loudest, senders, shares)
            if (most := float(loudest.sum())) > 1:
                self._add_row(np.append(others, link), most, np.append(shares, most - 1))
