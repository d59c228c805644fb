"""Writes `reproduction.html`, and its tables and figures as files."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from suite.harness.metrics import ITERATIONS, TIME
from suite.instances.storage import write_atomically
from suite.reports.boards import Board, problem
from suite.reports.charts import Chart
from suite.reports.comparisons import sweep, time_saved
from suite.reports.curves import single_runs
from suite.reports.facts import facts
from suite.reports.figure_files import write_figure
from suite.reports.html import render
from suite.reports.report_page import solver_styles
from suite.reports.reproduction.claims import EXHIBITS, claims, claims_table
from suite.reports.reproduction.experiments import Experiments
from suite.reports.reproduction.printed import CITATION
from suite.reports.reproduction.readings import rl_solvers
from suite.reports.reproduction.tables import comparisons
from suite.reports.selection import BASELINE
from suite.reports.table_files import write_table
from suite.reports.tables import Table


def write_reproduction(experiments: Experiments, out: Path) -> Table:
    """Writes the page and the folder `reproduction` into `out`, and returns the table of claims."""
    boards = list(experiments.standard.values())
    found, tables, charts = claims(experiments), comparisons(experiments), figures(experiments)
    verdicts = claims_table(found)
    looks, conditions = solver_styles(boards), facts(boards) if boards else []
    page = render(
        "reproduction.html",
        title="Reproduction",
        citation=CITATION,
        facts=conditions,
        claims=found,
        verdicts=verdicts,
        exhibits=EXHIBITS,
        comparisons=tables,
        figures=charts,
        styles=looks,
    )
    write_atomically(out / "reproduction.html", page)
    folder = out / "reproduction"
    write_table(verdicts, folder / verdicts.name, conditions)
    for comparison in tables:
        for table in (comparison.means, comparison.ratios):
            write_table(table, folder / table.name, comparison.facts)
    for chart in chain(*charts.values()):
        write_figure(chart, folder / chart.name, looks)
    return verdicts


def figures(experiments: Experiments) -> dict[str, list[Chart]]:
    """The charts of Figures 2 to 4 by their address in the page, as far as there are runs for them."""
    found = {
        "figure-2": [_first_instance(b) for b in experiments.boards("random-medium", "random-large")],
        "figure-3": [_savings(b) for b in experiments.boards("random-large") if BASELINE in b.standings],
        "figure-4a": _sweeps(experiments.boards("size-sweep"), "4a"),
        "figure-4b": _sweeps(experiments.boards("power-sweep"), "4b"),
    }
    return {name: [chart for chart in charts if chart.series] for name, charts in found.items()}


def _first_instance(board: Board) -> Chart:
    first, info = next(iter(board.problems.items()))
    chart = single_runs([run for run in board.runs if problem(run.record) == first], by_time=False)
    name = f"figure-2-{info.split.partition('@')[0]}"
    return replace(chart, name=name, title=f"Figure 2: {info.name}, the split's first instance")


def _savings(board: Board) -> Chart:
    chart = time_saved(board, board.standings[BASELINE])
    own = [series for series in chart.series if series.solver in rl_solvers()]
    return replace(chart, name="figure-3", title="Figure 3: time that RL saves on random-large", series=own)


def _sweeps(boards: Sequence[Board], figure: str) -> list[Chart]:
    charts = [sweep(board, metric) for board in boards for metric in (ITERATIONS, TIME)]
    return [
        replace(
            chart,
            name=chart.name.replace("sweep", f"figure-{figure}"),
            title=f"Figure {figure}: {chart.title.lower()}",
        )
        for chart in charts
    ]
