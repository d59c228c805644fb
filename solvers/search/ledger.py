"""What a set has spent of the budgets, kept up to date while a search adds links and takes them out.

numba's cache misses an edit here for the kernels that call these; touch `local.py` too.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.ragged import Ragged
from suite.instances.rules.budgets import Budgets, interference


class Ledger(NamedTuple):
    """The books of one set at a time. A search leaves them empty when it ends."""

    budgets: Budgets
    node_starts: Offsets
    node_links: Ints
    """With `node_starts`, the links that compete for each node's radios."""
    chosen: Ints
    count: Offsets
    """One number: how many of `chosen` are in use."""
    heard: Floats
    """For each chosen link, the interference at its receiver."""
    busy: Ints
    """For each node, the radios in use."""
    holders: Ints
    """For each node and channel, the chosen link that is there, or -1."""
    marks: Offsets
    """Scratch space, with a number per link and a counter at the end."""
    victims: Ints
    """Scratch space for `evictions`."""


def ledger_for(budgets: Budgets) -> Ledger | None:
    """Empty books, or None if only pairs conflict. The searches are then compiled without any bookkeeping."""
    if not budgets.bind:
        return None
    size, nodes, channels = len(budgets.channels), len(budgets.radios), int(budgets.channels.max()) + 1
    scarce = (budgets.radios[budgets.ends] < channels) & (budgets.channels >= 0)[:, None]
    return Ledger(
        budgets,
        *Ragged.grouped(budgets.ends[scarce], np.nonzero(scarce)[0], nodes),
        chosen=np.empty(size, np.int32),
        count=np.zeros(1, np.int64),
        heard=np.zeros(size),
        busy=np.zeros(nodes, np.int32),
        holders=np.full((nodes, max(channels, 1)), -1, np.int32),
        marks=np.zeros(size + 1, np.int64),
        victims=np.empty(size, np.int32),
    )


@njit(cache=True)
def book(ledger: Ledger, link: int, entering: bool) -> None:
    """Notes that the link enters the set, or leaves it."""
    budgets, chosen, heard = ledger.budgets, ledger.chosen, ledger.heard
    channel, sign = budgets.channels[link], 1 if entering else -1
    if channel < 0:
        return
    for side in range(2):
        node = budgets.ends[link, side]
        ledger.busy[node] += sign
        ledger.holders[node, channel] = link if entering else -1
    if not len(budgets.rooms):
        return
    count, own = ledger.count[0], 0.0
    if not entering:
        count -= 1
        for place in range(count):
            if chosen[place] == link:
                chosen[place] = chosen[count]
    for place in range(count):
        heard[chosen[place]] += sign * interference(budgets, link, chosen[place])
        own += interference(budgets, chosen[place], link)
    chosen[count], heard[link], ledger.count[0] = link, own, count + entering


@njit(cache=True, inline="always")
def radio_victims(ledger: Ledger, weights: Floats, link: int) -> tuple[int, int]:
    """The lightest links that have to give up a radio at the link's two ends, or -1."""
    budgets, first, second = ledger.budgets, -1, -1
    channel = budgets.channels[link]
    for side in range(2 if channel >= 0 else 0):
        node, lightest = budgets.ends[link, side], -1
        # A link on the same channel is a conflict, and frees its radio anyway.
        if ledger.busy[node] >= budgets.radios[node] and ledger.holders[node, channel] < 0:
            for other_channel in range(ledger.holders.shape[1]):
                holder = ledger.holders[node, other_channel]
                if holder >= 0 and holder == first:
                    lightest = -1
                    break
                if holder >= 0 and (lightest < 0 or weights[holder] < weights[lightest]):
                    lightest = holder
        first, second = (lightest, second) if side == 0 else (first, lightest)
    return first, second


@njit(cache=True)
def evictions(ledger: Ledger, rivals: Ints, weights: Floats, link: int, most: float) -> tuple[float, int]:
    """The weight and number of the links that have to leave for this one, besides its conflicting `rivals`.

    They are written to `ledger.victims`. The choice is greedy, and stops once they weigh more than `most`.
    """
    budgets, victims, marks = ledger.budgets, ledger.victims, ledger.marks
    lost, count = 0.0, 0
    for victim in radio_victims(ledger, weights, link):
        if victim >= 0:
            victims[count], lost, count = victim, lost + weights[victim], count + 1
    if not len(budgets.rooms) or budgets.channels[link] < 0 or lost > most:
        return lost, count

    marks[-1] += 1
    leaving, chosen = marks[-1], ledger.chosen[: ledger.count[0]]
    for other in rivals:
        marks[np.uint32(other)] = leaving
    for k in range(count):
        marks[victims[k]] = leaving
    # First make the channel quiet enough for the link, by evicting what is loudest for its weight.
    while lost <= most:
        own, loudest, worst = 0.0, -1, 0.0
        for other in chosen:
            if marks[other] != leaving:
                noise = interference(budgets, other, link)
                own += noise
                if noise > worst * max(weights[other], 1e-300):
                    loudest, worst = other, noise / max(weights[other], 1e-300)
        if own <= budgets.rooms[link]:
            break
        marks[loudest], victims[count] = leaving, loudest
        lost, count = lost + weights[loudest], count + 1
    # Then evict those for which the link is too loud.
    for other in chosen:
        if marks[other] != leaving and lost <= most:
            noise = ledger.heard[other] + interference(budgets, link, other)
            if noise > budgets.rooms[other]:
                for gone in chosen:
                    if marks[gone] == leaving:
                        noise -= interference(budgets, gone, other)
            if noise > budgets.rooms[other]:
                marks[other], victims[count] = leaving, other
                lost, count = lost + weights[other], count + 1
    return lost, count
