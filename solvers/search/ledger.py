"""What a set has spent of the budgets, kept up to date while a search adds links and takes them out.

numba's cache misses an edit here for the kernels that call these; touch `local.py` too.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.ragged import Ragged
from suite.instances.rules.budgets import Budgets

_LINK, _SENDER, _RECEIVER = range(3)
_POWER, _ROOM, _HEARD, _TOWARDS, _FROM = range(5)
_GONE = -1.0

lean_kernel = njit(cache=True, _nrt=False)  # type: ignore[call-overload]
"""Compiles a kernel that allocates nothing, without counting references to its arrays at every call."""


class Ledger(NamedTuple):
    """The books of one set at a time. A search leaves them empty when it ends."""

    budgets: Budgets
    node_starts: Offsets
    node_links: Ints
    """With `node_starts`, the links that compete for each node's radios."""
    busy: Ints
    """For each node, the radios in use."""
    holders: Ints
    """For each node and channel, the chosen link that is there, or -1."""
    counts: Offsets
    """Under SINR: for each channel, how many links are chosen."""
    chosen: Ints
    """For each channel and chosen link: the link, its transmitter and its receiver."""
    levels: Floats
    """Beside `chosen`: its power, its room, what it hears, and two numbers of scratch space."""
    victims: Ints
    """Where `evictions` writes its answer."""


def ledger_for(budgets: Budgets) -> Ledger | None:
    """Empty books, or None if only pairs conflict. The searches are then compiled without any bookkeeping."""
    if not budgets.bind:
        return None
    nodes, channels = len(budgets.radios), max(int(budgets.channels.max()) + 1, 1)
    scarce = (budgets.radios[budgets.ends] < channels) & (budgets.channels >= 0)[:, None]
    most = nodes // 2 + 1 if len(budgets.rooms) else 0
    return Ledger(
        budgets,
        *Ragged.grouped(budgets.ends[scarce], np.nonzero(scarce)[0], nodes),
        busy=np.zeros(nodes, np.int32),
        holders=np.full((nodes, channels), -1, np.int32),
        counts=np.zeros(channels, np.int64),
        chosen=np.empty((channels, most, 3), np.int32),
        levels=np.empty((channels, most, 5)),
        victims=np.empty(most + 2, np.int32),
    )


@lean_kernel
def book(ledger: Ledger, link: int, entering: bool) -> None:
    """Notes that the link enters the set, or leaves it."""
    budgets = ledger.budgets
    channel, sign = budgets.channels[link], 1 if entering else -1
    if channel < 0:
        return
    sender, receiver = budgets.ends[link, 0], budgets.ends[link, 1]
    for node in sender, receiver:
        ledger.busy[node] += sign
        ledger.holders[node, channel] = link if entering else -1
    if not len(budgets.rooms):
        return
    chosen, levels, count = ledger.chosen[channel], ledger.levels[channel], ledger.counts[channel]
    if not entering:
        count -= 1
        for k in range(count):
            if chosen[k, _LINK] == link:  # The last one takes its place.
                for column in range(3):
                    chosen[k, column], levels[k, column] = chosen[count, column], levels[count, column]
    heard = 0.0
    for k in range(count):
        levels[k, _HEARD] += sign * budgets.gains[sender, chosen[k, _RECEIVER]] * budgets.powers[link]
        heard += budgets.gains[receiver, chosen[k, _SENDER]] * levels[k, _POWER]
    chosen[count, _LINK], chosen[count, _SENDER], chosen[count, _RECEIVER] = link, sender, receiver
    levels[count, _POWER], levels[count, _ROOM] = budgets.powers[link], budgets.rooms[link]
    levels[count, _HEARD], ledger.counts[channel] = heard, count + entering


@lean_kernel
def evictions(ledger: Ledger, weights: Floats, link: int, most: float) -> tuple[float, int]:
    """The weight and number of the links that have to leave for this one, besides those it conflicts with.

    They are written to `ledger.victims`. The choice is greedy, and stops once they weigh more than `most`.
    """
    channel = ledger.budgets.channels[link]
    if channel < 0:
        return 0.0, 0
    lost, count = 0.0, 0
    for side in range(2):
        node, lightest = ledger.budgets.ends[link, side], -1
        # A link on the same channel is a conflict, and frees its radio anyway.
        if ledger.busy[node] >= ledger.budgets.radios[node] and ledger.holders[node, channel] < 0:
            for holder in ledger.holders[node]:
                if count and holder == ledger.victims[0]:
                    lightest = -1
                    break
                if holder >= 0 and (lightest < 0 or weights[holder] < weights[lightest]):
                    lightest = holder
        if lightest >= 0:
            ledger.victims[count], lost, count = lightest, lost + weights[lightest], count + 1
    if len(ledger.budgets.rooms) and lost <= most:
        return _evictions_under_sinr(ledger, weights, link, most, lost, count)
    return lost, count


@lean_kernel
def _evictions_under_sinr(
    ledger: Ledger, weights: Floats, link: int, most: float, lost: float, count: int
) -> tuple[float, int]:
    budgets, channel = ledger.budgets, ledger.budgets.channels[link]
    chosen, levels, size = ledger.chosen[channel], ledger.levels[channel], ledger.counts[channel]
    sender, receiver, room = budgets.ends[link, 0], budgets.ends[link, 1], budgets.rooms[link]
    at_sender, at_receiver = ledger.holders[sender, channel], ledger.holders[receiver, channel]
    heard, overloads = 0.0, False
    for k in range(size):
        towards = budgets.gains[sender, chosen[k, _RECEIVER]] * budgets.powers[link]
        loudness = budgets.gains[receiver, chosen[k, _SENDER]] * levels[k, _POWER]
        shares_node = (chosen[k, _LINK] == at_sender) | (chosen[k, _LINK] == at_receiver)
        conflicts = shares_node | (loudness > room) | (towards > levels[k, _ROOM])
        levels[k, _TOWARDS], levels[k, _FROM] = towards, _GONE if conflicts else loudness
        heard += 0.0 if conflicts else loudness
        overloads |= (not conflicts) & (levels[k, _HEARD] + towards > levels[k, _ROOM])

    # First make the channel quiet enough for the link, by evicting what is loudest for its weight.
    while heard > room and lost <= most:
        loudest, worst = -1, -1.0
        for k in range(size):
            if levels[k, _FROM] > worst * max(weights[chosen[k, _LINK]], 1e-200) and levels[k, _FROM] > 0:
                loudest, worst = k, levels[k, _FROM] / max(weights[chosen[k, _LINK]], 1e-200)
        if loudest < 0:  # What is left of `heard` is rounding.
            break
        heard, levels[loudest, _FROM] = heard - levels[loudest, _FROM], _GONE
        ledger.victims[count], lost, count = (
            chosen[loudest, _LINK],
            lost + weights[chosen[loudest, _LINK]],
            count + 1,
        )

    # Then evict those for which the link is too loud, even with the others gone.
    for k in range(size if overloads else 0):
        noise = levels[k, _HEARD] + levels[k, _TOWARDS]
        if noise > levels[k, _ROOM] and levels[k, _FROM] != _GONE and lost <= most:
            for j in range(size):
                if levels[j, _FROM] == _GONE:
                    noise -= budgets.gains[chosen[k, _RECEIVER], chosen[j, _SENDER]] * levels[j, _POWER]
            if noise > levels[k, _ROOM]:
                levels[k, _FROM] = _GONE
                ledger.victims[count], lost, count = (
                    chosen[k, _LINK],
                    lost + weights[chosen[k, _LINK]],
                    count + 1,
                )
    return lost, count
