"""Puts `report.html` together: the overview, a view per board, and a packed view per instance."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from suite.harness.metrics import Score
from suite.reports.boards import Board, grouped, problem
from suite.reports.charts import Chart
from suite.reports.comparisons import board_charts
from suite.reports.curves import single_runs
from suite.reports.drawing import Drawing
from suite.reports.facts import REFERENCES, Facts, cautions, facts, variant
from suite.reports.html import render
from suite.reports.incidents import incidents
from suite.reports.instance_view import instance_facts, objective_unit, runs_table
from suite.reports.leaderboard import leaderboard, paired_tests
from suite.reports.overview import comparable, overview
from suite.reports.ranking import rankings
from suite.reports.reference_view import references_table
from suite.reports.sources import Sources, is_drawn_by_default
from suite.reports.styles import Style, styles
from suite.reports.tables import Table

DRAWINGS = 300
"""How many networks a report draws unless told otherwise: enough for all splits and sweeps."""


@dataclass(frozen=True)
class View:
    """A board's part of the page. `name` is its address there, and the start of its files' names."""

    name: str
    variant: str
    board: Board
    facts: Facts
    cautions: list[str]
    leaderboards: list[Table]
    tests: list[Table]
    incidents: Table
    references: Table | None
    charts: list[Chart]


def make_views(boards: Sequence[Board]) -> list[View]:
    """The tables and charts of each board."""
    views: dict[str, View] = {}
    for split, siblings in grouped(boards, lambda board: board.first.instance.split).items():
        stem = "".join(letter if letter.isascii() and letter.isalnum() else "-" for letter in split[:60])
        stem = stem[: len(split.partition("@")[0])].strip("-").lower() or "instances"
        for board in siblings:
            names = (f"{stem}-{k}" if k > 1 else stem for k in range(1, len(boards) + 3))
            name = next(name for name in names if name not in views and name not in ("overview", "method"))
            tracks = rankings(board)
            views[name] = View(
                name=name,
                variant=variant(board, siblings),
                board=board,
                facts=facts([board]),
                cautions=cautions(board, siblings),
                leaderboards=[leaderboard(ranking) for ranking in tracks],
                tests=[paired_tests(ranking) for ranking in tracks if len(ranking.standings) > 1],
                incidents=incidents(board),
                references=references_table(board),
                charts=board_charts(board),
            )
    return list(views.values())


def overviews(boards: Sequence[Board]) -> list[tuple[Facts, list[Table]]]:
    """The overview's parts, or none if there is only one split."""
    if len({board.first.instance.split for board in boards}) < 2:
        return []
    return [
        (facts(group), [table for track in ("pricing", "open") if (table := overview(group, track))])
        for group in comparable(boards)
    ]


def solver_styles(boards: Sequence[Board]) -> dict[str, Style]:
    """One look per solver, for all boards. A renamed solver keeps its look."""
    shown = {board.selection.original(name): name for board in boards for name in board.standings}
    return {shown[label]: look for label, look in styles(shown).items()}


def report_page(views: Sequence[View], sources: Sources, most_drawings: int | None) -> str:
    """The whole page."""
    boards = [view.board for view in views]
    looks, drawings = solver_styles(boards), _drawings(boards, sources, most_drawings)
    instances = {}
    for view in views:
        runs = grouped(view.board.runs, lambda run: problem(run.record))
        instances[view.name] = [
            (info.name, _instance_page(view, runs[key], looks, drawings.get(info.content_hash)))
            for key, info in view.board.problems.items()
        ]
    return render(
        "report.html",
        title="Leaderboard",
        splits=grouped(views, lambda view: view.board.first.instance.split),
        overviews=overviews(boards),
        instances=instances,
        drawings=drawings,
        warnings=sources.warnings,
        styles=looks,
    )


def _instance_page(view: View, runs: list[Score], looks: dict[str, Style], drawing: Drawing | None) -> str:
    unit = objective_unit(drawing, view.board.first.instance.split)
    charts = [single_runs(runs, by_time, unit) for by_time in (False, True)[: 1 + view.board.timed]]
    return render(
        "instance.html",
        view=view,
        info=runs[0].record.instance,
        facts=instance_facts(runs, unit)
        + [fact for fact in view.facts if fact[0] not in ("Runs", REFERENCES)],
        table=runs_table(runs, view.board.timed, unit),
        charts=[chart for chart in charts if chart.series],
        drawn=drawing is not None,
        styles=looks,
    )


def _drawings(boards: Sequence[Board], sources: Sources, most: int | None) -> dict[str, Drawing]:
    # Each board's first instance, then each one's second, and so on.
    turns = chain.from_iterable(zip_longest(*(board.problems.values() for board in boards)))
    chosen = [info.content_hash for info in turns if info and (most is not None or is_drawn_by_default(info))]
    wanted = list(dict.fromkeys(chosen))[: DRAWINGS if most is None else most]
    records = grouped(sources.records, lambda record: record.instance.content_hash)
    return {content: drawing for content in wanted if (drawing := sources.drawing(records[content]))}
