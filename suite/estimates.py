"""How long runs will take, judged before any is made: from the published runs, or else from the limits."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from suite.harness.protocol import CLOSE, Protocol
from suite.instances.errors import counted
from suite.instances.generation.manifest import Manifest
from suite.instances.generation.splits import SPLIT_RECIPES, base_name, find_manifest
from suite.reports.costs import Cost, read_costs
from suite.solvers.plugins.builtin import BUILTINS
lazy from suite.harness.jobs import Job
lazy from suite.instances.instance import Instance

LONG_WAIT = 3600.0
"""A command that may take more seconds than this says so before it starts."""
_FEW_DEMANDS = 6


@dataclass(frozen=True)
class Duration:
    """Seconds on one core. They are a `ceiling` where only a limit is known."""

    seconds: float
    ceiling: bool = False

    def __str__(self) -> str:
        if self.seconds < 90:
            amount = f"{max(self.seconds, 1):.0f} s"
        elif self.seconds < 3600:
            amount = f"{self.seconds / 60:.0f} min"
        else:
            amount = f"{round(self.seconds / 3600, 1 if self.seconds < 36_000 else None):,g} h"
        return f"up to {amount}" if self.ceiling else amount

    def times(self, factor: float) -> Duration:
        """The duration of so many of these."""
        return Duration(self.seconds * factor, self.ceiling)


def total(durations: Iterable[Duration]) -> Duration:
    """Their sum, which is a ceiling if ceilings make up most of it."""
    parts = list(durations)
    seconds = sum(part.seconds for part in parts)
    return Duration(seconds, 2 * sum(part.seconds for part in parts if part.ceiling) > seconds)


def run_duration(solver: str, track: str, published: Mapping[str, Cost], protocol: Protocol) -> Duration:
    """One run on a split whose published costs these are.

    A solver that is not among them is taken to be as slow as the slowest, on a split with runs of its track.
    """
    peers = [cost for name, cost in published.items() if name in BUILTINS and BUILTINS[name].track == track]
    costs = [published[solver]] if solver in published else peers
    if not costs or (track == "open" and protocol.target > CLOSE):
        return Duration(protocol.time_limit, ceiling=True)
    # Under a stricter target than the published one, a pricer may go on to its iteration limit.
    stricter = track == "pricing" and protocol.target > Protocol.target

    def seconds(cost: Cost) -> float:
        longer = protocol.max_iterations / max(cost.points, 1) if stricter else 1
        in_time = min(cost.seconds * longer, protocol.time_limit)
        return (1 - cost.cut_short) * in_time + cost.cut_short * protocol.time_limit

    return Duration(max(map(seconds, costs)), ceiling=stricter)


def split_durations(split: Manifest) -> dict[str, Duration]:
    """What each built-in solver takes on a split or sweep, with one seed and the default limits."""
    costs = read_costs()
    published = [costs.get(_stand_in(split.label, entry.recipe.nodes, True), {}) for entry in split.entries]
    return {
        name: total(run_duration(name, builtin.track, known, Protocol()) for known in published)
        for name, builtin in BUILTINS.items()
    }


def long_wait(jobs: Sequence[Job], workers: int | None, searches: float = 0.0) -> str:
    """What to say before runs that take an hour or more, and nothing before others.

    `workers` is None on a cluster. A job whose reference is 0 needs one found, in up to `searches` seconds.
    """
    duration = partial(_job_duration, read_costs())
    # References are found one at a time.
    unscored = {job.instance: job.about.split for job in jobs if not job.about.reference.objective}
    slow = [instance for instance, split in unscored.items() if not _has_quick_reference(instance, split)]
    at_once = min(workers or 1, max(len(jobs), 1))
    runs = total(map(duration, jobs)).times(1 / at_once)
    wait = total([runs, Duration(searches * len(slow), ceiling=True)])
    if wait.seconds < LONG_WAIT:
        return ""
    estimate = f"may take {wait}" if wait.ceiling else f"will take about {wait}"
    place = (
        f"on {counted(at_once, 'worker')}" if workers else "divided by the number of the cluster's workers"
    )
    basis = "if the limits are used up" if wait.ceiling else "judging by the published runs"
    first = f" That includes up to {Duration(searches * len(slow))} for the references." if slow else ""
    return (
        f"The {counted(len(jobs), 'run')} to be made {estimate} {place}, {basis}.{first} Fewer solvers, "
        "--limit or --time-limit shorten that. After Ctrl-C, the same command carries on."
    )


def _has_quick_reference(instance: Instance, split: str) -> bool:
    """One is found within seconds on a plain network of up to 200 nodes, unless it is a large grid."""
    return bool(_stand_in("", len(instance.nodes), _is_plain(instance))) and base_name(split) != "grid-large"


def with_short_runs_last(jobs: Sequence[Job]) -> list[Job]:
    """The jobs, with those of the last instance by falling duration, so that the workers end together."""
    costs, last = read_costs(), [job for job in jobs if job.instance is jobs[-1].instance]
    earlier = [job for job in jobs if job.instance is not jobs[-1].instance]
    return earlier + sorted(last, key=lambda job: -_job_duration(costs, job).seconds)


def _job_duration(costs: Mapping[str, Mapping[str, Cost]], job: Job) -> Duration:
    like = _stand_in(job.about.split, len(job.instance.nodes), _is_plain(job.instance))
    solver = job.entrant.info
    return run_duration(solver.name, solver.track, costs.get(like, {}), job.limits.protocol)


def _stand_in(split: str, nodes: int, is_plain: bool) -> str:
    """The label of the split whose runs are most like those on a network; empty if there is none.

    A plain network has the basic model and few demands.
    """
    name = base_name(split)
    if name in SPLIT_RECIPES:
        return find_manifest(name).label
    for name in ("random-small", "random-medium", "random-large"):
        if is_plain and nodes <= SPLIT_RECIPES[name].nodes:
            return find_manifest(name).label
    return ""


def _is_plain(instance: Instance) -> bool:
    return instance.is_basic and len(instance.demands) <= _FEW_DEMANDS
