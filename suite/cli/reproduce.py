"""`suite reproduce`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from suite.cli.run import running
lazy from suite import reproduction
lazy from suite.reports.terminal import print_claims


def reproduce(
    out: Annotated[Path, Option(metavar="DIR", help="The results folder.")] = Path("results"),
    quick: Annotated[bool, Option("--quick", help="Only a small part of each experiment.")] = False,
    limit: Annotated[int | None, Option(metavar="N", help="Instances per split or level.")] = None,
    seeds: Annotated[int, Option(metavar="N", help="Runs per solver and instance.")] = 1,
    jobs: Annotated[int | None, Option(metavar="N", help="Workers.  [default: one per core]")] = None,
    run: Annotated[bool, Option(help="Make the missing runs, or only write up those in the folder.")] = True,
) -> None:
    """Run the paper's experiments, and set our tables, figures and verdicts beside its own."""
    with running():
        made = reproduction.reproduce(out, quick=quick, limit=limit, seeds=seeds, jobs=jobs, run_missing=run)
    print_claims(made.claims)
    print(f"\nWrote {made.page}, and its tables and figures in {out / 'reproduction'}")
    for problem in made.problems:
        print(problem, file=sys.stderr)
    raise Exit(int(bool(made.problems)))
