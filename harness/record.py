"""What is kept of one run, format 1. Every score is derived from these."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict

from suite.harness.protocol import Protocol
from suite.instances.solution import Reference
from suite.solvers.base import TRAINING_SEED
from suite.solvers.plugins.builtin import BUILTINS, Track
from suite.solvers.plugins.first_release import as_version

Status = Literal["reached", "stalled", "iteration-limit", "time-limit", "memory-limit", "invalid", "crashed"]
Parameter = bool | int | float | str | None
_Version = Annotated[str, AfterValidator(as_version)]

UNCONFIRMED = "unconfirmed-reference"
"""The flag of a run whose reference was supplied, and could be neither reached nor ruled out."""


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class SolverInfo(_Part):
    """Who ran."""

    label: str
    """Its row in the leaderboard: the name, and the parameters that are not at their defaults."""
    name: str
    track: Track
    parameters: dict[str, Parameter] = {}
    learned: bool = False
    solves_lp: bool = False
    code: _Version
    """A built-in solver's version. For a plugin, a hash of its code and of the versions that it borrows."""
    weights: str = ""
    """A hash of what this setting of it adds, if anything: weights and other files, and the fallback."""
    summary: str = ""
    """The first line of a plugin's docstring."""

    @property
    def training_seed(self) -> Parameter:
        """Its parameter of that name; None if it has none, or has it at its default."""
        return self.parameters.get(TRAINING_SEED)

    @property
    def version(self) -> int | None:
        """A built-in solver's version; None for a plugin."""
        return int(self.code) if self.name in BUILTINS and self.code.isdecimal() else None


class InstanceInfo(_Part):
    """What it ran on. The instance itself is stored once per results folder."""

    name: str
    split: str
    content_hash: str
    reference: Reference
    level: tuple[str, float] | None = None
    nodes: int | None = None
    """How many it has. Runs of 0.1.0 say neither this nor the next."""
    demands: int | None = None


class Trace(_Part):
    """Parallel lists, with a point per iteration from 0 (pricing track) or per report (open track)."""

    seconds: list[float] = []
    """The clock when the point was reached."""
    objective: list[float] = []
    """The best verified objective so far."""
    bound: list[float | None] = []
    """The best upper bound that the solver has claimed so far."""
    master_seconds: list[float] = []
    """Time in the master for this point alone; empty in the open track."""
    pricing_seconds: list[float] = []
    """Time in the pricer for this point alone; empty in the open track."""
    sets_added: list[int] = []
    """How many new sets the pricer has proposed so far; empty in the open track, and in runs of 0.1.0."""


class Provenance(_Part):
    """Where and when it ran."""

    machine: str
    """Times compare only between runs that agree on this."""
    cpu: str
    workers: int
    versions: dict[str, str]
    finished: str
    """UTC, in ISO 8601."""
    wall_seconds: float
    cpu_seconds: float
    memory_limit_gb: float | None = None


class Record(_Part):
    """One finished run. Its best solution and its output are stored with it."""

    format: Literal[1] = 1
    key: str
    """A hash of all that decides the result; it names the record in its folder."""
    solver: SolverInfo
    instance: InstanceInfo
    seed: int
    protocol: Protocol
    engine: _Version
    """The engine's version. Runs of different versions are never pooled."""
    status: Status
    reason: str = ""
    """Why it failed, in a sentence."""
    flags: list[str] = []
    """What a reader should know, such as `multi-core`, `new-best`, `above-bound` or `trained-on`."""
    seconds: float
    """The clock when the run ended."""
    exact_calls: int = 0
    """How often the exact fallback was called."""
    trace: Trace
    provenance: Provenance
