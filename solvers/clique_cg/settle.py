"""The inner loops of the timetable: coordinate descent over durations and over the paths of each demand."""

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets

_SWEEPS = 5


@njit(cache=True, fastmath=True)
def settle(
    set_starts: Offsets,
    sets: Ints,
    durations: Floats,
    set_order: Offsets,
    path_starts: Offsets,
    paths: Ints,
    parts: Floats,
    demands: Offsets,
    order: Offsets,
    airtime: Floats,
    pressure: Floats,
    stiffness: float,
) -> None:
    """Minimises the total duration over the stiffness, plus half the squares of the positive pressures.

    A link's pressure rises with its load and falls with its airtime. Durations, parts and pressures change
    in place.
    """
    change = np.zeros(len(pressure))
    for sweep in range(_SWEEPS):
        for k in set_order:
            links = sets[set_starts[k] : set_starts[k + 1]]
            weight = count = 0.0
            for link in links:
                weight += max(pressure[link], 0.0)
                count += pressure[link] > 0
            excess = weight - 1 / stiffness
            step = max(excess / max(count, 1.0), -durations[k])
            if step < 0:
                after = -1 / stiffness
                for link in links:
                    after += max(pressure[link] - step, 0.0)
                if after > 0:
                    step *= excess / (excess - after)
            if step:
                durations[k] += step
                for link in links:
                    pressure[link] -= step
        end = 0
        while end < len(order):
            start, best, least = end, order[end], 1e300
            while end < len(order) and demands[order[end]] == demands[order[start]]:
                length = 0.0
                for link in paths[path_starts[order[end]] : path_starts[order[end] + 1]]:
                    length += airtime[link] * max(pressure[link], 0.0)
                if length < least:
                    best, least = order[end], length
                end += 1
            for k in range(start, end):
                for partner in best, order[start + (k + 1 + sweep) % (end - start)]:
                    _shift(path_starts, paths, parts, airtime, pressure, change, order[k], partner)


@njit(cache=True, fastmath=True)
def _shift(
    starts: Offsets,
    paths: Ints,
    parts: Floats,
    airtime: Floats,
    pressure: Floats,
    change: Floats,
    one: int,
    other: int,
) -> None:
    """Moves about the best amount of traffic between two paths of a demand. `change` is all zero."""
    if one == other or parts[one] + parts[other] == 0:
        return
    old, new = paths[starts[one] : starts[one + 1]], paths[starts[other] : starts[other + 1]]
    for link in old:
        change[link] = -airtime[link]
    for link in new:
        change[link] += airtime[link]
    slope = curvature = 0.0
    for path in (old, new):
        for link in path:
            slope += change[link] * max(pressure[link], 0.0)
            curvature += change[link] ** 2 * (pressure[link] > 0)
    step = min(max(-slope / (curvature + 1e-30), -parts[other]), parts[one])
    slope_after = 0.0
    for path in (old, new):
        for link in path:
            slope_after += change[link] * max(pressure[link] + step * change[link], 0.0)
    if slope_after * slope < 0:
        step *= slope / (slope - slope_after)
    parts[one] -= step
    parts[other] += step
    for path in (old, new):
        for link in path:
            pressure[link] += step * change[link]
            change[link] = 0.0
