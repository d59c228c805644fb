"""Intervals and paired tests. Inputs have a value per instance, so the seeds of runs are never resampled.

A method that was trained several times has a value per training seed there, and those are resampled too.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numba import njit

from suite.instances.arrays import Floats

LEVEL = 0.05
"""The significance level of the tests; intervals cover the other 95%."""
RESAMPLES = 2000
_ENUMERATED = 13
_MOST_SUMS = 2**_ENUMERATED
_NEGLIGIBLE = 1e-30

Value = float | Sequence[float]
"""A solver's result on an instance, or one for each of its training seeds: NaN where one did not run."""


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, which a single instance cannot give."""

    value: float
    interval: tuple[float, float] | None
    count: int
    """The number of instances behind it."""


def estimate(values: Sequence[Value], unscale: Callable[[float], float] = float) -> Estimate:
    """The mean with its percentile bootstrap interval, both passed through the increasing `unscale`."""
    (means,) = _bootstrap(values)
    mean = unscale(float(means[0]))
    if len(values) < 2:
        return Estimate(mean, None, len(values))
    low, high = _percentiles(means[1:])
    return Estimate(mean, (unscale(low), unscale(high)), len(values))


def paired_ratio(pairs: Sequence[tuple[Value, Value]], shift: float) -> Estimate | None:
    """The quotient of two shifted geometric means, from each instance's pair of shifted logarithms.

    The interval resamples the pairs. There is none if a resample's divisor is zero, and no result at all
    if the divisor itself is, or if there are no pairs.
    """
    if not pairs:
        return None
    ours, theirs = np.exp(_bootstrap(*zip(*pairs, strict=True))) - shift
    defined = theirs > 1e-9 * shift
    if not defined[0]:
        return None
    ratios = np.maximum(ours[defined], 0) / theirs[defined]
    interval = _percentiles(ratios[1:]) if len(pairs) > 1 and defined.all() else None
    return Estimate(float(ratios[0]), interval, len(pairs))


def resampled_p_value(pairs: Sequence[tuple[Value, Value]]) -> float:
    """The two-sided bootstrap test that two means are equal, which also allows for the training seeds."""
    if not pairs:
        return 1.0
    ours, theirs = _bootstrap(*zip(*pairs, strict=True))[:, 1:]
    return min(2 * float(min((ours <= theirs).mean(), (ours >= theirs).mean())), 1.0)


def _bootstrap(*solvers: Sequence[Value]) -> Floats:
    """A row per solver: its mean, and then that of each resample.

    All solvers share a resample's instances, and each draws its own training seeds, which serve for all of
    those instances.
    """
    tables = [np.array(values, np.float64).reshape(len(values), -1) for values in solvers]
    means = np.array([np.nanmean(table, axis=1) for table in tables])
    order, weights = np.lexsort(means[::-1]), _resamples(means.shape[1])  # whatever order the runs came in
    rows = []
    for stream, (table, own) in enumerate(zip(tables, means, strict=True), start=1):
        if table.shape[1] == 1:
            resampled = weights @ own[order]
        else:
            seeds = _resamples(table.shape[1], stream)
            totals, shares = seeds @ np.nan_to_num(table).T, seeds @ ~np.isnan(table).T
            # An instance that none of the drawn seeds ran keeps its mean.
            drawn = np.divide(totals, shares, out=np.tile(own, (RESAMPLES, 1)), where=shares > 0)
            resampled = (weights * drawn[:, order]).sum(axis=1)
        rows.append(np.append(own.mean(), resampled))
    return np.array(rows)


def _percentiles(resampled: Floats) -> tuple[float, float]:
    low, high = np.quantile(resampled, [LEVEL / 2, 1 - LEVEL / 2]).tolist()
    return low, high


@lru_cache(maxsize=8)
def _resamples(count: int, stream: int = 0) -> Floats:
    # A row of weights per resample. Sharing them makes an interval one matrix product, where a report
    # needs hundreds, and makes a report repeatable.
    return np.random.default_rng(stream).multinomial(count, np.full(count, 1 / count), RESAMPLES) / count


def paired_p_value(differences: Sequence[float]) -> float:
    """The two-sided sign-flip test that the mean difference is zero.

    It is exact up to 26 differences that are not zero. `_chance_to_fit` bounds its error beyond.
    """
    moved = np.array([difference for difference in differences if abs(difference) > 1e-9])
    sizes = np.abs(moved)
    rounding = max(1e-9, 1e-12 * sizes.sum())
    if abs(moved.sum()) <= rounding:
        return 1.0
    # Flipped signs give a sum as large as the observed one if the differences that they make negative
    # add up to no more than the lesser side does.
    lesser_side = min(sizes[moved < 0].sum(), sizes[moved > 0].sum())
    return min(2 * _chance_to_fit(sizes, lesser_side + rounding / 2), 1.0)


def _chance_to_fit(sizes: Floats, limit: float) -> float:
    """The chance that a uniformly random subset of `sizes` adds up to at most `limit`.

    The distribution of the partial sum is built up from the largest size down. Only sums whose outcome is
    still open are kept, so their range narrows to the scale of the sizes that remain. The subsets of the
    smallest sizes are enumerated.

    Counting exactly is #P-hard, so when over 8,192 sums are open, close ones are merged. That changes
    nothing if the sums lie on a lattice of fewer points, as with counts. Otherwise a merge moves a sum by at
    most `limit / 8192`, so the result lies between the exact ones for `limit * (1 ± len(sizes) / 8192)`.
    The true error is far smaller, because a merge keeps the mean.
    """
    sizes = np.sort(sizes)
    sums, chances, sure_to_fit = np.zeros(1), np.ones(1), 0.0
    if len(sizes) > _ENUMERATED:
        sums, chances, sure_to_fit = _open_sums(sizes, limit)
    smallest = np.sort(_subset_sums(sizes[:_ENUMERATED]))
    fitting = np.searchsorted(smallest, limit - sums, side="right") / len(smallest)
    return float(sure_to_fit + (chances * fitting).sum())


@njit(cache=True)
def _open_sums(sizes: Floats, limit: float) -> tuple[Floats, Floats, float]:
    """Over all but the smallest of the sorted sizes: the open sums, their chances, and that of a sure fit."""
    remaining = np.cumsum(sizes)
    sums, chances = np.zeros(2 * _MOST_SUMS), np.ones(2 * _MOST_SUMS)
    count, sure_to_fit = 1, 0.0
    for index in range(len(sizes) - 1, _ENUMERATED - 1, -1):
        likeliest = 0.0
        for k in range(count):
            chances[k] /= 2
            sums[count + k], chances[count + k] = sums[k] + sizes[index], chances[k]
            likeliest = max(likeliest, chances[k])
        candidates, count = 2 * count, 0
        for k in range(candidates):
            if sums[k] + remaining[index - 1] <= limit:
                sure_to_fit += chances[k]
            elif sums[k] <= limit and chances[k] > _NEGLIGIBLE * likeliest:
                sums[count], chances[count] = sums[k], chances[k]
                count += 1
        if count > _MOST_SUMS:
            count = _merge(sums[:count], chances[:count])
    return sums[:count], chances[:count], sure_to_fit


@njit(cache=True)
def _merge(sums: Floats, chances: Floats) -> int:
    """Replaces the sums in each of many equal bins by their mean, in place, and says how many are left."""
    low = high = sums[0]
    for value in sums:
        low, high = min(low, value), max(high, value)
    scale = _MOST_SUMS / (high - low) if high > low else 0.0
    totals, moments = np.zeros(_MOST_SUMS), np.zeros(_MOST_SUMS)
    for k in range(len(sums)):
        place = min(int((sums[k] - low) * scale), _MOST_SUMS - 1)
        totals[place] += chances[k]
        moments[place] += chances[k] * sums[k]
    count = 0
    for place in range(_MOST_SUMS):
        if totals[place] > 0:
            sums[count], chances[count] = moments[place] / totals[place], totals[place]
            count += 1
    return count


def _subset_sums(sizes: Floats) -> Floats:
    sums = np.zeros(1)
    for size in sizes:
        sums = np.concatenate([sums, sums + size])
    return sums


def instances_needed(solvers: int) -> int:
    """The fewest instances on which any two of this many solvers could be told apart."""
    return math.ceil(math.log2(2 * math.comb(solvers, 2) / LEVEL))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction for making all of these tests at once."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1).tolist()
