"""The inner loops of the timetable: coordinate descent over durations and over the paths of each bundle."""

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets

_PASSES = 5


@njit(cache=True, fastmath=True, nogil=True)
def settle(
    set_starts: Offsets,
    sets: Ints,
    durations: Floats,
    set_order: Offsets,
    path_starts: Offsets,
    paths: Ints,
    amounts: Floats,
    fees: Floats,
    parts: Floats,
    bundles: Offsets,
    order: Offsets,
    airtime: Floats,
    pressure: Floats,
    penalty: float,
) -> None:
    """Minimises the total duration over the penalty parameter, plus half the squared positive pressures.

    A link's pressure rises with its load and falls with its airtime. A path's fee is what it pays beyond
    those, over the penalty parameter. Durations, parts and pressures change in place.
    """
    change, loads = np.zeros(len(pressure)), np.empty(len(paths))
    for k in range(len(paths)):
        loads[k] = airtime[paths[k]] * amounts[k]
    for turn in range(_PASSES):
        for k in set_order:
            durations[k] += _stretch(sets[set_starts[k] : set_starts[k + 1]], durations[k], pressure, penalty)
        end = 0
        while end < len(order):
            start, cheapest, least = end, order[end], 1e300
            while end < len(order) and bundles[order[end]] == bundles[order[start]]:
                cost = fees[order[end]]
                for j in range(path_starts[order[end]], path_starts[order[end] + 1]):
                    cost += loads[j] * max(pressure[paths[j]], 0.0)
                if cost < least:
                    cheapest, least = order[end], cost
                end += 1
            for k in range(start, end):
                for partner in cheapest, order[start + (k + 1 + turn) % (end - start)]:
                    if partner != order[k] and parts[partner] + parts[order[k]] > 0:
                        _shift(path_starts, paths, loads, fees, parts, pressure, change, order[k], partner)


@njit(cache=True, fastmath=True, inline="always")
def _stretch(links: Ints, duration: float, pressure: Floats, penalty: float) -> float:
    """About the best change to a set's duration. A link on several channels is listed as often, in a row."""
    weight = curvature = 0.0
    previous, repeats = -1, 0
    for link in links:
        repeats, previous = repeats + 1 if link == previous else 0, link
        weight += max(pressure[link], 0.0)
        curvature += (2 * repeats + 1) * (pressure[link] > 0)
    excess = weight - 1 / penalty
    step = max(excess / max(curvature, 1.0), -duration)
    if step < 0:
        for link in links:
            pressure[link] -= step
        excess_after = -1 / penalty
        for link in links:
            excess_after += max(pressure[link], 0.0)
        if excess_after > 0:  # Further links came under pressure, and the step went too far.
            shorter = step * excess / (excess - excess_after)
            for link in links:
                pressure[link] += step - shorter
            step = shorter
    elif step > 0:
        for link in links:
            pressure[link] -= step
    return step


@njit(cache=True, fastmath=True)
def _shift(
    starts: Offsets,
    paths: Ints,
    loads: Floats,
    fees: Floats,
    parts: Floats,
    pressure: Floats,
    change: Floats,
    one: int,
    other: int,
) -> None:
    """Moves about the best amount of traffic between two paths of a bundle. `change` is all zero."""
    for k in range(starts[one], starts[one + 1]):
        change[paths[k]] = -loads[k]
    for k in range(starts[other], starts[other + 1]):
        change[paths[k]] += loads[k]
    slope, curvature = fees[other] - fees[one], 0.0
    for path, sign in (one, -1.0), (other, 1.0):
        for k in range(starts[path], starts[path + 1]):
            slope += sign * loads[k] * max(pressure[paths[k]], 0.0)
            curvature += sign * loads[k] * change[paths[k]] * (pressure[paths[k]] > 0)
    step = min(max(-slope / (max(curvature, 0.0) + 1e-30), -parts[other]), parts[one])
    slope_after = fees[other] - fees[one]
    for path, sign in (one, -1.0), (other, 1.0):
        for k in range(starts[path], starts[path + 1]):
            slope_after += sign * loads[k] * max(pressure[paths[k]] + step * change[paths[k]], 0.0)
    if slope_after * slope < 0:
        step *= slope / (slope - slope_after)
    parts[one] -= step
    parts[other] += step
    for path in one, other:
        for link in paths[starts[path] : starts[path + 1]]:
            pressure[link] += step * change[link]
            change[link] = 0.0
