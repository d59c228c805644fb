"""`suite report` and `suite publish`."""

import sys
from pathlib import Path
from typing import Annotated
lazy import webbrowser

from typer import Argument, Option

from suite.cli.run import running
lazy from suite import publishing
lazy from suite.reports.report import write_report
lazy from suite.reports.selection import renamings
lazy from suite.reports.terminal import print_boards


def report(
    folders: Annotated[list[Path] | None, Argument(metavar="[DIR]...", help="Results folders.")] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Where to write.  [default: the one DIR, or ./report]")
    ] = None,
    open_page: Annotated[bool, Option("--open", help="Open the report in a browser.")] = False,
    target: Annotated[float | None, Option(metavar="F", help="Score again at a looser target.")] = None,
    paper: Annotated[bool, Option("--paper", help="Add CSV, Markdown, LaTeX, SVG and PDF files.")] = False,
    published: Annotated[bool, Option(help="Also rank the runs among the published ones.")] = True,
    drawings: Annotated[
        int | None, Option(min=0, metavar="N", help="Networks to draw.  [default: 300]")
    ] = None,
    solvers: Annotated[
        list[str] | None, Option(metavar="NAME,NAME", help="Only these solvers, as their rows are labelled.")
    ] = None,
    split: Annotated[list[str] | None, Option(metavar="NAME,NAME", help="Only these splits.")] = None,
    rename: Annotated[
        list[str] | None, Option(metavar="SOLVER=NAME", help="Show a solver under another name.")
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="SOLVER", help="Divide by this one.  [default: mwis; with columns, exact]")
    ] = None,
) -> None:
    """Write the report of results folders, or with no folder the published leaderboard."""
    folders = folders or []
    if out is None:
        # A folder's own report and runs.csv always hold all its runs, as they are named and scored.
        out = folders[0] if len(folders) == 1 else Path("report")
        out = out if target is None else out / f"target-{target:g}"
        out = out / "selected" if len(folders) == 1 and any((solvers, split, rename, baseline)) else out
    made = write_report(
        folders,
        out,
        target,
        paper=paper,
        published=published,
        drawings=drawings,
        solvers=solvers,
        split=split,
        rename=renamings(rename or ()),
        baseline=baseline,
    )
    print_boards(made.boards)
    for warning in made.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    extras = f", and the files in {out / 'paper'}" if paper else ""
    print(f"\nWrote {made.page} and {out / 'runs.csv'}{extras}")
    if open_page:
        webbrowser.open(made.page.resolve().as_uri())


def publish(
    folders: Annotated[list[Path], Argument(metavar="DIR...", help="Results folders.")],
    into: Annotated[Path, Option(metavar="DIR", help="The checkout's reports/published_results.")],
    run: Annotated[bool, Option("--run", help="First make the outdated and missing runs, in DIR.")] = False,
    split: Annotated[
        list[str] | None,
        Option(metavar="NAME,NAME", help="The splits for --run.  [default: those that are published]"),
    ] = None,
    same_machine: Annotated[
        bool, Option("--same-machine", help="This machine is as fast as that of the published runs.")
    ] = False,
    jobs: Annotated[int | None, Option(metavar="N", help="Workers.  [default: one per core]")] = None,
    columns: Annotated[int, Option(metavar="K", help="Sets per iteration, for --run.")] = 1,
) -> None:
    """For maintainers: merge the built-in solvers' runs into the published results."""
    with running():
        written = publishing.publish(
            folders,
            into,
            run_missing=run,
            splits=split or None,
            same_machine=same_machine,
            jobs=jobs,
            columns=columns,
        )
    for path in written:
        print(f"Wrote {path} ({path.stat().st_size / 1000:,.0f} kB)")
    if not written:
        print(f"Nothing is new for {into}.")
