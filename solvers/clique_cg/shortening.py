"""Shortens a schedule to at most one set more than it has loaded links, and keeps its throughput.

The shares meet a row for each loaded pair of nodes, and one for the time. By Carathéodory's theorem, as many
sets as rows will do. Each set in turn gives up its share to a basis of other sets and slacks, or enters that
basis in place of one that runs out. Unlike solving an LP, this takes a time that is known beforehand.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg.blas import dgemm, dger
from scipy.sparse import csr_array, hstack

from suite.instances.arrays import Floats
from suite.instances.files.solution_files import over_links
from suite.instances.flows import as_flows, flow_matrix
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.instances.solution import Solution

_MOST_LINKS = 2000
_SETS_PER_BLOCK = 48
_SMALLEST_PIVOT, _SLACK, _ROUNDING = 1e-9, 1e-14, 1e-9
_SECONDS_PER_SET_AND_SQUARED_ROW = 1e-10


def seconds_to_shorten(instance: Instance, solution: Solution) -> float:
    """About how long `shortened` takes."""
    rows = int(np.count_nonzero(np.bincount(instance.pairs, solution.flows.sum(axis=0))))
    return 0.0 if rows > _MOST_LINKS else _SECONDS_PER_SET_AND_SQUARED_ROW * len(solution.sets) * rows**2


def shortened[Kind: Solution](instance: Instance, solution: Kind) -> Kind:
    """The solution with few of its sets, and only their loaded links, unless it has too many of those."""
    # Splitting flows into demands drops their cycles, which can unload links.
    by_link = flow_matrix(solution.flows)
    solution = replace(solution, flows=as_flows(by_link))
    load = np.bincount(instance.pairs, by_link.sum(axis=0)).astype(np.float64)
    if np.count_nonzero(load) > _MOST_LINKS or not len(solution.sets):
        return solution

    sets, gives, needs = _rows(instance, Ragged.of(solution.sets), load)
    shares = _topped_up(gives, needs, _basic_shares(gives, needs, solution.shares))
    (kept,) = np.nonzero((shares > 0) & (np.diff(sets.starts) > 0))
    total = max(float(shares[kept].sum()), 1.0)
    short = replace(solution, sets=sets.taken(kept).rows(), shares=shares[kept] / total)
    if total <= 1 + _ROUNDING and len(load) == len(instance.links):
        return short
    # Parallel links have traded airtime, or rounding has cost some.
    scale = 1 / total if total > 1 + _ROUNDING else 1.0
    entries = by_link.data * scale, instance.pairs[by_link.indices], by_link.indptr
    flows = over_links(
        instance, csr_array(entries, (len(instance.demands), len(load))), short.sets, short.shares
    )
    return replace(short, objective=solution.objective * scale, flows=as_flows(flows))


def _rows(instance: Instance, sets: Ragged, load: Floats) -> tuple[Ragged, csr_array, Floats]:
    """The sets' loaded links, what each set gives each pair, and what each needs beyond its cable.

    The amounts are in airtime of the pair's fastest link.
    """
    cables, fastest = np.bincount(instance.pairs, instance.capacities * instance.wired), np.zeros(len(load))
    np.maximum.at(fastest, instance.pairs, instance.capacities * ~instance.wired)
    on_air = (load > cables) & (fastest > 0)
    links = np.arange(len(instance.links), dtype=np.int32)
    sets = sets.renumbered(np.where(on_air[instance.pairs] & ~instance.wired, links, -1))
    pairs, shape = instance.pairs[sets.members], (len(sets.starts) - 1, len(load))
    gives = csr_array((instance.capacities[sets.members] / fastest[pairs], pairs, sets.starts), shape)
    return sets, gives[:, on_air], (load - cables)[on_air] / fastest[on_air]


def _basic_shares(gives: csr_array, needs: Floats, shares: Floats) -> Floats:
    """Shares that meet the needs in no more time, of which at most one more than the needs are positive."""
    columns = csr_array(hstack([-gives, np.ones((len(shares), 1))]))
    values = np.append(np.maximum(shares @ gives - needs, 0), 0.0)
    inverse, basis = np.eye(len(values)), np.full(len(values), -1)  # The inverse is held transposed.
    order = np.argsort(shares, kind="stable")
    for block in np.split(order, range(_SETS_PER_BLOCK, len(order), _SETS_PER_BLOCK)):
        # The pivots of a block are gathered, since one product of matrices is far quicker than many updates.
        tableau, entered, rows = columns[block] @ inverse, [], []
        for place, chosen in enumerate(block):
            change = tableau[place].copy()
            step, row = _ratio_test(values, change, shares[chosen])
            values = np.maximum(values + step * change, 0)
            if row >= 0:
                values[row], basis[row] = shares[chosen] - step, chosen
                update = -change / change[row]
                update[row] = 1 / change[row] - 1
                tableau = dger(1.0, update, tableau[:, row].copy(), a=tableau.T, overwrite_a=True).T
                tableau[place] = update
                entered.append(place)
                rows.append(row)
        if rows:
            inverse = dgemm(1.0, tableau[entered].T, inverse[:, rows].T, 1.0, inverse.T, overwrite_c=True).T
    return np.bincount(basis[basis >= 0], values[basis >= 0], len(shares)).astype(np.float64)


def _ratio_test(values: Floats, change: Floats, share: float) -> tuple[float, int]:
    """How much of the share can go, and the row that runs out, or -1. Ties go to the firmest pivot."""
    (falling,) = np.nonzero(change < -_SMALLEST_PIVOT)
    left, rates = values[falling], -change[falling]
    furthest = ((left + _SLACK) / rates).min(initial=np.inf)
    if share <= furthest:
        return share, -1
    firmest = np.argmax(rates * (left / rates <= furthest))
    return left[firmest] / rates[firmest], int(falling[firmest])


def _topped_up(gives: csr_array, needs: Floats, shares: Floats) -> Floats:
    """Makes up for rounding: what a pair lacks is added to the longest set that has it."""
    lacking, by_pair = needs - shares @ gives, gives.tocsc()
    for pair in np.flatnonzero(lacking > _ROUNDING * needs):
        span = slice(by_pair.indptr[pair], by_pair.indptr[pair + 1])
        if span.stop > span.start:
            longest = span.start + np.argmax(shares[by_pair.indices[span]])
            shares[by_pair.indices[longest]] += lacking[pair] / by_pair.data[longest]
    return shares
