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


def test_normal_limit_is_near_a_sampled_test():
    rng = np.random.default_rng(1)
    differences = rng.normal(0.3, 1, 60)
    sums = rng.choice([1, -1], (40_000, 60)) @ differences
    assert paired_p_value(differences) == pytest.approx(
        np.mean(abs(sums) >= abs(differences.sum())), abs=0.005
    )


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
