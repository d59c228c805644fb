"""Local search for heavy sets under SINR, by ruin and recreate.

Summed interference keeps out most of the links that no single conflict would, so the gains by which the
search in `local.py` steers say little here. This one keeps what each node hears instead. A kick forces one
link in, evicts what has to leave for it, and refills the set greedily.

numba's cache misses an edit here for the kernels that call these; touch `local.py` too.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.rules.budgets import Budgets
from suite.solvers.search.ledger import lean_kernel

_LIGHT = 1e-3
"""Links below this share of the greatest weight only fill the set up at the end."""
_MOST_LOSS = 2.5
"""A kick is given up once the evicted links weigh this many times as much as the one that enters."""
_TEMPERATURE = 0.08
"""The mean loss that the first kick may cause, as a share of its link's weight. It falls to 0."""

_WHOLE_FIELDS = [(name, np.uint32) for name in ("number", "sender", "receiver", "channel")]
_LINK = np.dtype((np.record, [*_WHOLE_FIELDS, ("weight", float), ("power", float), ("room", float)]))
"""A link as the search holds it. In a set, `room` is the further interference that it can bear."""


class _Network(NamedTuple):
    gains: Floats
    radios: Ints
    indptr: Offsets
    indices: Ints
    """With `indptr`, the conflicts. They are empty for a search that need not look at them."""


@njit(cache=True)
def refilled(
    indptr: Offsets, indices: Ints, budgets: Budgets, weights: Floats, start: Ints, kicks: Floats
) -> Ints:
    """A set at least as heavy as `start`, sorted. Each kick is a number in [0, 1)."""
    # Only listed conflicts are not implied by the interference. They are rare, and slow to look up.
    for conflicts in indices[:0], indices:
        found = _search(
            _Network(budgets.gains, budgets.radios, indptr, conflicts), budgets, weights, start, kicks
        )
        inside, clashes = np.zeros(len(weights), np.bool_), False
        for link in found:
            inside[link] = True
        for link in found:
            for other in indices[indptr[link] : indptr[link + 1]]:
                clashes |= inside[np.uint32(other)]
        if not clashes:
            break
    gain = 0.0
    for link, weight in enumerate(weights):
        inside[link] |= budgets.channels[link] < 0 and weight > 0
        gain += weight * inside[link]
    for link in start:
        gain -= weights[link]
    if gain < 0:  # The light links of `start` were better than those that took their place.
        inside[:] = False
        for link in start:
            inside[link] = True
    return np.flatnonzero(inside).astype(np.int32)


@njit(cache=True)
def _search(network: _Network, budgets: Budgets, weights: Floats, start: Ints, kicks: Floats) -> Ints:
    """Simulated annealing over kicks, which choose their link in proportion to its weight."""
    least, channels = 0.0, 1
    for link, weight in enumerate(weights):
        if budgets.channels[link] >= 0:
            least, channels = max(least, _LIGHT * weight), max(channels, budgets.channels[link] + 1)
    links, totals = np.empty(len(weights), _LINK), np.empty(len(weights))
    zero = np.int64(0)  # For a literal 0, numba would compile each kernel once more.
    heavy, light, total = zero, len(weights), 0.0  # Heavy links are at the front, light ones at the back.
    for link, weight in enumerate(weights):
        if weight > least and budgets.channels[link] >= 0:
            _describe(links, heavy, budgets, link, weight)
            total += weight
            totals[heavy], heavy = total, heavy + 1
        elif weight > 0 and budgets.channels[link] >= 0:
            light -= 1
            _describe(links, light, budgets, link, weight)

    most, nodes = channels * len(network.radios) // 2 + 2, len(network.radios)
    chosen, trial, best = np.empty(most, _LINK), np.empty(most, _LINK), np.empty(most, _LINK)
    heard, trial_heard = np.zeros((channels, nodes)), np.empty((channels, nodes))
    waiting, count = np.empty(len(weights), np.uint32), zero
    for link in start:
        if weights[link] > least and budgets.channels[link] >= 0:
            _describe(trial, zero, budgets, np.int64(link), weights[link])
            count = _enter(network, chosen, count, heard, trial, zero)
    count = _refill(network, chosen, count, heard, links[:heavy], waiting)
    best_count = _copy(chosen, count, heard[:0], best, heard)
    best_weight = weight = _weight(chosen, count)

    for done, kick in enumerate(kicks[: len(kicks) if heavy else 0]):
        place = min(np.searchsorted(totals[:heavy], kick * total), heavy - 1)
        _copy(chosen, count, heard[:0], trial, heard)
        kept = _make_room(network, trial, count, links, place)
        if kept < 0:
            continue
        _copy(chosen, zero, heard, trial, trial_heard)
        for k in range(kept, count):
            _radiate(network, trial_heard, trial, k, -1.0)
        kept = _enter(network, trial, kept, trial_heard, links, place)
        kept = _refill(network, trial, kept, trial_heard, links[:heavy], waiting)
        chance = 1 - kick * 2**20 % 1  # The kick's later digits serve as a second random number.
        bearable = -np.log(chance) * _TEMPERATURE * links[place].weight * (1 - done / len(kicks))
        if _weight(trial, kept) >= weight - bearable:
            count, weight = _copy(trial, kept, trial_heard, chosen, heard), _weight(trial, kept)
            if weight > best_weight:
                best_count, best_weight = _copy(chosen, count, heard[:0], best, heard), weight

    heard[:] = 0.0
    for k in range(best_count):
        _radiate(network, heard, best, k, 1.0)
    found = np.empty(_refill(network, best, best_count, heard, links[light:], waiting), np.int32)
    for k in range(len(found)):
        found[k] = best[k].number
    return found


