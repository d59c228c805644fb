"""Bounds the heaviest set of a channel by covering its weights with cliques, and under SINR by branching.

Links come in the order of rising weight, so that the light ones are covered and the heavy ones branched on.
"""

from math import inf
from time import monotonic

import numpy as np
from numba import njit

from suite.instances.arrays import Bits, Bools, Floats, Offsets
from suite.instances.proofs.bits import lowest_bit

_ONE = np.uint64(1)
_PAIRS_PER_CALL = 20_000_000


def cover_bound(rows: Bits, weights: Floats) -> float:
    """No set weighs more than this. It takes no search, and may be half as much again as the heaviest."""
    return _cover(rows, weights.copy(), inf)


def branch(
    loads: Floats, weights: Floats, enough: float, too_much: float, deadline: float
) -> tuple[float, float]:
    """The weight of the heaviest set found, and a bound on all, which is infinite if the search ended early.

    A set is one in which no row of `loads` adds up to more than 1. The search seeks no bound below `enough`,
    and ends at a set that weighs more than `too_much`.
    """
    count, caused = len(weights), np.ascontiguousarray(loads.T)
    # An open subproblem has a row of the links that are chosen, and a row of those that may join them.
    stack, height, found = np.zeros((2 * count, 2, count), bool), 1, 0.0
    stack[0, 1] = True
    while height and found <= too_much and monotonic() < deadline:
        if height + count > len(stack):
            stack = np.concatenate([stack, np.zeros_like(stack[:count])])
        height, found = _explore(loads, caused, weights, stack, height, found, enough)
    return found, inf if height else max(found, enough)


@njit(cache=True)
def _explore(
    loads: Floats, caused: Floats, weights: Floats, stack: Bools, height: int, found: float, enough: float
) -> tuple[int, float]:
    """Works on the stack for a moment, or until it is nearly full. `caused` is the transpose of `loads`."""
    count, work = len(weights), 0
    chosen, joining, rooms = np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count)
    while height and work < _PAIRS_PER_CALL and height + count <= len(stack):
        height -= 1
        size, fitting, weight = 0, 0, 0.0
        for link in range(count):
            rooms[link] = 1.0
        for link in range(count):
            if stack[height, 0, link]:
                chosen[size], size, weight = link, size + 1, weight + weights[link]
                for other in range(count):
                    rooms[other] -= caused[link, other]
        for link in range(count):
            fits = stack[height, 1, link] and rooms[link] >= 0
            for k in range(size if fits else 0):
                fits &= loads[chosen[k], link] <= rooms[chosen[k]]
            joining[fitting] = link
            fitting += fits
        found, work = max(found, weight), work + fitting * fitting + 10 * count

        left = np.empty(fitting)
        for k in range(fitting):
            left[k] = weights[joining[k]]
        _cover(_clashes(loads, rooms, chosen[:size], joining[:fitting]), left, max(found, enough) - weight)
        # A heavier set has a link with weight left over. The branch of the last such link allows the others.
        for k in range(fitting):
            if left[k] > 0:
                for link in range(count):
                    stack[height, 0, link], stack[height, 1, link] = link == joining[k], False
                for j in range(size):
                    stack[height, 0, chosen[j]] = True
                for j in range(fitting):
                    stack[height, 1, joining[j]] = j < k or left[j] <= 0
                height += 1
    return height, found


@njit(cache=True)
def _clashes(loads: Floats, rooms: Floats, chosen: Offsets, joining: Offsets) -> Bits:
    """Two links clash if, beside the chosen ones, one drowns the other or both drown a chosen link."""
    count = len(joining)
    rows, marks = np.zeros((count, count // 64 + 1), np.uint64), np.empty(count, np.bool_)
    on_chosen = np.empty((len(chosen), count))
    for j in range(len(chosen)):
        for k in range(count):
            on_chosen[j, k] = loads[chosen[j], joining[k]]
    for one in range(count):
        link = joining[one]
        for other in range(count):
            marks[other] = loads[link, np.uint64(joining[other])] > rooms[link]
        for j in range(len(chosen)):
            room = rooms[chosen[j]] - on_chosen[j, one]
            if room < on_chosen[j, one]:  # Of two that drown it together, one takes over half of its room.
                for other in range(count):
                    marks[other] |= on_chosen[j, other] > room
        for other in range(count):
            rows[one, other >> 6] |= np.uint64(marks[other]) << np.uint64(other & 63)
            rows[other, one >> 6] |= np.uint64(marks[other]) << np.uint64(one & 63)
    return rows


@njit(cache=True)
def _cover(rows: Bits, left: Floats, allowance: float) -> float:
    """Takes the weights of cliques off `left`, up to `allowance` in all. Returns how much that was."""
    words, spent = rows.shape[1], 0.0
    uncovered, fitting = np.zeros(words, np.uint64), np.empty(words, np.uint64)
    clique = np.empty(len(left), np.int64)
    for link in range(len(left)):
        uncovered[link >> 6] |= _ONE << np.uint64(link & 63)
    for seed in range(len(left)):
        while 0 < left[seed] <= allowance - spent:
            for word in range(words):
                fitting[word] = uncovered[word]
            link, size, amount, first = seed, 0, left[seed], seed >> 6
            while first < words:
                clique[size], size, amount = link, size + 1, min(amount, left[link])
                fitting[link >> 6] &= ~(_ONE << np.uint64(link & 63))
                for word in range(first, words):
                    fitting[word] &= rows[link, word]
                while first < words and not fitting[first]:
                    first += 1
                if first < words:
                    link = 64 * first + int(np.int64(lowest_bit(fitting[first])))
            spent += amount
            for k in range(size):
                left[clique[k]] -= amount
                if left[clique[k]] <= 0:
                    uncovered[clique[k] >> 6] &= ~(_ONE << np.uint64(clique[k] & 63))
    return spent
