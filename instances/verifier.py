"""Checks a solution from the network alone: it uses neither the conflict graph nor any solver's code."""

from numbers import Real
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.errors import InvalidSolution
from suite.instances.flows import flow_matrix
from suite.instances.instance import Instance
from suite.instances.set_verifier import valid_sets
from suite.instances.solution import TOLERANCE, Solution


def verify(instance: Instance, solution: Solution) -> float:
    """The objective that the solution delivers; raises InvalidSolution if it breaks a rule.

    Each violation is counted as the objective that it could buy. They are added up over the whole network,
    so neither many small ones, nor one huge capacity or weight, can buy anything.
    """
    sets = valid_sets(instance, solution.sets)
    shares, flows = _shares(solution.shares, len(sets.starts) - 1), _flows(solution.flows, instance)
    if shares.sum() > 1 + TOLERANCE:
        raise InvalidSolution(f"The shares add up to {shares.sum():.9g}, which is more than 1.")

    weights, rates = instance.demand_weights, flows.data
    starts, links = flows.indptr.astype(np.int64), flows.indices.astype(np.int32)
    outflows, leaks, leakiest = _balances(
        starts, links, rates, instance.links, *instance.terminals, instance.demand_ends, len(instance.nodes)
    )
    objective = float((outflows / weights).min())
    slack = TOLERANCE * abs(objective)
    if not (leaks / weights).sum() <= slack:
        demand = int((leaks / weights).argmax())
        raise InvalidSolution(
            f"Flow is not conserved: {leaks.sum():.3g} Mbit/s appear or vanish in all, most of it at "
            f"node {instance.nodes[leakiest[demand]]} for demand {demand + 1}."
        )
    relative = rates / np.repeat(weights, np.diff(starts))
    if not relative.max(initial=0) * np.finfo(float).eps <= slack and objective > 0:
        raise InvalidSolution(
            f"A flow of {rates.max():.3g} Mbit/s is so large that rounding could hide leaks."
        )

    # Parallel links pool their capacity. An overload is borne by the demands in proportion to their flows.
    airtime = np.bincount(sets.members, np.repeat(shares, np.diff(sets.starts)), len(instance.links))
    supply = np.bincount(instance.pairs, np.where(instance.wired, 1.0, airtime) * instance.capacities)
    pairs = instance.pairs[links]
    load = np.bincount(pairs, rates, len(supply))
    excess = np.maximum(load - supply, 0)
    unserved = np.divide(excess, load, out=np.zeros(len(load)), where=excess > 0)
    if not (relative * unserved[pairs]).sum() <= slack:
        worst = int(np.searchsorted(instance.pairs, np.bincount(pairs, relative * unserved[pairs]).argmax()))
        raise InvalidSolution(
            f"Links carry {excess.sum():.3g} Mbit/s more than the schedule gives them, most of it on "
            "{} -> {}.".format(*instance.ends(worst))
        )

    _check_claims(solution, objective, slack)
    return objective


def _shares(values: ArrayLike, count: int) -> Floats:
    try:
        shares = np.array(values, np.float64)
    except (TypeError, ValueError):
        raise InvalidSolution("The shares are not an array of numbers.") from None
    _require_amounts("shares", shares, shares.shape, (count,))
    return shares


def _flows(values: Any, instance: Instance) -> csr_array:
    try:
        flows = flow_matrix(values)
    except (TypeError, ValueError) as error:
        raise InvalidSolution(f"The flows are not an array of numbers of the right shape: {error}.") from None
    _require_amounts("flows", flows.data, flows.shape, (len(instance.demands), len(instance.links)))
    if len(flows.data) and not 0 <= flows.indices.min() <= flows.indices.max() < len(instance.links):
        raise InvalidSolution("The sparse flows name a link that is out of range.")
    return flows


def _require_amounts(name: str, values: Floats, shape: tuple[int, ...], expected: tuple[int, ...]) -> None:
    if shape != expected:
        raise InvalidSolution(f"The {name} have shape {shape}, where {expected} is expected.")
    for value in values[~((values >= 0) & (values < np.inf))][:1]:
        raise InvalidSolution(f"The {name} must be finite and not negative, but include {value}.")


def _check_claims(solution: Solution, throughput: float, slack: float) -> None:
    objective, bound = solution.objective, solution.upper_bound
    if not (isinstance(objective, Real) and -np.inf < objective <= throughput + slack):
        raise InvalidSolution(
            f"The objective is claimed to be {objective}, but the flows deliver {throughput:.9g}."
        )
    if bound is not None and not (isinstance(bound, Real) and bound >= throughput - slack):
        raise InvalidSolution(
            f"The upper bound is claimed to be {bound}, but the flows already deliver {throughput:.9g}."
        )


@njit(cache=True)
def _balances(
    starts: Offsets,
    used: Ints,
    rates: Floats,
    links: Ints,
    terminal_starts: Offsets,
    terminals: Ints,
    demand_ends: Ints,
    nodes: int,
) -> tuple[Floats, Floats, Ints]:
    """For each demand: its sources' net outflow, its leaks at nodes between its ends, and the worst node."""
    count = len(demand_ends)
    outflows, leaks, leakiest = np.zeros(count), np.zeros(count), np.zeros(count, np.int32)
    balance = np.zeros(nodes)
    for demand in range(count):
        for k in range(starts[demand], starts[demand + 1]):
            balance[links[used[k], 0]] += rates[k]
            balance[links[used[k], 1]] -= rates[k]
        for side in range(2):
            end = demand_ends[demand, side]
            for node in terminals[terminal_starts[end] : terminal_starts[end + 1]]:
                if side == 0:
                    outflows[demand] += balance[node]
                balance[node] = 0.0
        worst = 0.0
        for k in range(starts[demand], starts[demand + 1]):
            for node in links[used[k]]:
                leak, balance[node] = abs(balance[node]), 0.0
                leaks[demand] += leak
                if leak > worst:
                    worst, leakiest[demand] = leak, node
    return outflows, leaks, leakiest
