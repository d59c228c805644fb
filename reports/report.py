"""Writes everything that is derived from results folders."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from suite.harness.metrics import runs_frame
from suite.instances.errors import InputError
from suite.instances.storage import write_atomically
from suite.reports.boards import Board, make_boards, selected, with_training_seeds_pooled
from suite.reports.published import published_rivals, read_published, why_unmatched
from suite.reports.report_page import make_views, report_page
from suite.reports.selection import Listed, select
from suite.reports.sources import Notice, read_folders
from suite.reports.table_files import frame_csv
lazy from suite.reports.paper import write_paper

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
    solvers: Listed | None = None,
    split: Listed | None = None,
    rename: Mapping[str, str] | None = None,
    baseline: str | None = None,
) -> WrittenReport:
    """Writes `report.html` and `runs.csv` into `out`, from the folders or else the published results.

    `target` scores the runs again at a looser target. `paper` adds the folder `paper`, with every table as
    CSV, Markdown and LaTeX and every chart as SVG and PDF. `published` also ranks the runs among the
    published ones. At most `drawings` networks are drawn; by default 300, and one of each hard split.

    `solvers` and `split` keep only those. Solvers are given by the labels of their rows, and `rename` maps
    such labels to new names. Scores are divided by those of `baseline`: by default `mwis`, or `exact` where
    an iteration may add several sets.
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
    rivals = published_rivals(sources.records) if published else []
    rows = [*with_training_seeds_pooled(sources.records), *rivals]
    labels, splits = {run.solver.label for run in rows}, {run.instance.split for run in rows}
    selection = select(labels, splits, solvers=solvers, split=split, rename=rename, baseline=baseline)
    wanted = selected(sources.records, selection)
    if not wanted:
        raise InputError("These results hold no run of the chosen solvers on the chosen splits.")
    boards = make_boards(sources.records, target, rivals, selection)
    if published:
        sources.notices.extend(map(Notice, why_unmatched(wanted)))
    views, keys = make_views(boards), {record.key for record in wanted}
    runs = runs_frame([record for record in sources.records if record.key in keys], target)
    write_atomically(out / "runs.csv", frame_csv(runs))
    write_atomically(out / "report.html", report_page(views, replace(sources, records=wanted), drawings))
    if paper:
        write_paper(views, out / "paper")
    return WrittenReport(out / "report.html", boards, [str(notice) for notice in sources.notices])
