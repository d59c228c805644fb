"""Local search for heavy sets. It is quick and usually right, but proves nothing."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import njit
from numba.extending import overload

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.rules.budgets import Budgets
from suite.instances.rules.conflicts import ConflictGraph
from suite.solvers.search.ledger import Books, Ledger, book, evictions, lean_kernel, ledger_for
from suite.solvers.search.refilling import refilled

_INSIDE = 1 << 30
_NO_LINK: Any = np.int64(-1)
"""Links go from kernel to kernel as int64, since numba compiles one for each type, and for each literal."""
_MOST_DENSE_LINKS = 3000
"""Of a network too dense to list its conflicts, only so many of the heaviest links are searched."""


def heavy_set(conflicts: ConflictGraph, weights: Floats, rng: np.random.Generator, kicks: int = 500) -> Ints:
    """A heavy set among the links of positive weight, not filled up."""
    support = np.flatnonzero(weights > 0).astype(np.int32)
    if not conflicts.listed:
        support = np.sort(support[np.argsort(-weights[support], kind="stable")[:_MOST_DENSE_LINKS]])
    graph = conflicts.subgraph(support)
    start, ledger = np.array(graph.greedy(weights[support]), np.int32), ledger_for(graph.budgets)
    return support[improved(graph.indptr, graph.indices, ledger, weights[support], start, rng.random(kicks))]


def heavy_maximal_set(
    conflicts: ConflictGraph, scores: Floats, weights: Floats, rng: np.random.Generator, kicks: int = 500
) -> list[int]:
    """A set that is heavy under `scores`, filled up to a maximal one by `weights`."""
    return conflicts.fill(heavy_set(conflicts, scores, rng, kicks), weights)


def improved(
    indptr: Offsets, indices: Ints, books: Books, weights: Floats, start: Ints, kicks: Floats
) -> Ints:
    """A set at least as heavy as `start`, sorted. Each kick is a number in [0, 1). Kernels may call this."""
    search: Callable[..., Ints] = refilled if isinstance(books, Budgets) else _improved_by_gains
    return search(indptr, indices, books, weights, start, kicks)


@overload(improved)
def _compiled_improved(indptr, indices, books, weights, start, kicks):  # type: ignore[no-untyped-def]
    """Chooses by the type of the books, so that only the search for the network's rules is compiled."""
    search = refilled if getattr(books, "instance_class", None) is Budgets else _improved_by_gains
    return lambda indptr, indices, books, weights, start, kicks: search(
        indptr, indices, books, weights, start, kicks
    )


@njit(cache=True, nogil=True)
def _improved_by_gains(
    indptr: Offsets, indices: Ints, ledger: Ledger | None, weights: Floats, start: Ints, kicks: Floats
) -> Ints:
    """The search for pairwise conflicts and radios.

    First, links that outweigh those which keep them out are put in. Then each kick, a number in [0, 1),
    forces one link in; the search mends the set around it, and goes back if the set got lighter.
    """
    size = len(weights)
    gains = weights.copy()  # a link's weight, less that of the chosen links which it conflicts with
    holds = np.zeros(size, np.int32)  # not 0 if a link is in the set, or may not enter it for now
    flips = np.empty(3 * size + 64, np.int32)
    noise = 1e-13 * np.abs(weights).sum()
    for link in start:
        _flip(indptr, indices, ledger, weights, holds, gains, link)
    for link in range(size):
        gain = gains[link]
        if (
            not holds[link]
            and gain > noise
            and (ledger is None or evictions(ledger, weights, link, gain)[0] < gain - noise)
        ):
            _insert(indptr, indices, ledger, weights, holds, gains, link, noise, flips)
    for kick in kicks[: len(kicks) if size else 0]:
        link = int(kick * size)
        if not holds[link] and weights[link] > 0:
            rivals = indices[indptr[link] : indptr[link + 1]]
            for other in rivals:
                holds[other] += 1
            gain, count = _insert(indptr, indices, ledger, weights, holds, gains, link, noise, flips)
            for other in rivals:
                holds[other] -= 1
            for k in range(count if gain < -noise else 0):
                # The books have to be undone in reverse, so that they always describe a valid set.
                _flip(
                    indptr,
                    indices,
                    ledger,
                    weights,
                    holds,
                    gains,
                    flips[k if ledger is None else count - 1 - k],
                )
    found = np.flatnonzero(holds).astype(np.int32)
    if ledger is not None:
        for link in found:
            book(ledger, np.int64(link), np.False_)
    return found


