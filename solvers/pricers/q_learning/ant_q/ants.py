"""Ant-Q's inner loop. numba's cache misses a change to update.py: touch this file too."""

import numpy as np
from numba import njit
from numpy.random import Generator

from suite.instances import Floats, Ints, Offsets
from suite.solvers.pricers.q_learning.update import q_update


@njit(cache=True)
def colony_set(
    indptr: Offsets,
    indices: Ints,
    weights: Floats,
    heuristic: Floats,
    aq: Floats,
    rounds: int,
    ants: int,
    epsilon: float,
    rate: float,
    discount: float,
    rng: Generator,
) -> Ints:
    """The heaviest set that any ant built. `aq` changes in place.

    After each round comes the delayed reinforcement: the round's heaviest set pays its weight to its links.
    """
    best = np.empty(0, np.int32)
    for _ in range(rounds):
        winner = best[:0]
        for _ in range(ants):
            links = ant_set(indptr, indices, heuristic, aq, epsilon, rate, discount, rng)
            if weights[links].sum() > weights[winner].sum():
                winner = links
        reward = weights[winner].sum()
        for link in winner:
            aq[link] = q_update(aq[link], rate, reward, 0.0, 0.0)
        if reward > weights[best].sum():
            best = winner
    return best


@njit(cache=True)
def ant_set(
    indptr: Offsets,
    indices: Ints,
    heuristic: Floats,
    aq: Floats,
    epsilon: float,
    rate: float,
    discount: float,
    rng: Generator,
) -> Ints:
    """One ant's maximal set, in the order of its choices. The local update changes `aq` in place."""
    fitting, chosen = np.arange(len(aq)), np.empty(len(aq), np.int32)
    blocked, count = np.zeros(len(aq), np.bool_), 0
    while len(fitting):
        link = chosen[count] = _next_link(fitting, heuristic, aq, epsilon, rng)
        count += 1
        blocked[link] = True
        for other in indices[indptr[link] : indptr[link + 1]]:
            blocked[other] = True
        kept, best_next = 0, 0.0
        for other in fitting:
            if not blocked[other]:
                fitting[kept] = other
                kept, best_next = kept + 1, max(best_next, aq[other])
        fitting = fitting[:kept]
        aq[link] = q_update(aq[link], rate, 0.0, discount, best_next)
    return chosen[:count]


@njit(cache=True)
def _next_link(fitting: Offsets, heuristic: Floats, aq: Floats, epsilon: float, rng: Generator) -> int:
    """The link with the most AQ times heuristic value, or with chance `epsilon` one drawn in proportion."""
    best, most, total = fitting[0], 0.0, 0.0
    for link in fitting:
        appeal = aq[link] * heuristic[link]
        total += appeal
        if appeal > most:
            best, most = link, appeal
    if rng.random() < epsilon:
        total *= rng.random()
        for link in fitting:
            total -= aq[link] * heuristic[link]
            if total < 0:
                return link
    return best
