"""A solver that is ready to run: what was chosen, what it turned out to be, and the files it is made of."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from suite.harness.record import SolverInfo
from suite.instances.errors import InputError
from suite.solvers.base import Method, Pricer
from suite.solvers.plugins.choices import Choice
from suite.solvers.plugins.fingerprint import digest, file_digest
from suite.solvers.plugins.first_release import as_in_keys
from suite.solvers.plugins.parameters import label, settings
from suite.solvers.plugins.registry import summary_of
from suite.solvers.versions import VERSIONS


class SolverUnavailable(Exception):
    """A solver could not be loaded, or its files changed while it was being run. The others go on."""


@dataclass(frozen=True)
class WarmUp:
    """How a solver is warmed up. One that fails its warm-up is given a shorter one."""

    points: int = 20
    """How many proposals or reports it goes on for, at most."""
    shared: bool = True
    """Whether runs are forked from the warm process. If it leaves threads running, each warms up itself."""


@dataclass(frozen=True, eq=False)
class Entrant:
    """One row of the leaderboard."""

    choice: Choice
    info: SolverInfo
    files: Mapping[Path, str] = field(default_factory=dict)
    """The hash of each of the user's files that it reads."""
    trained_on: frozenset[str] = frozenset()
    warm_up: WarmUp = field(default_factory=WarmUp)
    roots: tuple[Path, ...] = ()
    """The folders where its own imports are looked up."""


def describe(choice: Choice, solver: type[Method], method: Method) -> Entrant:
    """What a solver declares of itself. `Template.entrant` adds the files that a plugin reads."""
    name = choice.source.name or getattr(solver, "name", None)
    if not isinstance(name, str) or not name.strip() or not name.isprintable():
        raise InputError(
            f'{solver.__name__} in {choice.source} needs a name: add `name = "..."` to the class.'
        )
    if not isinstance(method, Pricer):
        choice = replace(choice, exact=False)  # as in `all+exact`
    changed = settings(solver, dict(choice.parameters))
    weights = {Path(file).absolute(): file_digest(Path(file)) for file in method.weight_files()}
    for file, found in weights.items():
        if not found:
            raise InputError(f"{name} needs the weights {file}, and there is no such file.")
    info = SolverInfo(
        label=label(name, changed, choice.exact),
        name=name,
        track="pricing" if isinstance(method, Pricer) else "open",
        parameters={key: str(value) if isinstance(value, Path) else value for key, value in changed.items()},
        learned=bool(solver.learned),
        solves_lp=bool(solver.solves_lp or choice.exact),
        code=str(VERSIONS[name]) if choice.source.builtin else "",
        weights=extras_digest(choice, list(weights.values())),
        summary="" if choice.source.builtin else summary_of(solver),
    )
    return Entrant(choice, info, weights, frozenset(map(str, method.trained_on())))


def extras_digest(choice: Choice, files: list[str]) -> str:
    """A hash of what one setting of a solver adds to its code: the files that it reads, and the fallback."""
    fallback = [as_in_keys("fallback", str(VERSIONS["fallback"]))] if choice.exact else []
    return digest(sorted(files), fallback) if files or fallback else ""
