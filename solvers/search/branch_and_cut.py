"""The heaviest set by branch and cut on SCIP, for a pricer that asks again and again.

The rows are cliques, and are added when the LP's solution violates them. On a wide grid, cliques that are
chosen in advance leave the LP 5% too high. These leave it under 1% too high, with half as many rows.
"""

from typing import Any

import numpy as np
from numba import njit
from pyscipopt import SCIP_RESULT, Conshdlr

from suite.instances.arrays import Bools, Floats, Ints, Offsets
from suite.instances.ragged import Ragged
from suite.instances.rules.conflicts import ConflictGraph
from suite.solvers.search.bitsets import maximal_cliques, word_rows
from suite.solvers.search.reduction import reduced
from suite.solvers.search.scip import SCALE, add_start, bare_model, best_found, heaviest_set_by_scip

# Chosen on the validation streams.
_SETTINGS: dict[str, bool | float | str] = {
    "branching/pscost/priority": 100_000,  # Strong branching costs more than it saves.
    "separating/maxstallroundsroot": -1,
    "separating/zerohalf/freq": 0,  # A few rounds of these cuts at the root halve the longest searches.
    "separating/zerohalf/maxroundsroot": 3,
    "conflict/enable": False,
    "lp/pricing": "s",
    "lp/scaling": 0,  # All coefficients are 1.
    "lp/presolving": False,
}
_VIOLATED = 1.02
_ZERO = 1e-6
_OWN_VALUE = 0.3
"""In growing a clique, a link's own value counts this much more than that of the links which it leaves in."""


class BranchAndCut:
    """It keeps one SCIP for all calls, since starting SCIP takes longer than most of the searches."""

    def __init__(self) -> None:
        self._model, self._cliques = bare_model(), _Cliques()
        self._model.includeConshdlr(
            self._cliques, "cliques", "One link of a clique", enfopriority=-1, chckpriority=-1, sepafreq=1
        )
        self._model.setParams(_SETTINGS)

    @property
    def nodes(self) -> int:
        """The size of the last search's tree."""
        return self._model.getNNodes()

    def heaviest_set(self, conflicts: ConflictGraph, weights: Floats) -> tuple[Ints, float]:
        """A heaviest set, not filled up, and a proven bound on its weight."""
        if conflicts.budgets.bind:  # Radios and receivers need rows of their own.
            return heaviest_set_by_scip(conflicts, weights)
        links, left_out = reduced(conflicts, weights)
        if not len(links):
            return links, left_out
        links = links[np.argsort(-weights[links], kind="stable")]
        model, unit, graph = self._model, weights[links[0]] / SCALE, conflicts.subgraph(links)
        model.freeProb()
        model.createProbBasic()
        model.setMaximize()
        picks = [model.addVar(vtype="B", obj=weight) for weight in (weights[links] / unit).tolist()]
        for place, pick in enumerate(picks):  # Branching on the heaviest links first makes small trees.
            model.chgVarBranchPriority(pick, -place)
        self._cliques.prepare(graph, picks)
        model.addPyCons(model.createCons(self._cliques, "conflicts"))
        add_start(model, picks, graph, weights[links])
        chosen, bound = best_found(model, picks)
        return np.sort(links[chosen]), float(bound * unit + left_out)


