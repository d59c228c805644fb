import math
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from suite.harness.statistics import estimate, holm, paired_p_value, paired_ratio


def test_six_differences_of_one_sign_are_the_fewest_that_are_significant():
    assert paired_p_value([1, 2, 3, 4, 5]) == 2 / 32
    assert paired_p_value([-1, -2, -3, -4, -5, -6]) == 2 / 64


def test_no_difference_is_no_evidence():
    assert paired_p_value([]) == paired_p_value([0.0] * 40) == paired_p_value([2, -2]) == 1


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.integers(-5, 5), min_size=1, max_size=9))
def test_p_value_equals_enumeration_of_all_signs(differences):
    sums = np.array(list(product((1, -1), repeat=len(differences)))) @ differences
    expected = np.mean(abs(sums) >= abs(sum(differences)))
    assert paired_p_value([difference / 10 for difference in differences]) == pytest.approx(expected)


@pytest.mark.parametrize("count", [26, 40, 200])
def test_one_dominant_difference_does_not_hide_the_others(count):
    assert paired_p_value([0.1] * count + [5]) == pytest.approx(2.0**-count, rel=1e-9, abs=0)


def test_tiny_differences_decide_when_the_large_ones_tie():
    # Only the observed signs of the 40 tiny ones count, unless none of the 9 large ones is negative.
    expected = 2 * (1 + 9 * 2.0**-40) / 2**9
    assert paired_p_value([1e3] * 8 + [-1e3] + [1e-5] * 40) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_p_value_past_26_instances_agrees_with_enumeration(seed):
    rng = np.random.default_rng(seed)
    differences = rng.lognormal(0, seed % 4 + 0.2, 32) * rng.choice([1, -1], 32, p=[0.75, 0.25])
    signs = 1 - 2 * (np.arange(2**16)[:, None] >> np.arange(16) & 1)
    left, right = signs @ differences[:16], np.sort(signs @ differences[16:])
    as_large = len(right) - np.searchsorted(right, abs(differences.sum()) - 1e-9 - left)
    assert paired_p_value(differences) == pytest.approx(2 * as_large.sum() / 2**32, rel=1e-3)


@pytest.mark.parametrize(("count", "largest", "error"), [(60, 5, 1e-9), (400, 9, 1e-9), (150, 3000, 1e-3)])
def test_p_value_of_whole_numbers_agrees_with_their_generating_function(count, largest, error):
    differences = np.random.default_rng(count).integers(-0.8 * largest, largest + 1, count)
    chances = np.ones(1)
    for size in abs(differences):
        chances = (np.pad(chances, (0, size)) + np.pad(chances, (size, 0))) / 2
    sums = 2 * np.arange(len(chances)) - abs(differences).sum()
    expected = chances[abs(sums) >= abs(differences.sum())].sum()
    assert paired_p_value(differences / 10) == pytest.approx(expected, rel=error)


def test_holm_by_hand():
    # Sorted and multiplied by 5, 4, 3, 2 and 1: 0.025, 0.04, 0.09, 0.08 (raised to 0.09) and 0.9.
    assert holm([0.04, 0.005, 0.9, 0.03, 0.01]) == pytest.approx([0.09, 0.025, 0.9, 0.09, 0.04])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []


def test_interval_of_two_instances_spans_them():
    found = estimate([0, math.log(4)], math.exp)
    assert (found.value, *found.interval) == pytest.approx((2, 1, 4))


def test_ratio_resamples_pairs_so_a_constant_factor_has_no_spread():
    found = paired_ratio([(math.log(3 * value), math.log(value)) for value in (1, 50, 900)], shift=1e-12)
    assert (found.value, *found.interval) == pytest.approx((3, 3, 3))


def test_ratio_to_a_target_met_at_iteration_0_is_left_out():
    assert paired_ratio([(math.log(3), 0)], shift=1) is None
    found = paired_ratio([(math.log(9), 0), (0, math.log(4))], shift=1)
    assert (found.value, found.interval) == (pytest.approx(2), None)


def test_one_instance_has_no_interval():
    assert estimate([3.0]).interval is None


def test_interval_agrees_with_scipy_whatever_the_order():
    values = np.random.default_rng(2).lognormal(0, 0.5, 20)
    expected = stats.bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    assert estimate(values).interval == pytest.approx(tuple(expected), rel=0.02)
    assert estimate(values[::-1]).interval == estimate(values).interval
