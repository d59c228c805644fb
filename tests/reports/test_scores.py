import math

import pandas as pd
import pytest

from suite.harness.metrics import ITERATIONS, OBJECTIVE, TIME, TIME_TO_1_PERCENT, runs_frame, score
from suite.harness.protocol import Protocol
from suite.instances import InputError
from suite.reports.boards import make_boards


def test_target_is_met_at_the_first_point_within_the_tolerance(record):
    run = score(record(objectives=[5, 8.9999, 8.999995, 9.5]))
    assert (run.iterations_to_target, run.time_to_target) == (2, pytest.approx(0.3))


def test_objective_at_60_is_that_of_iteration_60_or_the_last_one(record):
    assert score(record(objectives=[k / 10 for k in range(95)])).objective_at_60 == 6.0
    assert score(record(objectives=[4, 7])).objective_at_60 == 7


def test_point_after_the_time_limit_does_not_count(record):
    assert not score(record(hit=3, step=1, protocol=Protocol(time_limit=3.5))).reached


def test_invalid_run_misses_but_a_crashed_one_keeps_what_it_reached(record):
    assert not score(record(status="invalid")).reached
    assert score(record(status="crashed")).iterations_to_target == 3


def test_run_without_a_point_scores_nothing(record):
    run = score(record(objectives=[], status="crashed"))
    assert (TIME.of(run), ITERATIONS.of(run), OBJECTIVE.of(run)) == (120, 400, 0)


def test_open_track_has_time_to_1_percent_and_no_iterations(record):
    run = score(record(objectives=[9, 9.8, 9.9], step=1, track="open"))
    assert (run.time_to_target, run.time_to_1_percent) == (1, 3)
    assert run.iterations_to_target is run.objective_at_60 is None
    assert TIME_TO_1_PERCENT.of(score(record(objectives=[9], track="open"))) == 120


def test_looser_target_turns_a_miss_into_a_hit(record):
    run = score(record(objectives=[5, 8, 8.5]), 0.8)
    assert (run.status, run.iterations_to_target) == ("reached", 1)
    assert score(record(objectives=[5, 8], status="crashed"), 0.8).status == "crashed"


@pytest.mark.parametrize("target", [0.95, 0, -1, 90, math.nan])
def test_stricter_or_senseless_target_is_refused(record, target):
    with pytest.raises(InputError, match=r"up to 0\.9"):
        score(record(), target)


def test_frame_has_a_missing_value_for_a_miss_and_a_zero_for_iteration_0(record):
    frame = runs_frame([record("b", hit=None), record("a", hit=0)])
    assert frame["solver"].tolist() == ["a", "b"]
    assert frame["iterations_to_target"].tolist() == [0, pd.NA]
    assert frame["time_to_target"].isna().tolist() == [False, True]
    assert frame["objective_at_60"].tolist() == [9, 5]
    assert list(runs_frame([])) == list(frame)


def test_aggregates_by_hand_with_a_miss_and_a_hit_at_iteration_0(record):
    ours = [record("a", 0, hit=0), record("a", 1, hit=7), record("a", 2, hit=None)]
    theirs = [record("mwis", 0, hit=3), record("mwis", 1, hit=7), record("mwis", 2, hit=1)]
    (board,) = make_boards(ours + theirs)
    a, mwis = board.standings["a"], board.standings["mwis"]
    assert a.aggregate(ITERATIONS).value == pytest.approx((1 * 8 * 401) ** (1 / 3) - 1)
    assert a.aggregate(TIME).value == pytest.approx((0.11 * 0.81 * 120.01) ** (1 / 3) - 0.01)
    assert a.aggregate(OBJECTIVE).value == pytest.approx((90 + 90 + 50) / 3)
    assert mwis.mean(ITERATIONS) == pytest.approx(3)  # the cube root of 4 * 8 * 2, less 1
    assert a.ratio(mwis, ITERATIONS).value == pytest.approx(((1 * 8 * 401) ** (1 / 3) - 1) / 3)
    both = a.ratio(mwis, ITERATIONS, solved_only=True)
    assert (both.value, both.count) == (pytest.approx((8**0.5 - 1) / (32**0.5 - 1)), 2)


def test_instances_weigh_the_same_and_seeds_do_not_narrow_the_interval(record):
    records = [record(number=0, hit=0, seed=seed) for seed in range(30)] + [record(number=1, hit=8)]
    found = make_boards(records)[0].standings["greedy"].aggregate(ITERATIONS)
    assert (found.value, *found.interval) == pytest.approx((2, 0, 8))
