"""Runs the experiments of the paper that linksched is built around, and writes them up."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from suite.benchmark import run
from suite.harness.metrics import FAILURES
from suite.harness.protocol import Protocol
from suite.harness.store import Results
from suite.instances import Case, load_split
from suite.instances.generation.splits import PAPER_SPLITS, find_manifest
from suite.outputs import REPRODUCTION_PAGE
from suite.reports.boards import Board, make_boards
from suite.reports.report import write_report
from suite.reports.reproduction.experiments import Experiments, complete, under_todays_label
from suite.reports.reproduction.page import write_reproduction
from suite.reports.reproduction.readings import LITERAL, MODEL_SIZES, rl_solvers
from suite.reports.selection import BASELINE
from suite.reports.tables import Table
from suite.solvers.plugins.builtin import PAPER

QUICK_LIMIT = 2
"""Instances per split, and per level of a sweep, in quick mode."""
TOO_SLOW_FOR_QUICK = "grid-large"
"""Two of its instances take longer than all the rest of quick mode."""


@dataclass(frozen=True)
class Stage:
    """Some solvers on some splits. Quick mode leaves out the networks above `quick_nodes`."""

    title: str
    solvers: Sequence[str]
    splits: Sequence[str]
    quick_nodes: int
    protocol: Protocol = Protocol()  # noqa: RUF009
    subfolder: str = ""


SOLVERS = (LITERAL.solver(), *PAPER)
STANDARD = (
    Stage("Tables I to III, Figures 2 and 3", SOLVERS, list(PAPER_SPLITS), 200),
    Stage("Figure 4a", [*rl_solvers(*MODEL_SIZES), BASELINE], ["size-sweep"], 100),
    Stage("Figure 4b", [*rl_solvers("medium"), BASELINE], ["power-sweep"], 50),
)
CONVERGED = Stage(
    "Table II, second reading", SOLVERS, list(PAPER_SPLITS), 25, Protocol(target=1.0), "converged"
)


@dataclass(frozen=True)
class Reproduction:
    """What `reproduce` made."""

    page: Path
    claims: Table
    problems: list[str]
    """Solvers that could not be run, and runs that failed."""


def reproduce(
    out: str | Path = "results",
    *,
    quick: bool = False,
    limit: int | None = None,
    seeds: int = 1,
    jobs: int | None = None,
    run_missing: bool = True,
) -> Reproduction:
    """Makes the runs that `out` lacks, and writes `reproduction.html` with its tables and figures there.

    `out` is an ordinary results folder, and all of its runs that fit an experiment are used. `quick` runs
    a small part of each experiment, which a later full run reuses. `limit` is the number of instances per
    split or level. Without `run_missing` nothing is run. After Ctrl-C the page is written from the runs so
    far, and KeyboardInterrupt raised.
    """
    out, problems = Path(out), []
    REPRODUCTION_PAGE.require_replaceable(out / "reproduction.html")
    stages = (*STANDARD, CONVERGED) if run_missing else ()
    try:
        for number, stage in enumerate(stages, start=1):
            cases = list(_cases(stage, limit, quick))
            runs = len(cases) * len(stage.solvers) * seeds
            print(f"Part {number} of {len(stages)}: {stage.title} ({runs:,} runs)", flush=True)
            frame = run(
                stage.solvers,
                instances=cases,
                seeds=seeds,
                jobs=jobs,
                target=stage.protocol.target,
                out=out / stage.subfolder,
                leaderboard=False,
                report=False,
            )
            failed = frame[frame["status"].isin(FAILURES)]
            problems += frame.attrs["problems"]
            problems += [f"{r.solver} on {r.instance}: {r.status}. {r.reason}" for r in failed.itertuples()]
    except KeyboardInterrupt:
        if Results(out).keys():
            _write_up(out)
        raise
    return Reproduction(out / "reproduction.html", _write_up(out), problems)


def _cases(stage: Stage, limit: int | None, quick: bool) -> Iterator[Case]:
    for split in (split for split in stage.splits if not quick or split != TOO_SLOW_FOR_QUICK):
        cases = load_split(split, QUICK_LIMIT if quick and limit is None else limit)
        yield from (case for case in cases if not quick or len(case.instance.nodes) <= stage.quick_nodes)


def _write_up(out: Path) -> Table:
    write_report([out], out)
    return write_reproduction(Experiments(_boards(out, STANDARD), _boards(out, [CONVERGED])), out)


def _boards(out: Path, stages: Iterable[Stage]) -> dict[str, Board]:
    boards: dict[str, Board] = {}
    for stage in stages:
        splits = {find_manifest(split).label for split in stage.splits}
        records = Results(out / stage.subfolder).records()
        fitting = [r for r in records if r.instance.split in splits and r.protocol == stage.protocol]
        boards |= complete(make_boards(list(map(under_todays_label, fitting))), stage.solvers)
    return boards