class _Cliques(Conshdlr):
    """The constraint that no two picked links conflict. SCIP calls all methods but `prepare`."""

    def prepare(self, graph: ConflictGraph, picks: list[Any]) -> None:
        self._graph, self._picks = graph, picks
        self._words = word_rows(graph.indptr, graph.indices)

    def consinitlp(self, constraints: Any) -> dict[str, Any]:
        self._columns = [self.model.getTransformedVar(pick) for pick in self._picks]
        covered = np.zeros(len(self._graph), bool)
        for link in range(len(covered)):
            if not covered[link]:
                covered[self._add_rows(Ragged(np.arange(2), np.array([link], np.int32))).members] = True
        return {}

    def conssepalp(self, constraints: Any, useful: int) -> dict[str, Any]:
        return {"result": SCIP_RESULT.SEPARATED if self._separate() else SCIP_RESULT.DIDNOTFIND}

    def consenfolp(self, constraints: Any, useful: int, infeasible: bool) -> dict[str, Any]:
        # The solution is integral here, and then the search for cliques misses no conflict.
        return {"result": SCIP_RESULT.SEPARATED if self._separate() else SCIP_RESULT.FEASIBLE}

    def consenfops(self, *details: Any) -> dict[str, Any]:
        return self.conscheck(None, None)

    def conscheck(self, constraints: Any, solution: Any, *details: Any) -> dict[str, Any]:
        picked = np.flatnonzero([self.model.getSolVal(solution, pick) > 0.5 for pick in self._picks])
        return {"result": SCIP_RESULT.INFEASIBLE if self._graph.clash(picked) else SCIP_RESULT.FEASIBLE}

    def conslock(self, constraint: Any, kind: Any, positive: int, negative: int) -> None:
        for pick in self._picks:  # Picking a link may violate the constraint, and dropping one never does.
            self.model.addVarLocksType(pick, kind, negative, positive)

    def _separate(self) -> bool:
        values = np.array([column.getLPSol() for column in self._columns])
        support = np.flatnonzero(values > _ZERO).astype(np.int32)
        graph = self._graph.subgraph(support)
        starts, members = overloaded_cliques(graph.indptr, graph.indices, values[support], _VIOLATED)
        self._add_rows(Ragged(starts, support[members]))
        return len(members) > 0

    def _add_rows(self, cliques: Ragged) -> Ragged:
        """Makes the cliques maximal, and adds a row for each."""
        model, cliques = self.model, Ragged(*maximal_cliques(*self._words, *cliques))
        for clique in cliques.rows():
            row = model.createEmptyRowUnspec(lhs=None, rhs=1.0, local=False, removable=True)
            model.cacheRowExtensions(row)
            for link in clique.tolist():
                model.addVarToRow(row, self._columns[link], 1.0)
            model.flushRowExtensions(row)
            model.addCut(row, forcecut=True)
            model.releaseRow(row)
        return cliques


@njit(cache=True)
def overloaded_cliques(indptr: Offsets, indices: Ints, values: Floats, limit: float) -> tuple[Offsets, Ints]:
    """Cliques whose values add up to more than the limit, grown greedily from each link not yet in one."""
    starts, members = [0], [0][:0]
    found, fits = np.zeros(len(values), np.bool_), np.zeros(len(values), np.bool_)
    for seed in range(len(values)):
        if found[seed]:
            continue
        link, total, fitting = seed, 0.0, indices[indptr[seed] : indptr[seed + 1]]
        while link >= 0:
            members.append(link)
            total += values[link]
            link, fitting = _next_member(indptr, indices, values, fitting, fits)
        if total > limit:
            for link in members[starts[-1] :]:
                found[link] = True
            starts.append(len(members))
        else:
            del members[starts[-1] :]
    return np.array(starts), np.array(members, np.int64)


@njit(cache=True)
def _next_member(
    indptr: Offsets, indices: Ints, values: Floats, fitting: Ints, fits: Bools
) -> tuple[int, Ints]:
    """The fitting link that leaves the most value fitting, or -1, and those links. `fits` is all false."""
    for link in fitting:
        fits[link] = True
    best, most = -1, 0.0
    for link in fitting:
        kept = (1 + _OWN_VALUE) * values[link]
        for other in indices[indptr[link] : indptr[link + 1]]:
            kept += values[other] * fits[other]
        if kept > most:
            best, most = link, kept
    left, count = np.empty(len(fitting), np.int32), 0
    for k in range(indptr[best], indptr[best + 1] if best >= 0 else 0):
        if fits[indices[k]]:
            left[count] = indices[k]
            count += 1
    for link in fitting:
        fits[link] = False
    return best, left[:count]
