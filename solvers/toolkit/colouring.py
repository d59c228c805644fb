"""A quick schedule for given airtimes: greedy fractional colouring."""

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.ragged import Ragged
from suite.instances.rules.budgets import Budgets, affords, spend
from suite.solvers.toolkit.channels import Channels

_LINKS_PER_STEP = 400


def colouring(channels: Channels, airtimes: Floats) -> tuple[Ragged, Floats]:
    """Sets of the instance and their durations, which give each radio link of the network its airtime."""
    wanted = np.flatnonzero((airtimes > 0) & ~channels.network.wired)
    links = channels.copies(wanted)
    graph = channels.instance.conflicts.subgraph(links)
    starts, members, durations = _colouring(
        graph.indptr, graph.indices, graph.budgets, airtimes[wanted], channels.count
    )
    return Ragged(starts, links[members]), durations


@njit(cache=True, nogil=True)
def _colouring(
    indptr: Offsets, indices: Ints, budgets: Budgets, left: Floats, copies: int
) -> tuple[Offsets, Ints, Floats]:
    """Sends the links with the most work left around them, until one of them is done, and so on.

    `left` has an entry for each link, and the graph has `copies` of each in a row, one for each channel.
    """
    starts, members, durations = [0], [0][:0], [0.0][:0]
    crowding, blocked = np.zeros(len(left)), np.zeros(len(left) * copies, np.int32)
    at_node, waiting = np.zeros(len(budgets.radios)), np.arange(len(left))
    on_channels = np.zeros(len(left), np.int32)
    for link, work in enumerate(left):
        _add_work(indptr, indices, budgets, copies, crowding, at_node, link, work)
    while len(waiting):
        leeway = np.empty(len(waiting))  # minus the work around each link
        for k in range(len(waiting)):
            leeway[k] = -crowding[waiting[k]]
            if len(at_node):
                sender, receiver = budgets.ends[waiting[k] * copies]
                leeway[k] -= copies * max(at_node[sender], at_node[receiver])
        waiting = waiting[np.argsort(leeway)]
        chosen = _first_fit(indptr, indices, budgets, copies, waiting, blocked, len(starts))
        chosen = chosen[np.argsort(chosen.astype(np.float64))]  # A sort of integers takes seconds to compile.

        needs = np.empty(len(chosen))
        for copy in chosen:
            on_channels[copy // copies] += 1
        for k, copy in enumerate(chosen):
            needs[k] = left[copy // copies] / on_channels[copy // copies]
        # In a large network several links finish in one step, or there would be too many steps.
        duration = needs[np.argsort(needs)[min(len(waiting) // _LINKS_PER_STEP, len(chosen) // 8)]]
        for k, copy in enumerate(chosen):
            link = copy // copies
            on_channels[link] = 0
            members.append(int(copy))
            sent = left[link] if needs[k] <= duration else duration
            left[link] -= sent
            _add_work(indptr, indices, budgets, copies, crowding, at_node, link, -sent)
        starts.append(len(members))
        durations.append(duration)
        waiting = waiting[left[waiting] > 0]
    return np.array(starts), np.array(members, np.int64), np.array(durations)


@njit(cache=True)
def _first_fit(
    indptr: Offsets, indices: Ints, budgets: Budgets, copies: int, order: Offsets, blocked: Ints, step: int
) -> Ints:
    """Each link in turn takes the first channel on which it fits. Then each may take another, and so on."""
    bind, chosen, count = len(budgets.channels) > 0, np.empty(len(order) * copies, np.int32), 0
    heard, busy = np.empty(len(chosen) if bind else 0), np.zeros(len(budgets.radios), np.int32)
    next_copy = np.zeros(len(order), np.int64)
    for _ in range(copies):
        count_before = count
        for k, link in enumerate(order):
            while next_copy[k] < copies:
                copy = link * copies + next_copy[k]
                next_copy[k] += 1
                if blocked[copy] != step and (
                    not bind or affords(budgets, chosen[:count], heard, busy, copy)
                ):
                    if bind:
                        spend(budgets, chosen[:count], heard, busy, copy)
                    chosen[count] = copy
                    count += 1
                    for other in indices[indptr[copy] : indptr[copy + 1]]:
                        blocked[other] = step
                    break
        if count == count_before:
            break
    return chosen[:count]


@njit(cache=True, inline="always")
def _add_work(
    indptr: Offsets,
    indices: Ints,
    budgets: Budgets,
    copies: int,
    crowding: Floats,
    at_node: Floats,
    link: int,
    work: float,
) -> None:
    """Books airtime that a link needs on itself, on the links that it conflicts with, and on its nodes."""
    crowding[link] += work
    for other in indices[indptr[link * copies] : indptr[link * copies + 1]]:
        crowding[other if copies == 1 else other // copies] += work
    for side in range(2 if len(at_node) else 0):
        node = budgets.ends[link * copies, side]
        at_node[node] += work / budgets.radios[node]
