"""Puts `report.html` together: the overview, a view per board, and a packed view per instance."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest

from suite.reports.boards import Board, grouped, problem
from suite.reports.charts import Chart
from suite.reports.comparisons import board_charts
from suite.reports.curves import single_runs
from suite.reports.drawing import Drawing
from suite.reports.facts import REFERENCES, Facts, cautions, facts, variant
from suite.reports.glossary import SECTIONS, terms_in
from suite.reports.html import render
from suite.reports.incidents import incidents
from suite.reports.instance_view import instance_facts, objective_unit, runs_table
from suite.reports.leaderboard import leaderboard, paired_tests
from suite.reports.overview import overview
from suite.reports.ranking import rankings
from suite.reports.reference_view import references_table
from suite.reports.selection import Selection
from suite.reports.solver_view import descriptions, opening_solvers
from suite.reports.sources import Sources, is_drawn_by_default
from suite.reports.split_view import GROUPS, about_split, group_of, split_titles
from suite.reports.styles import Style, styles
from suite.reports.tables import Table

DRAWINGS = 300
"""How many networks a report draws unless told otherwise: enough for all splits and sweeps."""
_OTHER_VIEWS = ("overview", "solvers", "method")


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
            name = next(name for name in names if name not in views and name not in _OTHER_VIEWS)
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


def solver_styles(boards: Sequence[Board]) -> dict[str, Style]:
    """One look per solver, for all boards. A renamed solver keeps its look."""
    shown = {board.selection.original(name): name for board in boards for name in board.standings}
    return {shown[label]: look for label, look in styles(shown).items()}


def report_page(views: Sequence[View], sources: Sources, most_drawings: int | None) -> str:
    """The whole page."""
    boards = [view.board for view in views]
    solvers, drawings = descriptions(boards), _drawings(boards, sources, most_drawings)
    own = {label for label, solver in solvers.items() if solver.own}
    splits = grouped(views, lambda view: view.board.first.instance.split)
    titles, groups = split_titles(splits), grouped(splits, lambda split: group_of(splits[split][0].board))
    opening = {view.name: opening_solvers(view.board, own) for view in views}
    fill = partial(
        render,
        styles=solver_styles(boards),
        solvers=solvers,
        titles=titles,
        opening=opening,
        terms_in=terms_in,
    )
    return fill(
        "report.html",
        title="Leaderboard",
        splits=splits,
        groups={group: groups[group] for group in GROUPS if group in groups},
        about={split: about_split(siblings[0].board) for split, siblings in splits.items()},
        overview=overview([ranking for board in boards for ranking in rankings(board)]),
        instances={view.name: _instance_pages(view, drawings, fill) for view in views},
        drawings=drawings,
        warnings=_warnings(sources, boards[0].selection),
        glossary=SECTIONS,
    )


def _warnings(sources: Sources, selection: Selection) -> list[str]:
    """A solver that did not load has no label to choose or rename it by, so such reports leave it out."""
    is_curated = bool(selection.solvers or selection.names)
    return [notice.text for notice in sources.notices if not (is_curated and notice.names_solver)]


def _instance_pages(
    view: View, drawings: dict[str, Drawing], fill: Callable[..., str]
) -> list[tuple[str, str]]:
    """Each instance's name and view."""
    board, pages = view.board, []
    by_problem = grouped(board.runs, lambda run: problem(run.record))
    conditions = [fact for fact in view.facts if fact[0] not in ("Runs", REFERENCES)]
    for key, info in board.problems.items():
        runs, drawing = by_problem[key], drawings.get(info.content_hash)
        unit = objective_unit(drawing, info.split)
        charts = [single_runs(runs, by_time, unit) for by_time in (False, True)[: 1 + board.timed]]
        page = fill(
            "instance.html",
            view=view,
            info=info,
            facts=instance_facts(runs, unit) + conditions,
            table=runs_table(runs, board.timed, unit),
            charts=[chart for chart in charts if chart.series],
            drawn=drawing is not None,
        )
        pages.append((info.name, page))
    return pages


def _drawings(boards: Sequence[Board], sources: Sources, most: int | None) -> dict[str, Drawing]:
    # Each board's first instance, then each one's second, and so on.
    turns = chain.from_iterable(zip_longest(*(board.problems.values() for board in boards)))
    chosen = [info.content_hash for info in turns if info and (most is not None or is_drawn_by_default(info))]
    wanted = list(dict.fromkeys(chosen))[: DRAWINGS if most is None else most]
    records = grouped(sources.records, lambda record: record.instance.content_hash)
    return {content: drawing for content in wanted if (drawing := sources.drawing(records[content]))}
