"""Charts that set solvers against each other over a whole board."""

import numpy as np

from suite.harness.metrics import ITERATIONS, TIME, Metric
from suite.instances.arrays import Floats
from suite.reports.boards import Board, Standing
from suite.reports.charts import Axis, Chart, Series, rounded
from suite.reports.curves import convergence

_MOST_STEPS = 100
_LEVELS = {"nodes": "Nodes", "power_mw": "Transmit power (mW)"}


def board_charts(board: Board) -> list[Chart]:
    """Every chart that the board's runs allow. Across machines there are none of time."""
    metrics = (ITERATIONS, TIME) if board.timed else (ITERATIONS,)
    charts = [sweep(board, metric) for metric in metrics if board.first.instance.level]
    charts += [convergence(board, by_time=metric is TIME) for metric in metrics]
    charts += [profile(board, metric) for metric in metrics if len(board.track("pricing")) > 1]
    charts += [time_saved(board, board.baseline)] if board.timed and board.baseline else []
    charts += [time_split(board)] if board.timed else []
    return [chart for chart in charts if chart.series]


def profile(board: Board, metric: Metric) -> Chart:
    """The performance profile (Dolan and Moré, 2002) of the pricing track."""
    standings = board.track("pricing")
    costs = np.array(
        [[e.means(metric)[key] if key in e.solved else np.inf for key in board.problems] for e in standings]
    )
    best = costs.min(axis=0)
    factors = np.sort(np.exp(costs - np.where(np.isfinite(best), best, 0)))
    end = 1.2 * factors[np.isfinite(factors)].max(initial=1.7)
    series = []
    for standing, own in zip(standings, factors, strict=True):
        steps = np.unique([1, *own[np.isfinite(own)], end])
        steps = steps[np.unique(np.linspace(0, len(steps) - 1, _MOST_STEPS).round().astype(int))]
        shares = 100 * np.searchsorted(own, steps * (1 + 1e-9), side="right") / len(own)
        series.append(Series(standing.solver.label, rounded(steps), rounded(shares)))
    what = metric.title.split()[0].lower()
    return Chart(
        f"profile-{what}",
        f"Performance profile: {what}",
        "steps",
        Axis(f"Factor of the best pricer's {what}", log=True),
        Axis("Instances solved (%)", ticks=(0, 25, 50, 75, 100)),
        series,
        "Higher is better. An instance is solved if every seed reached the target.",
    )


def savings(standing: Standing, baseline: Standing, time: Metric = TIME) -> Floats:
    """The percentage of the baseline's time to target that a solver saves, on each instance of both."""
    pairs = [map(time.unscaled, pair) for pair in standing.pairs(baseline, time)]
    return np.array([100 * (1 - own / other) for own, other in pairs if other > 0])


def time_saved(board: Board, baseline: Standing) -> Chart:
    """A histogram for each solver of the time that it saves against the baseline."""
    edges, series = np.arange(-100, 101, 10), []
    for label, standing in board.standings.items():
        if standing is not baseline and len(saved := savings(standing, baseline)):
            counts = np.histogram(np.maximum(saved, -100), edges)[0]
            series.append((-np.median(saved), Series(label, edges.tolist(), counts.tolist())))
    return Chart(
        "time-saved",
        f"Time saved against {baseline.solver.label}",
        "histogram",
        Axis("Time saved (%)"),
        Axis("Instances"),
        [line for _, line in sorted(series, key=lambda pair: pair[0])],
        "Instances by their saving. A miss counts at the full budget; the first bar holds all below -90%.",
    )


def time_split(board: Board) -> Chart:
    """Where a pricer's time goes."""
    series = []
    for standing in board.track("pricing"):
        traces = [run.record.trace for run in standing.runs]
        if points := sum(len(trace.master_seconds) for trace in traces):
            parts = np.sum([(sum(t.master_seconds), sum(t.pricing_seconds)) for t in traces], axis=0)
            series.append(Series(standing.solver.label, [], rounded(1000 * parts / points)))
    return Chart(
        "time-split",
        "Time in the master and in the pricer",
        "stack",
        Axis("Milliseconds per iteration"),
        Axis(""),
        sorted(series, key=lambda bar: sum(bar.y)),
        "The master in grey, then the pricer with its set-up in colour, and the pricer's share.",
    )


def sweep(board: Board, metric: Metric) -> Chart:
    """A metric at each level of a sweep, with its 95% interval."""
    series = []
    for standing in board.standings.values() if metric is TIME else board.track("pricing"):
        parts = sorted(standing.parts(lambda record: (record.instance.level or ("", 0.0))[1]).items())
        means = [part.aggregate(metric) for _, part in parts]
        points = [(mean.value, *(mean.interval or (mean.value, mean.value))) for mean in means]
        lines = map(rounded, zip(*points, strict=True))
        series.append(Series(standing.solver.label, [level for level, _ in parts], *lines))
    varied = (board.first.instance.level or ("", 0))[0]
    label = _LEVELS.get(varied, varied)
    return Chart(
        f"sweep-{metric.title.split()[0].lower()}",
        f"{metric.title} by {label.partition(' (')[0].lower()}",
        "points",
        Axis(label, log=True, ticks=sorted({level for line in series for level in line.x})),
        Axis(f"{metric.title} ({metric.unit})" if metric.unit else metric.title, log=metric is TIME),
        series,
        "With 95% intervals." + (" A miss counts at the full budget." if metric.shift else ""),
    )
