"""Writes `reproduction.html`, and its tables and figures as files."""

from dataclasses import replace
from pathlib import Path

from suite.harness.metrics import ITERATIONS, TIME
from suite.instances.storage import write_atomically
from suite.reports.boards import problem
from suite.reports.charts import Chart
from suite.reports.comparisons import sweep, time_saved
from suite.reports.curves import single_runs
from suite.reports.facts import facts
from suite.reports.figure_files import write_figure
from suite.reports.html import render
from suite.reports.report_page import solver_styles
from suite.reports.reproduction.claims import claims
from suite.reports.reproduction.experiments import Experiments
from suite.reports.reproduction.printed import CITATION
from suite.reports.reproduction.tables import comparisons
from suite.reports.selection import BASELINE
from suite.reports.table_files import write_table
from suite.reports.tables import Table


def write_reproduction(experiments: Experiments, out: Path) -> Table:
    """Writes the page and the folder `reproduction` into `out`, and returns the table of claims."""
    boards = list(experiments.standard.values())
    verdicts, tables, charts = claims(experiments), comparisons(experiments), figures(experiments)
    looks, conditions = solver_styles(boards), facts(boards) if boards else []
    page = render(
        "reproduction.html",
        title="Reproduction",
        citation=CITATION,
        facts=conditions,
        claims=verdicts,
        comparisons=tables,
        charts=charts,
        styles=looks,
    )
    write_atomically(out / "reproduction.html", page)
    folder = out / "reproduction"
    write_table(verdicts, folder / verdicts.name, conditions)
    for comparison in tables:
        for table in (comparison.means, comparison.ratios):
            write_table(table, folder / table.name, comparison.facts)
    for chart in charts:
        write_figure(chart, folder / chart.name, looks)
    return verdicts


def figures(experiments: Experiments) -> list[Chart]:
    """Figures 2 to 4, as far as there are runs for them."""
    charts = []
    for board in experiments.boards("random-medium") + experiments.boards("random-large"):
        first, info = next(iter(board.problems.items()))
        chart = single_runs([run for run in board.runs if problem(run.record) == first], by_time=False)
        name = f"figure-2-{info.split.partition('@')[0]}"
        charts.append(replace(chart, name=name, title=f"Figure 2: {info.name}, the split's first instance"))
    for board in experiments.boards("random-large"):
        chart = time_saved(board, board.standings[BASELINE])
        own = [series for series in chart.series if series.solver == "rl"]
        charts.append(
            replace(chart, name="figure-3", title="Figure 3: time that rl saves on random-large", series=own)
        )
    for part, split in (("a", "size-sweep"), ("b", "power-sweep")):
        for chart in (sweep(b, metric) for b in experiments.boards(split) for metric in (ITERATIONS, TIME)):
            name, title = chart.name.replace("sweep", f"figure-4{part}"), chart.title.lower()
            charts.append(replace(chart, name=name, title=f"Figure 4{part}: {title}"))
    return [chart for chart in charts if chart.series]
