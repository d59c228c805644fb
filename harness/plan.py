"""Which runs a command stands for, and in which order they are made."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from suite.harness.entrant import Entrant, SolverUnavailable, describe
from suite.harness.jobs import Inspect, Job, Limits, parts_digest
from suite.harness.metrics import FAILURES
from suite.harness.record import InstanceInfo, Record
from suite.harness.workers import Pool
from suite.instances.errors import InputError
from suite.instances.generation.splits import Case
from suite.solvers.plugins import registry
from suite.solvers.plugins.choices import Choice
from suite.solvers.versions import engine_version


def enter(choices: Iterable[Choice], limits: Limits, pool: Pool) -> tuple[list[Entrant], dict[Choice, str]]:
    """The solvers behind the choices, and why any could not be loaded. Plugins are loaded in a worker."""
    entrants: dict[str, Entrant] = {}
    problems = {}
    for choice in choices:
        try:
            found = (
                _builtin(choice) if choice.source.builtin else pool.workers(1)[0].ask(Inspect(choice, limits))
            )
        except SolverUnavailable as problem:
            problems[choice] = str(problem)
            continue
        for entrant in found:
            _require_own_name(entrant, entrants.values())
            entrants.setdefault(entrant.info.label, entrant)
    return list(entrants.values()), problems


def engines_of(cases: Iterable[Case]) -> dict[str, str]:
    """The version of the engine for each split or folder among the cases."""
    splits = defaultdict(list)
    for case in cases:
        splits[case.split].append(case.instance)
    return {split: str(engine_version(instances)) for split, instances in splits.items()}


def jobs_for(
    entrants: Sequence[Entrant],
    cases: Sequence[Case],
    seeds: int,
    limits: Limits,
    engines: Mapping[str, str] | None = None,
) -> list[Job]:
    """Instance by instance, with the solvers in rotation, so that a drift in speed falls on all alike.

    If the cases are a shard, `engines` is `engines_of` the whole.
    """
    jobs: list[Job] = []
    engines = engines or engines_of(cases)
    # Thousands of hashes of training instances would be sent to the worker with every job.
    stripped = [replace(entrant, trained_on=frozenset()) for entrant in entrants]
    for place, case in enumerate(cases):
        instance, engine, parts = case.instance, engines[case.split], parts_digest(case.instance)
        assert case.reference is not None
        about = InstanceInfo(
            name=instance.name,
            split=case.split,
            content_hash=instance.content_hash,
            reference=case.reference,
            level=case.level,
            nodes=len(instance.nodes),
            demands=len(instance.demands),
        )
        for seed in range(seeds):
            for turn in range(len(entrants)):
                k = (turn + seed + place) % len(entrants)
                flags = ("trained-on",) if instance.content_hash in entrants[k].trained_on else ()
                jobs.append(Job(stripped[k], instance, about, seed, limits, engine, flags, parts=parts))
    return jobs


def is_done(job: Job, stored: Record | None, retry: bool = False) -> bool:
    """Whether the stored run with the job's key, if there is one, makes it unnecessary to run the job.

    A run that ran out of memory is made again under a higher limit. With `retry`, every failed run is.
    """
    if stored is None or (retry and stored.status in FAILURES):
        return False
    return stored.status != "memory-limit" or (stored.provenance.memory_limit_gb or 0) >= job.limits.memory_gb


def shard_of[Item](items: Sequence[Item], shard: str | None) -> Sequence[Item]:
    """Every Nth item from the Ith, for the shard `I/N`, counted from 1."""
    found = re.fullmatch(r"(\d+)/(\d+)", "1/1" if shard is None else shard.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f"A shard is written I/N with I from 1 to N, such as 1/4, not {shard!r}.")
    return items[int(found[1]) - 1 :: int(found[2])]


def _builtin(choice: Choice) -> list[Entrant]:
    try:
        (solver,) = choice.source.classes().values()
    except ImportError as error:
        raise SolverUnavailable(f"{choice.source.name} could not be loaded: {error}") from None
    return [describe(choice, solver, choice.build(solver))]


def _require_own_name(entrant: Entrant, others: Iterable[Entrant]) -> None:
    name, source = entrant.info.name, entrant.choice.source
    if not source.name and name in registry.names():
        point = registry.find(name)
        if (point.module, point.attr) != (source.module, source.attribute):
            raise registry.name_clash(name, point.value, source)
    for other in others:
        if other.info.name == name and other.info.code != entrant.info.code:
            raise registry.name_clash(name, other.choice.source, source)
