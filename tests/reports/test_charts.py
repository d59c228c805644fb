import numpy as np
import pytest

from suite.harness.metrics import ITERATIONS
from suite.reports.boards import make_boards
from suite.reports.comparisons import profile, sweep, time_saved, time_split
from suite.reports.curves import convergence, single_runs
from suite.reports.drawing import draw
from suite.reports.short_names import short_labels
from suite.reports.styles import styles
from suite.solvers.engine.loop import Engine
from suite.solvers.plugins.builtin import BUILTINS


def board(records):
    return make_boards(records)[0]


def test_curve_ends_where_the_median_run_was_stopped(record):
    (line,) = convergence(
        board([record(number=k, hit=hit) for k, hit in enumerate((2, 4, 30))]), False
    ).series
    assert (line.x, line.y) == ([0, 1, 2, 3, 4], [50, 50, 50, 50, 90])
    assert line.high == [50, 50, 90]  # The upper quartile is the first run, which was stopped at 2.


@pytest.mark.parametrize(("status", "end"), [("stalled", 30), ("crashed", 30), ("time-limit", 9)])
def test_only_a_run_that_ended_by_itself_is_drawn_as_a_plateau(record, status, end):
    records = [record(number=0, hit=30), *(record(number=k, hit=None, status=status) for k in (1, 2))]
    for by_time, last in ((False, end), (True, (end + 1) / 10)):
        (line,) = convergence(board(records), by_time).series
        assert (line.x[-1], line.y[-1]) == (pytest.approx(last, rel=0.02), 50)


def test_a_solver_whose_runs_end_before_the_others_start_has_a_curve(record):
    (line,) = convergence(board([record(number=k, hit=0, step=4**k) for k in range(5)]), True).series
    assert (line.x, line.y) == ([pytest.approx(16, rel=0.02)], [90])


@pytest.mark.parametrize("seed", range(20))
def test_a_curve_meets_the_target_when_the_median_run_does(seed, record):
    rng = np.random.default_rng(seed)
    shapes = [(int(rng.integers(4)), 10 ** rng.uniform(-3, 1)) for _ in range(rng.choice([1, 3, 7]))]
    records = [record(number=k, hit=hit, step=step) for k, (hit, step) in enumerate(shapes)]
    (line,) = convergence(board(records), True).series
    median = np.median([(hit + 1) * step for hit, step in shapes])
    assert line.x[line.y.index(90)] == pytest.approx(median, rel=0.04)
    assert all(0 < low <= y <= high for low, y, high in zip(line.low, line.y, line.high, strict=False))


def test_a_solver_without_a_curve_is_named(record):
    found = board([record("fine"), record("broken", objectives=[], status="crashed")])
    for chart in (convergence(found, True), single_runs(found.runs, False)):
        assert [line.solver for line in chart.series] == ["fine"]
        assert "No curve for broken:" in chart.note


@pytest.mark.parametrize(
    ("labels", "short"),
    [
        (["a:k=1:m=2", "a:k=1:m=3"], ["a:k=1:m=2", "a:k=1:m=3"]),
        ([f"annealer:cooling=0.95:kicks={k}" for k in (5, 50)], ["annealer:…kicks=5", "annealer:…kicks=50"]),
        ([f"rl:model=/home/me/models/{k}.pt" for k in "ab"], [f"rl:model=/h…odels/{k}.pt" for k in "ab"]),
    ],
)
def test_settings_of_one_solver_keep_what_tells_them_apart(labels, short):
    assert short_labels(labels) == short


def test_labels_that_differ_in_one_letter_anywhere_stay_different():
    stem = "mine:alpha=0.125:model=/home/me/models/run-17/best.safetensors:width=64"
    for place in range(len(stem)):
        labels = [stem, f"{stem[:place]}X{stem[place + 1 :]}", f"{stem}:k=1", "mine"]
        assert len(set(short_labels(labels))) == 4


def test_single_run_keeps_its_jumps_and_its_end(record):
    runs = board([record(objectives=[1.0] * 100 + [5.0] * 100 + [8.0] * 50)]).runs
    (line,) = single_runs(runs, by_time=False).series
    assert (line.x, line.y) == ([0, 100, 200, 249], [1, 5, 8, 8])


def test_profile_by_hand(record):
    hits = {"a": (0, 7, None, None), "b": (1, 1, 5, None)}
    records = [record(name, k, hit) for name in hits for k, hit in enumerate(hits[name])]
    a, b = profile(board(records), ITERATIONS).series
    assert (a.x[:-1], a.y) == ([1, 4], [25, 50, 50])
    assert (b.x[:-1], b.y) == ([1, 2], [50, 75, 75])


def test_histogram_counts_savings_and_keeps_misses(record):
    records = [record("mwis", k, hit=3) for k in range(3)]
    both = board(records + [record("a", k, hit) for k, hit in enumerate((2, 2, None))])
    (bars,) = time_saved(both, both.baseline).series
    assert {edge: count for edge, count in zip(bars.x, bars.y, strict=False) if count} == {-100: 1, 20: 2}


def test_time_split_is_milliseconds_per_iteration(record):
    assert time_split(board([record(step=0.1)])).series[0].y == [75, 25]


def test_sweep_has_a_point_per_level(record):
    records = [
        record(number=k, hit=hit, level=("nodes", n))
        for k, (n, hit) in enumerate([(50, 9), (15, 0), (15, 8)])
    ]
    (line,) = sweep(board(records), ITERATIONS).series
    assert (line.x, line.y, line.low, line.high) == ([15, 50], [2, 9], [0, 9], [8, 9])


def test_solvers_differ_in_more_than_colour_and_built_in_ones_never_change():
    looks = styles([*BUILTINS, *(f"plugin-{k}" for k in range(8))])
    assert len({(look.dashes, look.marker) for look in looks.values()}) == len(looks)
    assert len({looks[name].light for name in BUILTINS}) == len(BUILTINS)
    assert all(styles([name])[name].light == looks[name].light for name in BUILTINS)


def test_drawing_of_a_chain(chain):
    instance = chain(0)
    drawing = draw(instance, Engine(instance).solution())
    assert drawing.neighbours == [[1], [1], [1], []]
    assert drawing.loaded == [[0, 1], [1, 2], [2, 3]]
    assert sorted(drawing.sets) == [(0.3333, [0]), (0.3333, [1]), (0.3333, [2])]
    assert draw(instance, None).sets == []
