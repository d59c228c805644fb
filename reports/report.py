"""Writes everything that is derived from results folders."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from suite.harness.metrics import runs_frame
from suite.instances.errors import InputError
from suite.instances.storage import write_atomically
from suite.reports.boards import Board, make_boards
from suite.reports.published import published_rivals, read_published, why_unmatched
from suite.reports.report_page import make_views, overviews, report_page, solver_styles
from suite.reports.sources import read_folders
from suite.reports.table_files import frame_csv, write_table

_MARKS = {"report.html": b'"generator" content="linksched"', "runs.csv": b"solver,split,instance,seed,"}


@dataclass(frozen=True)
class WrittenReport:
    """What `write_report` made."""

    page: Path
    boards: list[Board]
    warnings: list[str]


def write_report(
    folders: Sequence[str | Path],
    out: str | Path,
    target: float | None = None,
    *,
    paper: bool = False,
    published: bool = True,
    drawings: int | None = None,
) -> WrittenReport:
    """Writes `report.html` and `runs.csv` into `out`, from the folders or else the published results.

    `target` scores the runs again at a looser target. `paper` adds the folder `paper`, with every table as
    CSV, Markdown and LaTeX and every chart as SVG and PDF. `published` also ranks the runs among the
    published ones. At most `drawings` networks are drawn; by default 300, and one of each hard split.
    """
    out = Path(out)
    for name, mark in _MARKS.items():
        if (out / name).exists() and mark not in (out / name).read_bytes()[:1000]:
            raise InputError(
                f"{out / name} is not from linksched, and would be overwritten; choose another --out."
            )
    sources = read_folders(folders) if folders else read_published()
    if not sources.records:
        raise InputError("This installation has no published results. Give a folder that `suite run` wrote.")
    boards = make_boards(sources.records, target, published_rivals(sources.records) if published else ())
    if published:
        sources.warnings.extend(why_unmatched(sources.records))
    views = make_views(boards)
    write_atomically(out / "runs.csv", frame_csv(runs_frame(sources.records, target)))
    write_atomically(out / "report.html", report_page(views, sources, drawings))
    if paper:
        from suite.reports.figure_files import write_figure

        looks = solver_styles(boards)
        for view in views:
            for table in (*view.leaderboards, *view.tests):
                write_table(table, out / "paper" / f"{view.name}-{table.name}", view.facts)
            for chart in view.charts:
                write_figure(chart, out / "paper" / f"{view.name}-{chart.name}", looks)
        for part, (facts, tables) in enumerate(overviews(boards), start=1):
            for table in tables:
                write_table(table, out / "paper" / f"{table.name}-{part}", facts)
    return WrittenReport(out / "report.html", boards, sources.warnings)
