"""The parameters of a generated instance."""

from dataclasses import dataclass

from suite.instances.errors import InputError, unknown
from suite.instances.limits import MOST_NODES, require_few_demands

FAMILIES = ("random", "grid", "office")
OFFICE_NODES = 23


@dataclass(frozen=True)
class Recipe:
    """With a seed, this fixes an instance."""

    family: str
    nodes: int
    demands: int = 3
    power_mw: float = 1.0
    power_range_mw: tuple[float, float] | None = None
    """For sweeps: the layout is connected at the first power, and hops are counted at the second.

    Both are `power_mw` otherwise. Recipes that differ only in `power_mw` then share layout and demands.
    """

    def __post_init__(self) -> None:
        if self.family not in FAMILIES:
            raise unknown("family", self.family, FAMILIES)
        if self.family == "office" and self.nodes != OFFICE_NODES:
            raise InputError(f"The office has {OFFICE_NODES} nodes, one to a room, not {self.nodes}.")
        if not 4 <= self.nodes <= MOST_NODES:
            raise InputError(f"A generated network has 4 to {MOST_NODES:,} nodes, not {self.nodes:,}.")
        if self.demands < 1:
            raise InputError(f"A network needs at least one demand, not {self.demands}.")
        require_few_demands(self.demands)
