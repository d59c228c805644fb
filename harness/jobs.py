"""What is asked of a worker, and what it gives back."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from suite.harness.entrant import Entrant
from suite.harness.protocol import MEMORY_GB, Protocol
from suite.harness.record import InstanceInfo, Record, SolverInfo
from suite.instances.errors import InputError
from suite.instances.instance import Instance
from suite.instances.solution import Solution
from suite.solvers.plugins.choices import Choice
from suite.solvers.plugins.fingerprint import digest
from suite.solvers.plugins.first_release import as_in_keys
from suite.solvers.versions import VERSIONS, engine_version


@dataclass(frozen=True)
class Limits:
    """What a run may use."""

    protocol: Protocol = field(default_factory=Protocol)
    memory_gb: float = MEMORY_GB
    """What a run may allocate on top of what the loaded solver holds."""

    def __post_init__(self) -> None:
        if not 0 < self.memory_gb < math.inf:
            raise InputError(f"The memory limit must be a positive number of GB, not {self.memory_gb}.")

    @property
    def memory_bytes(self) -> int:
        """The memory limit."""
        return min(int(self.memory_gb * 2**30), 2**60)

    @property
    def warm_up_seconds(self) -> float:
        """A warm-up that needs longer than this for its first point, not counting compiling, has hung."""
        return min(self.protocol.time_limit + 3, 30)


@dataclass(frozen=True, eq=False)
class Job:
    """One run that is to be made. The answer is a Finished."""

    entrant: Entrant
    instance: Instance
    about: InstanceInfo
    seed: int
    limits: Limits
    engine: str
    """The version of the engine for the instance's split."""
    flags: tuple[str, ...] = ()
    folder: Path = field(default_factory=Path.cwd)
    """The solver's working folder."""
    workers: int = 1
    parts: str = ""
    """`parts_digest` as the command sees it. A worker that sees another one refuses the job."""

    @cached_property
    def key(self) -> str:
        """Names the record."""
        return run_key(self.entrant.info, self.about, self.seed, self.limits.protocol, self.engine)


@dataclass(frozen=True)
class Inspect:
    """Load a plugin, and say what it holds. The answer is a list of Entrant."""

    choice: Choice
    limits: Limits
    folder: Path = field(default_factory=Path.cwd)


@dataclass(frozen=True)
class Check:
    """Check a solver. The answer is its first Fault, or None."""

    entrant: Entrant
    limits: Limits
    folder: Path = field(default_factory=Path.cwd)


@dataclass(frozen=True, eq=False)
class Finished:
    """All that is stored of a run."""

    record: Record
    solution: Solution | None
    output: str
    killed: bool = False
    """Whether it died of a signal that may have come from outside."""


def parts_digest(instance: Instance) -> str:
    """A hash of the versions that this installation declares for a run on the instance."""
    return digest(engine_version([instance]), VERSIONS)


def run_key(solver: SolverInfo, about: InstanceInfo, seed: int, protocol: Protocol, engine: str) -> str:
    """A hash of all that decides a run's result. A stored run is reused only if this is the same."""
    reference = about.reference
    return digest(
        [solver.label, as_in_keys(solver.name, solver.code), solver.weights],
        [
            about.split,
            about.name,
            about.content_hash,
            float(reference.objective),
            float(reference.upper_bound),
        ],
        list(protocol.in_keys),
        seed,
        as_in_keys("engine", engine),
    )
