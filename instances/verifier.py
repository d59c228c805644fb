"""Checks a solution from the network alone: it uses neither the conflict graph nor any solver's code."""

import sys
from numbers import Real
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from suite.instances.arrays import Bools, Floats, Ints, Offsets
from suite.instances.errors import InvalidSolution
from suite.instances.flows import PackedFlows, packed_flows
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.instances.set_verifier import valid_sets
from suite.instances.solution import TOLERANCE, Solution


def verify(instance: Instance, solution: Solution) -> float:
    """The objective that the solution delivers; raises InvalidSolution if it breaks a rule."""
    sets = valid_sets(instance, solution.sets)
    objective = delivered(instance, sets, _shares(solution.shares), _flows(solution.flows))
    check_claims(objective, solution.objective, solution.upper_bound)
    return objective


def delivered(instance: Instance, sets: Ragged, shares: Floats, flows: PackedFlows) -> float:
    """The objective that the flows deliver on a schedule whose sets have passed `valid_sets`.

    Each violation is counted as the objective that it could buy. They are added up over the whole network,
    so neither many small ones, nor one huge capacity or weight, can buy anything.
    """
    _require_amounts("shares", shares, shares.shape, (len(sets.starts) - 1,))
    _require_amounts("flows", flows.rates, flows.shape, (len(instance.demands), len(instance.links)))
    if not _is_well_formed(flows.starts, flows.links, len(flows.rates), *flows.shape):
        raise InvalidSolution("The sparse flows name a link that is out of range.")
    if shares.sum() > 1 + TOLERANCE:
        raise InvalidSolution(f"The shares add up to {shares.sum():.9g}, which is more than 1.")

    weights, rows = instance.demand_weights, (flows.starts, flows.links, flows.rates)
    outflows, leaks, leakiest = _balances(
        *rows, instance.links, *instance.terminals, instance.demand_ends, len(instance.nodes)
    )
    objective = float((outflows / weights).min())
    slack = TOLERANCE * abs(objective)
    if not (leaks / weights).sum() <= slack:
        demand = int((leaks / weights).argmax())
        raise InvalidSolution(
            f"Flow is not conserved: {leaks.sum():.3g} Mbit/s appear or vanish in all, most of it at "
            f"node {instance.nodes[leakiest[demand]]} for demand {demand + 1}."
        )

    bought, excess, largest = _overloads(
        sets.starts, sets.members, shares, *rows, weights, instance.pairs, instance.capacities, instance.wired
    )
    if not largest * sys.float_info.epsilon <= slack and objective > 0:
        raise InvalidSolution(
            f"A flow of {flows.rates.max():.3g} Mbit/s is so large that rounding could hide leaks."
        )
    if not bought.sum() <= slack:
        worst = int(np.searchsorted(instance.pairs, bought.argmax()))
        raise InvalidSolution(
            f"Links carry {excess:.3g} Mbit/s more than the schedule gives them, most of it on "
            "{} -> {}.".format(*instance.ends(worst))
        )
    return objective


def check_claims(throughput: float, objective: float, bound: float | None = None) -> None:
    """Raises InvalidSolution if the claimed objective is above the throughput, or the bound below it."""
    slack = TOLERANCE * abs(throughput)
    if not (isinstance(objective, Real) and -np.inf < objective <= throughput + slack):
        raise InvalidSolution(
            f"The objective is claimed to be {objective}, but the flows deliver {throughput:.9g}."
        )
    if bound is not None and not (isinstance(bound, Real) and bound >= throughput - slack):
        raise InvalidSolution(
            f"The upper bound is claimed to be {bound}, but the flows already deliver {throughput:.9g}."
        )


def _shares(values: ArrayLike) -> Floats:
    try:
        return np.array(values, np.float64)
    except TypeError, ValueError:
        raise InvalidSolution("The shares are not an array of numbers.") from None


def _flows(values: Any) -> PackedFlows:
    try:
        return packed_flows(values)
    except (TypeError, ValueError) as error:
        raise InvalidSolution(f"The flows are not an array of numbers of the right shape: {error}.") from None


def _require_amounts(name: str, values: Floats, shape: tuple[int, ...], expected: tuple[int, ...]) -> None:
    if shape != expected:
        raise InvalidSolution(f"The {name} have shape {shape}, where {expected} is expected.")
    if values.size and not (values.min() >= 0 and values.max() < np.inf):
        value = values[~((values >= 0) & (values < np.inf))][0]
        raise InvalidSolution(f"The {name} must be finite and not negative, but include {value}.")


@njit(cache=True)
def _is_well_formed(starts: Offsets, used: Offsets, entries: int, demands: int, links: int) -> bool:
    """Whether the other kernels, which check nothing, can read these sparse flows."""
    sound = len(starts) == demands + 1 and starts[0] == 0 and starts[-1] == len(used) == entries
    for demand in range(len(starts) - 1):
        sound = sound and starts[demand] <= starts[demand + 1]
    for link in used:
        sound = sound and 0 <= link < links
    return sound


@njit(cache=True)
def _overloads(
    set_starts: Offsets,
    members: Ints,
    shares: Floats,
    starts: Offsets,
    used: Offsets,
    rates: Floats,
    weights: Floats,
    pairs: Ints,
    capacities: Floats,
    wired: Bools,
) -> tuple[Floats, float, float]:
    """The objective that each pair's overload buys, all the overload, and the largest flow per weight.

    Parallel links pool their capacity. An overload is borne by the demands in proportion to their flows.
    """
    airtime, count = np.zeros(len(pairs)), pairs[-1] + 1
    supply, load, bought = np.zeros(count), np.zeros(count), np.zeros(count)
    for place in range(len(shares)):
        for k in range(set_starts[place], set_starts[place + 1]):
            airtime[members[k]] += shares[place]
    for link in range(len(pairs)):
        supply[pairs[link]] += (1.0 if wired[link] else airtime[link]) * capacities[link]
    for k in range(len(used)):
        load[pairs[used[k]]] += rates[k]

    excess = largest = 0.0
    for pair in range(count):
        excess += max(load[pair] - supply[pair], 0.0)
    for demand in range(len(weights)):
        for k in range(starts[demand], starts[demand + 1]):
            pair, relative = pairs[used[k]], rates[k] / weights[demand]
            largest = max(largest, relative)
            if load[pair] > supply[pair]:
                bought[pair] += relative * ((load[pair] - supply[pair]) / load[pair])
    return bought, excess, largest


@njit(cache=True)
def _balances(
    starts: Offsets,
    used: Offsets,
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
