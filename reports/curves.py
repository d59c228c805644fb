"""Convergence curves, of single runs and of all of a solver's runs."""

from collections.abc import Sequence

import numpy as np

from suite.harness.metrics import Score, first_point
from suite.harness.record import Record
from suite.instances.arrays import Bools, Floats, Indices
from suite.instances.solution import TOLERANCE
from suite.reports.boards import Board, grouped
from suite.reports.charts import Axis, Chart, Series, rounded
from suite.reports.instance_view import bound_name

_POINTS = 80
_POINTS_OF_ONE_RUN = 40
_EARLIEST = 1e-4
_STOPPED = ("reached", "iteration-limit", "time-limit")
"""The harness ended these runs, so what they would have gone on to find is unknown."""
_ITERATIONS, _SECONDS = Axis("Iteration"), Axis("Time (s)", log=True)


def convergence(board: Board, by_time: bool) -> Chart:
    """Each solver's median share of the reference, with the middle half of its runs as a band."""
    standings = board.standings.values() if by_time else board.track("pricing")
    series = [_quartiles([run.record for run in standing.runs], by_time) for standing in standings]
    return Chart(
        f"convergence-{'time' if by_time else 'iterations'}",
        f"Convergence by {'time' if by_time else 'iteration'}",
        "steps",
        _SECONDS if by_time else _ITERATIONS,
        Axis("Objective (% of the reference)"),
        [line for line in series if line.x],
        "The median, with the middle half of the runs as a band. Both end where too many runs were stopped."
        + _without_curve([line.solver for line in series if not line.x], "half of the runs or more"),
        [("target", 100 * board.runs[0].target)],
    )


def single_runs(runs: Sequence[Score], by_time: bool, unit: str = "Mbit/s") -> Chart:
    """Each solver's curve on one instance, for its lowest seed."""
    reference, series, absent = runs[0].record.instance.reference, [], []
    for label, own in sorted(grouped(runs, lambda run: run.record.solver.label).items()):
        record = min((run.record for run in own), key=lambda record: record.seed)
        objectives = record.trace.objective
        if not by_time and record.solver.track != "pricing":
            continue
        if not objectives:
            absent.append(label)
        else:
            hit = first_point(record, runs[0].target * reference.objective)
            kept = sorted({*_thinned(objectives), hit or 0, len(objectives) - 1})
            x = rounded(max(record.trace.seconds[k], _EARLIEST) for k in kept) if by_time else kept
            series.append(Series(label, x, rounded(objectives[k] for k in kept)))
    return Chart(
        f"runs-{'time' if by_time else 'iterations'}",
        f"Objective by {'time' if by_time else 'iteration'}",
        "steps",
        _SECONDS if by_time else _ITERATIONS,
        Axis(f"Objective ({unit})"),
        series,
        "One run of each solver, with its lowest seed. A line ends where its run did."
        + _without_curve(absent, "that run"),
        [
            ("reference", reference.objective),
            ("target", runs[0].target * reference.objective),
            (bound_name(runs[0].record).lower(), reference.upper_bound),
        ],
    )


def _without_curve(labels: Sequence[str], which_runs: str) -> str:
    return f" No curve for {', '.join(labels)}: {which_runs} found no solution." if labels else ""


def _thinned(objectives: Sequence[float]) -> list[int]:
    # A point is kept once the objective has risen by a small step, so that no jump is drawn late.
    step, kept = (objectives[-1] - objectives[0]) / _POINTS_OF_ONE_RUN, [0]
    for point, objective in enumerate(objectives):
        if objective > objectives[kept[-1]] + step:
            kept.append(point)
    return kept


def _quartiles(records: Sequence[Record], by_time: bool) -> Series:
    xs = [_positions(record, by_time) for record in records]
    spans = np.array([(x[0], x[-1]) for x in xs if len(x)])
    if not len(spans):
        return Series(records[0].solver.label, [], [])
    spread = np.geomspace if by_time else np.linspace
    grid = spread(spans.min(), spans.max(), 4 * _POINTS)
    grid = np.unique(grid if by_time else grid.round())
    least, most = np.empty((2, len(records), len(grid)))
    for k, (record, x) in enumerate(zip(records, xs, strict=True)):
        shares = np.array([0, *record.trace.objective]) * 100 / record.instance.reference.objective
        least[k] = shares[np.searchsorted(x, grid, side="right")]
        end = max([record.seconds if by_time else 0, *x[-1:]])
        unknown = _could_improve(record) & (grid > end)
        most[k] = np.where(unknown, np.inf, least[k])
    # A stopped run would have gone on to something between its last value and infinity. A quartile is
    # known where both ends give the same answer.
    low, high = (np.quantile(v, [0.25, 0.5, 0.75], axis=0, method="inverted_cdf") for v in (least, most))
    known = np.logical_and.accumulate(low == high, axis=1)
    shown = _shown_points(low[1], known[1])
    band = shown[known[:, shown].all(axis=0)]
    # Until three quarters of the runs have a solution, the band would reach down to nothing.
    lower, upper = (np.where(low[0] > 0, low[edge], low[1])[band] for edge in (0, 2))
    return Series(records[0].solver.label, *map(rounded, (grid[shown], low[1, shown], lower, upper)))


def _shown_points(median: Floats, known: Bools) -> Indices:
    """Where the median has a value that is known, and then its next rise, which it makes at least.

    Without that rise, a solver whose runs end soon after their different starts would have no curve.
    """
    shown = np.flatnonzero(known & (median > 0))
    if not len(shown):
        return np.flatnonzero(median > 0)[:1]
    after = shown[-1] + 1
    shown = shown[np.unique(np.linspace(0, len(shown) - 1, min(len(shown), _POINTS)).round().astype(int))]
    rises = after < len(median) and median[after] > median[after - 1]
    return np.append(shown, after) if rises else shown


def _could_improve(record: Record) -> bool:
    optimal = record.instance.reference.upper_bound * (1 - 2 * TOLERANCE)
    return record.status in _STOPPED and max(record.trace.objective, default=0) < optimal


def _positions(record: Record, by_time: bool) -> Floats:
    seconds = record.trace.seconds
    return np.maximum(seconds, _EARLIEST) if by_time else np.arange(len(seconds), dtype=float)
