"""Checks a solution from the positions alone: it uses neither the conflict graph nor any solver's code."""

from numbers import Real

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from suite.instances.arrays import Floats, Ints, Offsets, packed
from suite.instances.errors import InvalidSolution
from suite.instances.instance import Instance
from suite.instances.solution import TOLERANCE, Solution


def verify(instance: Instance, solution: Solution) -> float:
    """The smallest throughput that the solution delivers; raises InvalidSolution if it breaks a rule.

    Violations are added up over the whole network and compared with the throughput, so neither many
    small ones nor one huge capacity can buy anything.
    """
    if not isinstance(solution.sets, list | tuple | np.ndarray):
        raise InvalidSolution(f"A schedule is a list of sets, not {type(solution.sets).__name__}.")
    starts, members = _valid_sets(instance, [_indices(instance, links) for links in solution.sets])
    shares = _amounts(solution.shares, (len(starts) - 1,), "shares")
    flows = _amounts(solution.flows, (len(instance.demands), len(instance.links)), "flows")
    if shares.sum() > 1 + TOLERANCE:
        raise InvalidSolution(f"The shares add up to {shares.sum():.9g}, which is more than 1.")

    outflow = _net_outflows(instance.links, flows, len(instance.nodes))
    rows = np.arange(len(flows))
    throughput = float(outflow[rows, instance.demands[:, 0]].min())
    slack = TOLERANCE * abs(throughput)

    leaks = np.abs(outflow)
    leaks[rows[:, None], instance.demands] = 0
    if not leaks.sum() <= slack:
        demand, node = np.unravel_index(leaks.argmax(), leaks.shape)
        raise InvalidSolution(
            f"Flow is not conserved: {leaks.sum():.3g} Mbit/s appear or vanish in all, most of it at "
            f"node {instance.nodes[node]} for demand {demand + 1}."
        )
    if not flows.max() * np.finfo(float).eps <= slack and throughput > 0:
        raise InvalidSolution(
            f"A flow of {flows.max():.3g} Mbit/s is so large that rounding could hide leaks."
        )

    airtime = np.bincount(members, np.repeat(shares, np.diff(starts)), len(instance.links))
    excess = np.maximum(flows.sum(axis=0) - airtime * instance.capacities, 0)
    if not excess.sum() <= slack:
        raise InvalidSolution(
            f"Links carry {excess.sum():.3g} Mbit/s more than the schedule gives them, most of it on "
            f"{instance.describe(int(excess.argmax()))}."
        )
    _check_claims(solution, throughput, slack)
    return throughput


def valid_set(instance: Instance, links: ArrayLike) -> Ints:
    """The links as a sorted array; raises InvalidSolution unless they can transmit together."""
    return np.sort(_valid_sets(instance, [_indices(instance, links)])[1])


def _indices(instance: Instance, links: object) -> Ints:
    if isinstance(links, np.ndarray) and links.dtype == np.int32 and links.ndim == 1:
        return links
    if not isinstance(links, np.ndarray | list | tuple | set | frozenset | range):
        raise InvalidSolution(f"A set is a list of link indices, not {type(links).__name__}.")
    items = np.atleast_1d(links).tolist() if isinstance(links, np.ndarray) else list(links)
    for link in items:
        if isinstance(link, bool) or not isinstance(link, int | np.integer):
            raise InvalidSolution(f"Link {link!r:.40} is not an integer; a set lists link indices.")
        if not 0 <= link < len(instance.links):
            raise _out_of_range(instance, int(link))
    return np.array(items, np.int32)


def _out_of_range(instance: Instance, link: int) -> InvalidSolution:
    return InvalidSolution(f"Link {link} is out of range: links are 0 to {len(instance.links) - 1}.")


def _valid_sets(instance: Instance, sets: list[Ints]) -> tuple[Offsets, Ints]:
    starts, members = packed(sets)
    for link in members[(members < 0) | (members >= len(instance.links))][:1]:
        raise _out_of_range(instance, link)
    radius = instance.radio.jamming_radius
    first, second = _first_conflict(instance.positions, instance.links, radius, starts, members)
    if first < 0:
        return starts, members
    if first == second:
        raise InvalidSolution(f"Link {first} ({instance.describe(first)}) is repeated within a set.")
    raise InvalidSolution(
        f"Links {first} ({instance.describe(first)}) and {second} ({instance.describe(second)}) "
        "conflict, but are in one set."
    )


def _amounts(values: ArrayLike, shape: tuple[int, ...], name: str) -> Floats:
    try:
        array = np.array(values, np.float64, order="C")
    except (TypeError, ValueError):
        raise InvalidSolution(f"The {name} are not an array of numbers.") from None
    if array.shape != shape:
        raise InvalidSolution(f"The {name} have shape {array.shape}, where {shape} is expected.")
    for value in array[~((array >= 0) & (array < np.inf))][:1]:
        raise InvalidSolution(f"The {name} must be finite and not negative, but include {value}.")
    return array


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
def _net_outflows(links: Ints, flows: Floats, nodes: int) -> Floats:
    outflow = np.zeros((len(flows), nodes))
    for demand in range(len(flows)):
        for link in range(len(links)):
            outflow[demand, links[link, 0]] += flows[demand, link]
            outflow[demand, links[link, 1]] -= flows[demand, link]
    return outflow


@njit(cache=True)
def _first_conflict(
    positions: Floats, links: Ints, radius: float, starts: Offsets, members: Ints
) -> tuple[int, int]:
    for k in range(len(starts) - 1):
        for i in range(starts[k], starts[k + 1]):
            sender, receiver = links[members[i], 0], links[members[i], 1]
            for j in range(starts[k], starts[k + 1]):
                if i == j:
                    continue
                other_sender, other_receiver = links[members[j], 0], links[members[j], 1]
                square = 0.0
                for axis in range(positions.shape[1]):
                    step = positions[sender, axis] - positions[other_receiver, axis]
                    square += step * step
                # A sender that is the other's receiver is at distance 0 from it.
                if sender == other_sender or receiver == other_receiver or np.sqrt(square) <= radius:
                    return members[i], members[j]
    return -1, -1
