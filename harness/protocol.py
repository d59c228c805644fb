"""The rules of a benchmark: the target, the budget, and when a run ends."""

from dataclasses import dataclass

from suite.instances.errors import InputError
from suite.solvers.columns import checked_columns

CHECKPOINT = 60
"""The iteration at which the objective is scored."""
CLOSE = 0.99
"""An open run goes on until it has this share of the reference."""
WIDE_GAP = 0.01
"""A reference whose proven bound lies further above it is pointed out wherever scores are shown."""
MEMORY_GB = 4.0
"""What a run may allocate, unless told otherwise."""


@dataclass(frozen=True)
class Protocol:
    """Runs are pooled only if these are the same."""

    target: float = 0.9
    time_limit: float = 120.0
    max_iterations: int = 400
    columns: int = 1
    """How many sets a pricer may propose in one iteration."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", checked_columns(self.columns))
        if not 0 < self.target <= 1:
            raise InputError(f"The target is a share of the reference in (0, 1], not {self.target}.")
        if not 0 < self.time_limit < float("inf"):
            raise InputError(f"The time limit must be a positive number of seconds, not {self.time_limit}.")
        if self.max_iterations < 1:
            raise InputError(f"The iteration limit must be at least 1, not {self.max_iterations}.")

    @property
    def in_keys(self) -> tuple[float, ...]:
        """The settings as stored runs are known by them. One column is left out, as in release 0.1.0."""
        budget = float(self.target), float(self.time_limit), self.max_iterations
        return budget if self.columns == 1 else (*budget, self.columns)