@lean_kernel
def _insert(
    indptr: Offsets,
    indices: Ints,
    ledger: Ledger | None,
    weights: Floats,
    holds: Ints,
    gains: Floats,
    link: int,
    noise: float,
    flips: Ints,
) -> tuple[float, int]:
    """Puts the link in, then the best link near each evicted one while that gains. Logs to `flips`."""
    total, count, mended = 0.0, 0, 0
    while link >= 0 and count + indptr[link + 1] - indptr[link] < len(flips) - len(weights):
        total += gains[link]
        for other in indices[indptr[link] : indptr[link + 1]]:
            if holds[other] >= _INSIDE:
                _flip(indptr, indices, ledger, weights, holds, gains, other)
                flips[count] = other
                count += 1
        if ledger is not None:
            lost, victims = evictions(ledger, weights, link, np.inf)
            total -= lost
            for victim in ledger.victims[:victims]:
                _flip(indptr, indices, ledger, weights, holds, gains, victim)
                flips[count] = victim
                count += 1
        _flip(indptr, indices, ledger, weights, holds, gains, link)
        flips[count] = link
        count += 1

        link, best = _NO_LINK, noise
        while link < 0 and mended < count:
            evicted = int(np.int64(flips[mended]))
            if holds[evicted] < _INSIDE:
                nearby = indices[indptr[evicted] : indptr[evicted + 1]]
                link, best = _best_of(nearby, ledger, weights, holds, gains, link, best, _NO_LINK)
                if ledger is not None:  # The radios that it has freed can serve other channels.
                    for node in ledger.budgets.ends[evicted]:
                        nearby = ledger.node_links[ledger.node_starts[node] : ledger.node_starts[node + 1]]
                        link, best = _best_of(nearby, ledger, weights, holds, gains, link, best, evicted)
            mended += link < 0
    return total, count


@lean_kernel
def _best_of(
    links: Ints,
    ledger: Ledger | None,
    weights: Floats,
    holds: Ints,
    gains: Floats,
    best_link: int,
    best_gain: float,
    barred: int,
) -> tuple[int, float]:
    """Of these links and the best so far, the one that gains most by entering the set, and that gain."""
    for link in links:
        gain = gains[np.uint32(link)]
        if gain > best_gain and not holds[link] and link != barred:
            if ledger is not None:
                gain -= evictions(ledger, weights, np.int64(link), gain - best_gain)[0]
            if gain > best_gain:
                best_link, best_gain = link, gain
    return best_link, best_gain


@njit(cache=True, inline="always")
def _flip(
    indptr: Offsets,
    indices: Ints,
    ledger: Ledger | None,
    weights: Floats,
    holds: Ints,
    gains: Floats,
    link: int,
) -> None:
    change = weights[link] if holds[link] >= _INSIDE else -weights[link]
    holds[link] ^= _INSIDE
    if ledger is not None:
        book(ledger, np.int64(link), holds[link] >= _INSIDE)
    for other in indices[indptr[link] : indptr[link + 1]]:
        gains[np.uint32(other)] += change  # unsigned, so that numba need not check for negative indices


# This is clique-cg's, and is here because numba's cache misses a change to a kernel in another file.
@njit(cache=True, nogil=True)
def varied(
    indptr: Offsets,
    indices: Ints,
    ledger: Books,
    starts: Offsets,
    members: Ints,
    durations: Floats,
    pressure: Floats,
    parents: Offsets,
    offers: Floats,
    kicks: Floats,
    least_gain: float,
) -> tuple[Offsets, Ints, Floats]:
    """New sets that take over time from their parents, so that the sum of squared positive pressures falls.

    A link's pressure falls by the airtime that it gets. Its copies on other channels follow it in the
    graph, and share its pressure. Parent `parents[k]` offers at most `offers[k]` of its duration, to a set
    that is heavier by the share `least_gain`. `durations` and `pressure` change in place.
    """
    new_starts, new_members, new_durations = [0], [0][:0], [0.0][:0]
    weights = np.empty(len(indptr) - 1)
    copies = len(weights) // len(pressure)
    for k, parent in enumerate(parents):
        links, length = members[starts[parent] : starts[parent + 1]], min(offers[k], durations[parent])
        if length <= 0:
            continue
        for link in links:
            pressure[link // copies] += length
        for place in range(len(pressure)):
            before, after = max(pressure[place], 0.0), max(pressure[place] - length, 0.0)
            # The last term lets the links that are nearest to needing airtime fill the set up.
            relief = before * before - after * after + 1e-9 * length / (1 + abs(after - pressure[place]))
            for link in range(place * copies, (place + 1) * copies):
                weights[link] = relief
        child = improved(indptr, indices, ledger, weights, links, kicks[k])
        if weights[child].sum() <= weights[links].sum() * (1 + least_gain):
            child = links
        else:
            durations[parent] -= length
            new_durations.append(length)
            for link in child:
                new_members.append(link)
            new_starts.append(len(new_members))
        for link in child:
            pressure[link // copies] -= length
    return np.array(new_starts), np.array(new_members).astype(np.int32), np.array(new_durations)
