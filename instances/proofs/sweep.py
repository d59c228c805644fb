"""The weight of the heaviest set where only pairs clash, by dynamic programming along the network.

The links are decided in order. All that matters of the decisions so far is which later links they block, and
of the choices that block the same ones only the heaviest is kept. Ties, which are many at good prices, thus
cost nothing. The states are few if links that clash are close in the order.
"""

from math import inf
from time import monotonic

import numpy as np
from numba import njit

from suite.instances.arrays import Bits, Bools, Floats, Offsets
from suite.instances.proofs.bits import lowest_bit

_ONE = np.uint64(1)
_MOST_WAITING_BYTES = 600_000_000


def sweep(rows: Bits, weights: Floats, deadline: float, most_states: float = inf) -> tuple[float, int]:
    """The weight, which is infinite if the time, the states or the memory ran out, and the states visited.

    A state waits at the first link that it leaves free. It has the blocked links from that link's word on.
    """
    count = len(weights)
    last_words = rows.shape[1] - (rows[:, ::-1] != 0).argmax(axis=1)
    span = int((last_words - np.arange(count) // 64).max()) + 1
    rows = np.pad(rows, ((0, 0), (0, span)))
    waiting = {0: [(np.zeros((1, span), np.uint64), np.zeros(1))]}
    heaviest, visited, held = 0.0, 0, 1
    for link in range(count):
        if link not in waiting:
            continue
        states, values = (np.concatenate(arrays) for arrays in zip(*waiting.pop(link), strict=True))
        full = 8 * (span + 1) * (held + 5 * len(values)) > _MOST_WAITING_BYTES
        if full or visited > most_states or monotonic() > deadline:
            return inf, visited
        held -= len(values)
        kept = _distinct(states, values)
        own = rows[link, link // 64 : link // 64 + span]
        states, values, ends = _decided(states, values, kept, link % 64, own, weights[link])
        visited, heaviest = visited + len(kept), max(heaviest, float(values.max()))
        for bit in np.flatnonzero(np.diff(ends)).tolist():
            if (following := link - link % 64 + bit) < count:
                start, end = ends[bit : bit + 2].tolist()
                waiting.setdefault(following, []).append((states[start:end].copy(), values[start:end].copy()))
                held += end - start
    return heaviest, visited


@njit(cache=True)
def _distinct(states: Bits, values: Floats) -> Offsets:
    """The first of each kind of state, which is given the highest value of its kind."""
    slots = 4
    while slots < 2 * len(values):
        slots *= 2
    table, kept, count = np.zeros(slots, np.int32), np.empty(len(values), np.int64), 0
    for state in range(len(values)):
        code = _ONE
        for word in range(states.shape[1]):
            code = (code + states[state, word]) * np.uint64(0xD6E8FEB86659FD93)
            code ^= code >> np.uint64(32)
        slot = np.int64(code) & (slots - 1)
        while table[slot]:
            known, same = table[slot] - 1, True
            for word in range(states.shape[1]):
                same &= states[known, word] == states[state, word]
            if same:
                values[known] = max(values[known], values[state])
                break
            slot = (slot + 1) & (slots - 1)
        if not table[slot]:
            table[slot], kept[count] = state + 1, state
            count += 1
    return kept[:count]


@njit(cache=True)
def _decided(
    states: Bits, values: Floats, kept: Offsets, bit: int, own: Bits, weight: float
) -> tuple[Bits, Floats, Offsets]:
    """Each kept state without the link at `bit` and with it, sorted by their first free bit.

    Those whose first free bit is `b` lie between the offsets `b` and `b + 1`.
    """
    span = states.shape[1]
    blocks, firsts = np.zeros((2, span), np.uint64), np.empty((len(kept), 2), np.int64)
    blocks[0, 0] = _ONE << np.uint64(bit)
    for word in range(span):
        blocks[1, word] = own[word]
    offsets = np.zeros(64 * span + 2, np.int64)
    for k in range(len(kept)):
        for taken in range(2):
            word = 0  # The last word is always free.
            while not ~(states[kept[k], word] | blocks[taken, word]):
                word += 1
            free = ~(states[kept[k], word] | blocks[taken, word])
            firsts[k, taken] = 64 * word + np.int64(lowest_bit(free))
            offsets[firsts[k, taken] + 2] += 1
    for place in range(1, len(offsets)):
        offsets[place] += offsets[place - 1]
    new_states, new_values = np.zeros((2 * len(kept), span), np.uint64), np.empty(2 * len(kept))
    for k in range(len(kept)):
        for taken in range(2):
            place, skipped = offsets[firsts[k, taken] + 1], firsts[k, taken] // 64
            offsets[firsts[k, taken] + 1] += 1
            new_values[place] = values[kept[k]] + taken * weight
            for word in range(skipped, span):
                new_states[place, word - skipped] = states[kept[k], word] | blocks[taken, word]
    return new_states, new_values, offsets[:-1]


@njit(cache=True)
def drop_dominated(rows: Bits, weights: Floats, candidates: Offsets, kept: Bools) -> bool:
    """Clears `kept` for candidates that some heaviest set does without, and says whether it did.

    A set can trade a link for a rival that weighs as much as the link and all that only the rival blocks.
    """
    left = np.zeros(rows.shape[1], np.uint64)
    for link in range(len(kept)):
        left[link // 64] |= np.uint64(kept[link]) << np.uint64(link % 64)
    changed = False
    for link in candidates:
        for word in range(len(left)):
            rivals = rows[link, word] & left[word]
            while rivals and kept[link]:
                rival = 64 * word + np.int64(lowest_bit(rivals))
                rivals &= rivals - _ONE
                gain = weights[rival] - weights[link] if rival != link else -1.0
                for other in range(len(left) if gain >= 0 else 0):
                    lost = rows[rival, other] & ~rows[link, other] & left[other]
                    while lost and gain >= 0:
                        gain -= weights[64 * other + np.int64(lowest_bit(lost))]
                        lost &= lost - _ONE
                if gain >= 0:
                    kept[link], changed = False, True
                    left[link // 64] &= ~(_ONE << np.uint64(link % 64))
    return changed
