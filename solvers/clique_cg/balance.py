"""The inner loops of the clique relaxation: coordinate descent over the paths of each bundle."""

import numpy as np
from numba import njit

from suite.instances.arrays import Floats, Ints, Offsets

_MULTIPLIER_UPDATES, _PASSES = 2, 3


@njit(cache=True, nogil=True)
def usage_of(
    path_starts: Offsets,
    paths: Ints,
    amounts: Floats,
    clique_starts: Offsets,
    cliques: Ints,
    sizes: Floats,
    airtime: Floats,
) -> Floats:
    """The share of each clique's time that each path takes. `sizes` links of a clique can be on at once."""
    first = np.zeros(len(airtime) + 1, np.int64)
    for link in paths:
        first[link] += 1
    first = np.cumsum(first)
    # The paths through each link and their flows on it, from `first[link]` on.
    through, flows = np.empty(len(paths), np.uint32), np.empty(len(paths))
    for path in range(len(path_starts) - 1):
        for k in range(path_starts[path], path_starts[path + 1]):
            first[paths[k]] -= 1
            through[first[paths[k]]], flows[first[paths[k]]] = path, amounts[k]
    usage = np.zeros((len(clique_starts) - 1, len(path_starts) - 1))
    for clique in range(len(usage)):
        row = usage[clique]
        for link in cliques[clique_starts[clique] : clique_starts[clique + 1]]:
            share = airtime[link] / sizes[clique]
            for k in range(first[link], first[link + 1]):
                row[through[k]] += share * flows[k]
    return usage.T.copy()


@njit(cache=True, fastmath=True, nogil=True)
def balance(
    usage: Floats,
    fees: Floats,
    parts: Floats,
    bundles: Offsets,
    order: Offsets,
    multipliers: Floats,
    penalty: float,
) -> float:
    """Moves traffic between paths and updates the multipliers, in place. Returns the level of the loads.

    A clique's pressure is its multiplier, plus the penalty parameter times the excess of its load over a
    common level. That level makes the positive pressures add up to 1, and they become the next multipliers.
    """
    loads, level = np.zeros(len(multipliers)), 0.0
    for path in range(len(parts)):
        for clique in range(len(loads)):
            loads[clique] += parts[path] * usage[path, clique]
    for _ in range(_MULTIPLIER_UPDATES):
        pressure = multipliers + penalty * loads
        level = _lower_to_sum_one(pressure)
        for turn in range(_PASSES):
            end = 0
            while end < len(order):
                start, best, least = end, order[end], 1e300
                while end < len(order) and bundles[order[end]] == bundles[order[start]]:
                    length = fees[order[end]]
                    for clique in range(len(pressure)):
                        length += usage[order[end], clique] * max(pressure[clique], 0.0)
                    if length < least:
                        best, least = order[end], length
                    end += 1
                for k in range(start, end):
                    for partner in best, order[start + (k + 1 + turn) % (end - start)]:
                        _shift(usage, fees, parts, pressure, penalty, order[k], partner)
                level += _lower_to_sum_one(pressure)
        for clique in range(len(loads)):
            loads[clique] = (pressure[clique] + level - multipliers[clique]) / penalty
            multipliers[clique] = max(pressure[clique], 0.0)
    return level / penalty


@njit(cache=True, fastmath=True)
def _shift(
    usage: Floats, fees: Floats, parts: Floats, pressure: Floats, penalty: float, one: int, other: int
) -> None:
    """Moves about the best amount of traffic between two paths of a bundle."""
    if one == other or parts[one] + parts[other] == 0:
        return
    slope, curvature = fees[other] - fees[one], 0.0
    for clique in range(len(pressure)):
        change = usage[other, clique] - usage[one, clique]
        slope += change * max(pressure[clique], 0.0)
        curvature += change * change * (pressure[clique] > 0)
    step = min(max(-slope / (penalty * curvature + 1e-30), -parts[other]), parts[one])
    if step == 0:
        return
    slope_after = fees[other] - fees[one]
    for clique in range(len(pressure)):
        change = usage[other, clique] - usage[one, clique]
        slope_after += change * max(pressure[clique] + penalty * step * change, 0.0)
    if slope_after * slope < 0:  # further cliques came under pressure, and the step went too far
        step *= slope / (slope - slope_after)
    parts[one] -= step
    parts[other] += step
    for clique in range(len(pressure)):
        pressure[clique] += penalty * step * (usage[other, clique] - usage[one, clique])


@njit(cache=True, fastmath=True)
def _lower_to_sum_one(pressure: Floats) -> float:
    """Lowers all by one amount, so that the positive ones add up to 1. Returns the amount."""
    amount = 0.0 if pressure.max() > 0 else pressure.max() - 1
    for _ in range(50):
        total = count = 0.0
        for value in pressure:
            total += max(value - amount, 0.0)
            count += value > amount
        if abs(total - 1) < 1e-12:
            break
        amount += (total - 1) / count
    pressure -= amount
    return amount
