"""Runs solvers on instances, into a results folder."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

lazy import pandas as pd

from suite.cases import Given, gather
from suite.estimates import long_wait
from suite.fresh import SEED_FILE, FreshDraw, require_splits
from suite.harness.entrant import SolverUnavailable
from suite.harness.jobs import Job, Limits
from suite.harness.machine import usable_cores
from suite.harness.metrics import FAILURES, runs_frame
from suite.harness.plan import engines_of, enter, is_done, jobs_for, shard_of
from suite.harness.protocol import MEMORY_GB, Protocol
from suite.harness.record import UNCONFIRMED, Record
from suite.harness.store import Results, editions
from suite.harness.workers import Pool
from suite.instances import InputError
from suite.naming import Names
from suite.progress import Display
from suite.references import SEARCH_SECONDS, with_known_references, with_references
from suite.runner import conclude, make_runs, note_unloaded, repair_instances, require_results_folder
from suite.solvers.plugins.choices import Wish, choose


def run(
    solvers: Wish | Iterable[Wish],
    split: str | Iterable[str] | None = None,
    *,
    instances: Given | Iterable[Given] | None = None,
    fresh: bool = False,
    limit: int | None = None,
    seeds: int = 1,
    jobs: int | None = None,
    target: float = Protocol.target,
    time_limit: float = Protocol.time_limit,
    max_iterations: int = Protocol.max_iterations,
    columns: int = Protocol.columns,
    memory_limit: float = MEMORY_GB,
    out: str | Path = "results",
    scheduler: str | None = None,
    shard: str | None = None,
    retry: bool = False,
    quiet: bool = False,
    leaderboard: bool = True,
    report: bool = True,
) -> pd.DataFrame:
    """Runs every solver on every instance and seed, and gives a row per run, as in `runs.csv`.

    `solvers` are names, plugin files, classes, or objects such as `Mine(kicks=5)`. The other arguments are
    the options of `suite run`. Runs that `out` already holds are not made again, unless they failed
    and `retry` is set. `fresh` replaces the splits' instances by new ones, from a seed that `out` keeps.
    `quiet` shows only warnings.
    Without `leaderboard` no table is printed, and without `report` neither `report.html` nor
    `runs.csv` is written.

    A solver that cannot be loaded does not stop the others: the frame's `attrs["problems"]` says why.
    SolverUnavailable is raised if none can. After Ctrl-C the report is written, and KeyboardInterrupt raised.
    """
    limits = Limits(Protocol(float(target), float(time_limit), max_iterations, columns), memory_limit)
    for name, count in (("seeds", seeds), ("jobs", jobs)):
        if count is not None and count < 1:
            raise InputError(f"The number of {name} must be at least 1, not {count}.")
    choices, results, cores = choose(solvers), Results(out), jobs or usable_cores()
    names = Names(results)
    gathered = gather(split, instances, limit, names)
    is_empty = not shard_of(gathered, shard)
    if fresh:
        require_splits(gathered, split is not None)
    require_results_folder(results.folder)
    draw = FreshDraw.of(results) if fresh else None
    planned: list[Job] = []
    try:
        with Pool() as pool, Display(quiet) as display:
            if not all(choice.source.builtin for choice in choices):
                display.doing("Loading the plugins")
            if is_empty:
                display.warn(f"The shard {shard} is empty: there are more shards than instances.")
            entrants, unloaded = enter(choices, limits, pool)
            problems = list(unloaded.values())
            if entrants or results.keys():
                note_unloaded(results, choices, unloaded)
            if not entrants:
                if results.keys():  # Their report would not show that the solvers are now broken.
                    conclude(results, [], leaderboard=False, report=report)
                raise SolverUnavailable("\n\n".join(problems))
            for problem in problems:
                display.warn(problem)
            if draw:
                draw.require_unread(entrants)
                gathered = draw.cases(gathered, display)
                if shard:
                    display.say(
                        f"The shards of a fresh board must share --out, or a copy of its {SEED_FILE}."
                    )
            cases, engines = shard_of(gathered, shard), engines_of(gathered)
            expected = jobs_for(entrants, with_known_references(cases, results), seeds, limits, engines)
            to_do = [job for job in expected if not is_done(job, results.find(job.key), retry)]
            if notice := long_wait(to_do, None if scheduler else cores, SEARCH_SECONDS):
                display.warn(notice)
            if draw:
                draw.find_references(cases, display)
            cases, unconfirmed = with_references(cases, results, display)
            planned = jobs_for(entrants, cases, seeds, limits, engines)
            planned = [_flagged(job, unconfirmed) for job in planned]
            waiting = _waiting(planned, results, display, retry)
            results.declare(_editions(planned) | names.claims)
            problems += make_runs(waiting, results, pool, display, cores, scheduler, retry)
    except KeyboardInterrupt:
        if planned and results.folder.exists():
            conclude(results, planned, leaderboard and not quiet, report)
        raise
    conclude(results, planned, leaderboard and not quiet, report)
    records: list[Record] = [record for job in planned if (record := results.find(job.key))]
    frame = runs_frame(records)
    frame.attrs["problems"] = problems
    return frame


def _flagged(job: Job, unconfirmed: set[str]) -> Job:
    return replace(job, flags=(*job.flags, UNCONFIRMED)) if job.about.content_hash in unconfirmed else job


def _editions(planned: Sequence[Job]) -> dict[str, str]:
    found: dict[str, str] = {}
    for job in planned:
        found |= editions(job.entrant.info, job.about, job.limits.protocol, job.engine)
    return found


def _waiting(planned: Sequence[Job], results: Results, display: Display, retry: bool) -> list[Job]:
    """The jobs that have yet to be run. It says what is reused, and repairs the instance files of that."""
    stored = {job: results.find(job.key) for job in planned}
    reused = {job: record for job, record in stored.items() if record and is_done(job, record, retry)}
    for path in results.damaged:
        display.warn(f"{path} is damaged, and is run again.")
    repair_instances(results, list(reused), display)
    if reused:
        display.say(f"{len(reused):,} of the {len(planned):,} runs are already in {results.folder}.")
    if failed := sum(record.status in FAILURES for record in reused.values()):
        display.say(f"{failed:,} of them failed; --retry makes those again.")
    return [job for job in planned if job not in reused]
