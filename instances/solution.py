"""An answer to an instance, and what is known of the best possible one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from suite.instances.arrays import Floats, Ints

if TYPE_CHECKING:  # A dataclass's fields would set off a lazy import.
    from suite.instances.flows import Flows
    from suite.instances.proofs.parts import Part

TOLERANCE = 1e-6
"""Objectives and bounds are compared with this one relative tolerance."""


@dataclass(frozen=True, eq=False)
class Solution:
    """A schedule and the flows that it carries. Nothing here is trusted until `verify` has seen it."""

    objective: float
    """The smallest throughput of any demand, in Mbit/s, over its weight."""
    sets: Sequence[Ints]
    """The link indices of each set in the schedule."""
    shares: Floats
    """The share of time of each set."""
    flows: Flows
    """Mbit/s, with a row per demand and a column per link. A scipy sparse matrix will do too."""
    upper_bound: float | None = None
    duals: Floats | None = field(default=None, kw_only=True)
    """The link prices that prove the upper bound, if it comes with them."""
    parts: tuple[Part, ...] = field(default=(), kw_only=True)
    """What makes the heaviest set at those prices quick to bound; see `instances/proofs/parts.py`."""

    @property
    def gap(self) -> float | None:
        """By how much the optimum may exceed the objective, as a share of the objective."""
        if self.upper_bound is None or self.objective <= 0:
            return None
        return max(self.upper_bound / self.objective - 1, 0.0)


@dataclass(frozen=True)
class Reference:
    """The best verified objective of an instance, and a proven bound on its optimum."""

    objective: float
    upper_bound: float

    @property
    def gap(self) -> float:
        """By how much the optimum may exceed the objective, as a share of the objective."""
        return max(self.upper_bound / self.objective - 1, 0.0) if self.objective > 0 else float("inf")
