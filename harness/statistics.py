"""Intervals and paired tests. Every input has one value per instance, so seeds are never resampled."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from suite.instances.arrays import Floats

LEVEL = 0.05
"""The significance level of the tests; intervals cover the other 95%."""
RESAMPLES = 2000
_MOST_EXACT = 26


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval, which a single instance cannot give."""

    value: float
    interval: tuple[float, float] | None
    count: int
    """The number of instances behind it."""


def estimate(values: Sequence[float], unscale: Callable[[float], float] = float) -> Estimate:
    """The mean with its percentile bootstrap interval, both passed through the increasing `unscale`."""
    mean = unscale(float(np.mean(values)))
    if len(values) < 2:
        return Estimate(mean, None, len(values))
    low, high = _percentiles(_resamples(len(values)) @ np.sort(values))
    return Estimate(mean, (unscale(low), unscale(high)), len(values))


def paired_ratio(pairs: Sequence[tuple[float, float]], shift: float) -> Estimate | None:
    """The quotient of two shifted geometric means, from each instance's pair of shifted logarithms.

    The interval resamples the pairs. There is none if a resample's divisor is zero, and no result at all
    if the divisor itself is, or if there are no pairs.
    """
    if not pairs:
        return None
    logs = np.array(sorted(pairs))
    ours, theirs = np.exp(np.vstack([logs.mean(axis=0), _resamples(len(logs)) @ logs])).T - shift
    defined = theirs > 1e-9 * shift
    if not defined[0]:
        return None
    ratios = np.maximum(ours[defined], 0) / theirs[defined]
    interval = _percentiles(ratios[1:]) if len(logs) > 1 and defined.all() else None
    return Estimate(float(ratios[0]), interval, len(logs))


def _percentiles(resampled: Floats) -> tuple[float, float]:
    low, high = np.quantile(resampled, [LEVEL / 2, 1 - LEVEL / 2]).tolist()
    return low, high


@lru_cache(maxsize=4)
def _resamples(count: int) -> Floats:
    # A row of weights per resample. Sharing them makes an interval one matrix product, where a report
    # needs hundreds, and makes a report repeatable.
    return np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES) / count


def paired_p_value(differences: Sequence[float]) -> float:
    """The two-sided sign-flip test that the mean difference is zero.

    It is exact up to 26 differences that are not zero, and uses the normal limit beyond.
    """
    moved = np.array([difference for difference in differences if abs(difference) > 1e-9])
    total = abs(moved.sum()) - 1e-9
    if total <= 0:
        return 1.0
    if len(moved) > _MOST_EXACT:
        return math.erfc(total / math.sqrt(2 * (moved**2).sum()))
    # Every choice of signs is one for each half, so the halves' sums are enough to count them all.
    left, right = _signed_sums(moved[::2]), np.sort(_signed_sums(moved[1::2]))
    as_large = (len(right) - np.searchsorted(right, total - left)).sum()
    return float(2 * as_large / 2 ** len(moved))


def _signed_sums(values: Floats) -> Floats:
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums + value, sums - value])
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