@lean_kernel
def _describe(links: np.ndarray, place: int, budgets: Budgets, number: int, weight: float) -> None:
    link = links[place]
    link.number, link.channel, link.weight = number, budgets.channels[number], weight
    link.sender, link.receiver = budgets.ends[number, 0], budgets.ends[number, 1]
    link.power, link.room = budgets.powers[number], budgets.rooms[number]


@lean_kernel
def _copy(chosen: np.ndarray, count: int, heard: Floats, to_chosen: np.ndarray, to_heard: Floats) -> int:
    for k in range(count):
        to_chosen[k] = chosen[k]
    for channel in range(len(heard)):
        for node in range(heard.shape[1]):
            to_heard[channel, node] = heard[channel, node]
    return count


@lean_kernel
def _weight(chosen: np.ndarray, count: int) -> float:
    total = 0.0
    for k in range(count):
        total += chosen[k].weight
    return total


@lean_kernel
def _interference(gains: Floats, sending: np.record, listening: np.record) -> float:
    return gains[sending.sender, listening.receiver] * sending.power * (sending.channel == listening.channel)


@lean_kernel
def _radiate(network: _Network, heard: Floats, links: np.ndarray, place: int, sign: float) -> None:
    """Adds the link's signal to what the nodes hear. Rounding piles up there, so it only nominates links."""
    link = links[place]
    levels, gains, power = heard[link.channel], network.gains[link.sender], sign * link.power
    for node in range(len(levels)):
        levels[node] += power * gains[node]


@lean_kernel
def _enter(
    network: _Network, chosen: np.ndarray, count: int, heard: Floats, links: np.ndarray, place: int
) -> int:
    """Puts a link that fits into the set. Returns the new count."""
    chosen[count] = links[place]
    link = chosen[count]
    for k in range(count):
        link.room -= _interference(network.gains, chosen[k], link)
        chosen[k].room -= _interference(network.gains, link, chosen[k])
    _radiate(network, heard, links, place, 1.0)
    return count + 1


@lean_kernel
def _refill(
    network: _Network, chosen: np.ndarray, count: int, heard: Floats, links: np.ndarray, waiting: Ints
) -> int:
    """Puts in the heaviest of the links that fits, again and again. Returns the new count."""
    left = len(links)
    for k in range(left):
        waiting[k] = k
    while left:
        quiet = 0
        for k in range(left):
            link = links[waiting[k]]
            waiting[quiet] = waiting[k]
            quiet += heard[link.channel, link.receiver] <= link.room
        left, heaviest = 0, -1
        for k in range(quiet):
            if not _overloads(network.gains, chosen, count, links[waiting[k]]):
                waiting[left] = waiting[k]
                if heaviest < 0 or links[waiting[left]].weight > links[waiting[heaviest]].weight:
                    heaviest = left
                left += 1
        if left:
            place, left = np.int64(waiting[heaviest]), left - 1
            waiting[heaviest] = waiting[left]
            if _obstacle(network, chosen, count, links[place]) < 0:
                count = _enter(network, chosen, count, heard, links, place)
    return count


@lean_kernel
def _overloads(gains: Floats, chosen: np.ndarray, count: int, link: np.record) -> bool:
    for k in range(count):  # noqa: SIM110, since numba has no generator expressions
        if _interference(gains, link, chosen[k]) > chosen[k].room:
            return True
    return False


@lean_kernel
def _obstacle(network: _Network, chosen: np.ndarray, count: int, link: np.record) -> int:
    """The place of a chosen link that should leave so that this one can be received, or -1."""
    for node in link.sender, link.receiver:
        busy, lightest = 0, -1
        for k in range(count):
            if chosen[k].sender == node or chosen[k].receiver == node:
                if chosen[k].channel == link.channel:
                    return k
                busy += 1
                if lightest < 0 or chosen[k].weight < chosen[lightest].weight:
                    lightest = k
        if busy >= network.radios[node]:
            return lightest
    for other in network.indices[network.indptr[link.number] : network.indptr[link.number + 1]]:
        for k in range(count):
            if chosen[k].number == other:
                return k
    noise, loudest, worst = 0.0, -1, 0.0
    for k in range(count):
        level = _interference(network.gains, chosen[k], link)
        if level > link.room:
            return k
        noise += level
        if level > worst * chosen[k].weight:  # the loudest for its weight
            loudest, worst = k, level / chosen[k].weight
    return loudest if noise > link.room else -1


@lean_kernel
def _make_room(network: _Network, chosen: np.ndarray, count: int, links: np.ndarray, place: int) -> int:
    """Moves the links that must leave for this one to the back. Returns how many stay, or -1 to give up."""
    link, lost, spare = links[place], 0.0, len(chosen) - 1
    while True:
        victim = _obstacle(network, chosen, count, link)
        for k in range(count if victim < 0 else 0):
            overloaded = _interference(network.gains, link, chosen[k]) > chosen[k].room
            if overloaded and (victim < 0 or chosen[k].weight < chosen[victim].weight):
                victim = k
        if victim < 0:
            return count
        lost, count = lost + chosen[victim].weight, count - 1
        if lost > _MOST_LOSS * link.weight or chosen[victim].number == link.number:
            return -1
        chosen[spare] = chosen[victim]
        chosen[victim] = chosen[count]
        chosen[count] = chosen[spare]
        for k in range(count):
            chosen[k].room += _interference(network.gains, chosen[count], chosen[k])
