"""For maintainers: brings the published results up to date."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from suite.benchmark import run
from suite.harness.jobs import Limits
from suite.harness.machine import machine
from suite.harness.plan import enter, jobs_for
from suite.harness.protocol import Protocol
from suite.harness.workers import Pool
from suite.instances import InputError, load_split
from suite.instances.errors import unknown
from suite.instances.generation.splits import PAPER_SPLITS, SPLIT_RECIPES
from suite.outputs import require_writable
from suite.reports.costs import read_costs
from suite.reports.published import merge_published, published_name, read_published
from suite.solvers.columns import checked_columns
from suite.solvers.plugins.builtin import BUILTINS, SEVERAL_SETS
from suite.solvers.plugins.choices import choose
from suite.solvers.plugins.files import is_in_library

SEEDS = {split: 3 if split in PAPER_SPLITS else 1 for split in SPLIT_RECIPES} | {"grid-large": 1}
"""How many runs of each built-in solver are published on each instance of a split."""
PRICED = (*PAPER_SPLITS, "channels-medium", "sinr-medium")
"""The splits whose pricing track is published. On each of the others it would take hours."""


def publish(
    folders: str | Path | Sequence[str | Path],
    into: str | Path,
    *,
    run_missing: bool = False,
    splits: Iterable[str] | None = None,
    same_machine: bool = False,
    jobs: int | None = None,
    columns: int = 1,
) -> list[Path]:
    """Merges the built-in solvers' runs in the folders into the files in `into`; gives those that it wrote.

    `into` is `reports/published_results` of a checkout. With `run_missing`, the runs that it lacks or has in
    an earlier version are first made in the first folder. A track of a split comes from one machine, so it is
    made whole unless this machine made it, or `same_machine` vouches that this one is just as fast. Runs
    are made on `splits`, or else on the paper's splits and any other that `into` already has. With several
    `columns`, they are those of the pricers that propose several sets.
    """
    folders, into = [folders] if isinstance(folders, str | Path) else folders, Path(into)
    if is_in_library(into.resolve()):
        raise InputError(f"{into} is in an installed package; publish into a checkout's folder.")
    require_writable([into / "results.json.xz"], [])
    if splits is not None and not run_missing:
        raise InputError("--split chooses the runs that --run makes; give both, or neither.")
    if checked_columns(columns) > 1 and not run_missing:
        raise InputError("--columns is a setting of the runs that --run makes; give both, or neither.")
    if run_missing:
        outdated = {
            split: outdated_solvers(split, into, same_machine, columns) for split in _chosen(splits, into)
        }
        if not any(outdated.values()):
            return []
        for split, solvers in outdated.items():
            if solvers:
                print(f"{split}: running {', '.join(solvers)}", flush=True)
                _run(solvers, split, folders[0], jobs, columns)
    return merge_published(folders, into, same_machine)


def _chosen(splits: Iterable[str] | None, into: Path) -> list[str]:
    if splits is None:
        present = {label.partition("@")[0] for label in read_costs(into)}
        return [split for split in SEEDS if split in PAPER_SPLITS or split in present]
    listed = splits if isinstance(splits, str) else ",".join(splits)
    names = [name.strip() for name in listed.split(",") if name.strip()]
    for name in names:
        if name not in SEEDS:
            raise unknown("split", name, SEEDS)
    return names


def published_solvers(split: str, columns: int = 1) -> list[str]:
    """The built-in solvers that a split's published results are to have."""
    if columns > 1:
        return list(SEVERAL_SETS) if split in PRICED else []
    return [name for name, builtin in BUILTINS.items() if builtin.track == "open" or split in PRICED]


def outdated_solvers(split: str, into: Path, same_machine: bool = False, columns: int = 1) -> list[str]:
    """The built-in solvers that have to run here for the split's published results to be current."""
    wanted, limits = published_solvers(split, columns), Limits(Protocol(columns=columns))
    if not wanted:
        return []
    cases = load_split(split)
    published = [r for r in read_published({cases[0].split}, into).records if r.protocol.columns == columns]
    with Pool() as pool:
        entrants, _ = enter(choose(wanted), limits, pool)
    keys = {record.key for record in published}
    planned = jobs_for(entrants, cases, SEEDS[split], limits)
    outdated = {job.entrant.info.name for job in planned if job.key not in keys}
    if not same_machine:
        foreign = {r.solver.track for r in published if r.provenance.machine != published_name(machine())}
        redone = foreign & {BUILTINS[name].track for name in outdated}
        outdated |= {name for name in wanted if BUILTINS[name].track in redone}
    return [name for name in BUILTINS if name in outdated]


def _run(solvers: Iterable[str], split: str, out: str | Path, jobs: int | None, columns: int) -> None:
    runs = run(
        solvers,
        split,
        seeds=SEEDS[split],
        jobs=jobs,
        columns=columns,
        out=out,
        leaderboard=False,
        report=False,
    )
    if runs.attrs["problems"]:
        raise InputError(f"Some runs on {split} could not be made, so nothing was published.")
