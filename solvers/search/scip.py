"""The heaviest set, exactly, by SCIP."""

import math
from itertools import pairwise
from time import perf_counter

import numpy as np
from pyscipopt import SCIP_PARAMSETTING, Expr, Model
from pyscipopt.scip import Term

from suite.instances.arrays import Floats, Ints
from suite.instances.rules.conflicts import ConflictGraph
from suite.solvers.search.bitsets import clique_cover
from suite.solvers.search.local import heavy_set
from suite.solvers.search.reduction import reduced

# SCIP takes numbers under 1e-9 for zero, and reduced costs under 1e-7. The heaviest link gets this weight.
_SCALE = 1e4


def heaviest_set_by_scip(
    conflicts: ConflictGraph, weights: Floats, time_limit: float = math.inf
) -> tuple[Ints, float]:
    """A heaviest set, not filled up, and a proven bound on its weight.

    If time runs out, the set is the best found, and the bound still holds but may be infinite.
    """
    deadline = perf_counter() + time_limit
    links, left_out = reduced(conflicts, weights)
    if not len(links):
        return links, left_out
    unit = weights[links].max() / _SCALE
    chosen, bound = _solve(conflicts.subgraph(links), weights[links] / unit, deadline)
    return links[chosen], float(bound * unit + left_out)


def _solve(graph: ConflictGraph, weights: Floats, deadline: float) -> tuple[Ints, float]:
    model = Model()
    model.hideOutput()
    # The rows are maximal cliques and the search starts from a heavy set, so these only cost time.
    model.setPresolve(SCIP_PARAMSETTING.OFF)
    model.setHeuristics(SCIP_PARAMSETTING.OFF)
    model.setSeparating(SCIP_PARAMSETTING.OFF)
    model.setParams({"misc/usesymmetry": 0, "lp/pricing": "q"})
    picks = [model.addVar(vtype="B", obj=weight) for weight in weights.tolist()]
    model.setMaximize()
    terms = [Term(pick) for pick in picks]
    starts, members = clique_cover(graph.indptr, graph.indices)
    for start, end in pairwise(starts.tolist()):
        model.addCons(Expr({terms[link]: 1.0 for link in members[start:end].tolist()}) <= 1)

    known = model.createSol()
    for link in heavy_set(graph, weights, np.random.default_rng(0), kicks=4 * len(graph)):
        model.setSolVal(known, picks[link], 1.0)
    model.addSol(known)
    model.setParam("limits/time", min(max(deadline - perf_counter(), 0.0), 1e20))
    model.optimize()
    if model.getStatus() == "userinterrupt":
        raise KeyboardInterrupt
    best, bound = model.getBestSol(), model.getDualbound()
    chosen = np.flatnonzero([model.getSolVal(best, pick) > 0.5 for pick in picks]).astype(np.int32)
    return chosen, math.inf if model.isInfinity(abs(bound)) else bound
