"""The instances that a benchmark command names."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from suite.instances import Case, InputError, Instance, Reference, load_split

Given = str | Path | Instance | Case


def gather(
    split: str | Iterable[str] | None, instances: Given | Iterable[Given] | None, limit: int | None
) -> list[Case]:
    """The cases of splits, or of instance files, folders of them and Instance objects."""
    if (split is None) == (instances is None):
        raise InputError(
            "Give either --split NAME or --instances FILE_OR_FOLDER; `suite list splits` has the names."
        )
    if limit is not None and limit < 1:
        raise InputError(f"The limit must be at least 1, not {limit}.")
    if split is not None:
        names = [name.strip() for name in (split.split(",") if isinstance(split, str) else split)]
        cases = [case for name in names if name for case in load_split(name, limit)]
    elif instances is not None:
        listed = [instances] if isinstance(instances, Given) else list(instances)
        cases = [case for given in listed for case in _cases(given, limit)][:limit]
    if not cases:
        raise InputError("There is no instance to run.")
    distinct = {(case.split, case.instance.name, case.instance.content_hash): case for case in cases}
    for (_, name), count in Counter(key[:2] for key in distinct).items():
        if count > 1:
            raise InputError(f"{count} different instances are named {name!r}; give each a name of its own.")
    return list(distinct.values())


def proven_reference(instance: Instance) -> Reference:
    """The best objective that `clique-cg` verifies within a minute, or a gap of 0.1%, with its bound."""
    from suite.solvers.clique_cg.solver import best_solution

    solution = best_solution(instance, gap=0.001, time_limit=60.0)
    assert solution.upper_bound is not None
    return Reference(float(solution.objective), float(max(solution.upper_bound, solution.objective)))


def _cases(given: Given, limit: int | None) -> list[Case]:
    if isinstance(given, Case):
        return [given]
    if isinstance(given, Instance):
        return [Case(given, "instances")]
    from suite.instances import read_instance, read_reference

    path = Path(given)
    files = sorted(path.glob("[!.]*.json")) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds no instance files (*.json).")
    split = files[0].resolve().parent.name or "instances"
    cases = [Case(read_instance(file), split, read_reference(file)) for file in files[:limit]]
    # Copies of one file tend to keep its name inside.
    counts = Counter(case.instance.name for case in cases)
    return [
        replace(case, instance=replace(case.instance, name=file.stem))
        if counts[case.instance.name] > 1
        else case
        for file, case in zip(files, cases, strict=False)
    ]
