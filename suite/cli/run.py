"""`suite run`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from suite.harness.protocol import MEMORY_GB, Protocol
lazy from suite.benchmark import run as benchmark
lazy from suite.harness.entrant import SolverUnavailable

_SOLVERS = "all, paper, or a list such as greedy,./mine.py:kicks=5,greedy+exact."


def run(
    solvers: Annotated[list[str], Option(metavar="LIST", help=_SOLVERS)],
    split: Annotated[list[str] | None, Option(metavar="NAME,NAME", help="Splits, sweeps or streams.")] = None,
    instances: Annotated[
        list[Path] | None, Option(metavar="PATH", help="An instance file or a folder.")
    ] = None,
    fresh: Annotated[
        bool, Option("--fresh", help="New instances by the splits' recipes, which no solver has seen.")
    ] = False,
    limit: Annotated[int | None, Option(metavar="N", help="Only the first N instances of each.")] = None,
    seeds: Annotated[int, Option(metavar="N", help="Runs per solver and instance.")] = 1,
    jobs: Annotated[int | None, Option(metavar="N", help="Workers.  [default: one per core]")] = None,
    target: Annotated[float, Option(metavar="F", help="A share of the reference.")] = Protocol.target,
    time_limit: Annotated[float, Option(metavar="S", help="Seconds per run.")] = Protocol.time_limit,
    max_iterations: Annotated[int, Option(metavar="N", help="Per pricing run.")] = Protocol.max_iterations,
    columns: Annotated[int, Option(metavar="K", help="Sets per iteration, at most.")] = Protocol.columns,
    memory_limit: Annotated[float, Option(metavar="GB", help="Memory per run.")] = MEMORY_GB,
    out: Annotated[Path, Option(metavar="DIR", help="The results folder.")] = Path("results"),
    scheduler: Annotated[str | None, Option(metavar="URL", help="Run on this dask cluster.")] = None,
    shard: Annotated[str | None, Option(metavar="I/N", help="Only every Nth instance, from the Ith.")] = None,
    retry: Annotated[bool, Option("--retry", help="Make failed runs again.")] = False,
) -> None:
    """Run solvers and rank them. Runs that the results folder already holds are not repeated.

    --solvers, --split and --instances may be given several times, and add up.
    """
    with running():
        runs = benchmark(
            solvers,
            split or None,
            instances=instances or None,
            fresh=fresh,
            limit=limit,
            seeds=seeds,
            jobs=jobs,
            target=target,
            time_limit=time_limit,
            max_iterations=max_iterations,
            columns=columns,
            memory_limit=memory_limit,
            out=out,
            scheduler=scheduler,
            shard=shard,
            retry=retry,
        )
    for problem in runs.attrs["problems"]:
        print(f"Not ranked in full: {problem.splitlines()[0].rstrip(':.')} (see above).", file=sys.stderr)
    failed = runs["status"].isin(["crashed", "invalid"]) | runs["flags"].str.contains("above-bound")
    raise Exit(int(failed.any() or bool(runs.attrs["problems"])))


@contextmanager
def running() -> Iterator[None]:
    """Turns the ways in which a benchmark is cut short into a message and an exit status."""
    try:
        yield
    except KeyboardInterrupt:  # first, as the next clause would go back into an interrupted import
        print("\nInterrupted. The finished runs are kept, and the same command carries on.", file=sys.stderr)
        raise Exit(130) from None
    except SolverUnavailable as problem:
        print(problem, file=sys.stderr)
        raise Exit(1) from None
