"""The radios that a set uses, kept up to date while a search adds links and takes them out.

numba's cache misses an edit here for the kernels that call these; touch `local.py` too.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.ragged import Ragged
from suite.instances.rules.budgets import Budgets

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
    victims: Ints
    """Where `evictions` writes its answer."""


Books = Ledger | Budgets | None
"""What local search needs beside the conflicts: a ledger for radios, the budgets under SINR, or nothing."""


def ledger_for(budgets: Budgets) -> Books:
    """Empty books. Where only pairs conflict, the searches are compiled without any bookkeeping."""
    if not budgets.bind:
        return None
    if len(budgets.rooms):
        return budgets
    nodes, channels = len(budgets.radios), max(int(budgets.channels.max()) + 1, 1)
    scarce = (budgets.radios[budgets.ends] < channels) & (budgets.channels >= 0)[:, None]
    return Ledger(
        budgets,
        *Ragged.grouped(budgets.ends[scarce], np.nonzero(scarce)[0], nodes),
        busy=np.zeros(nodes, np.int32),
        holders=np.full((nodes, channels), -1, np.int32),
        victims=np.empty(2, np.int32),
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
    return lost, count
