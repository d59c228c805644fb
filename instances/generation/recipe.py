"""The parameters of a generated instance."""

from dataclasses import KW_ONLY, dataclass, fields
from typing import Any

from suite.instances.errors import InputError, unknown
from suite.instances.limits import MOST_LINKS, MOST_NODES, require_at_most, require_few_demands

FAMILIES = ("random", "grid", "office")
OFFICE_NODES = 23
RADIO_SETTINGS = ("channels", "radios", "interference", "interference_hops", "acks", "rates")
"""The fields that a recipe passes on to `Radio`, which checks them."""
_DEGREES = (2, 500)


@dataclass(frozen=True)
class Recipe:
    """With a seed, this fixes an instance. The radio's settings change neither layout nor demands."""

    family: str
    nodes: int
    demands: int = 3
    power_mw: float = 1.0
    power_range_mw: tuple[float, float] | None = None
    """For sweeps: the layout is connected at the first power, and hops are counted at the second.

    Both are `power_mw` otherwise. Recipes that differ only in `power_mw` then share layout and demands.
    """
    _: KW_ONLY
    degree: float | None = None
    """In the family `random`, a node's mean number of neighbours at 1 mW, away from the border.

    The default is 7, or 4.5 up to 15 nodes.
    """
    gateways: int = 0
    """If there are any, every other node sends a load of its own to any of them, in place of `demands`."""
    equal_loads: bool = False
    """Whether every node sends the same load to the gateways."""
    channels: int | tuple[str | int, ...] = 1
    radios: int = 1
    interference: str = "protocol"
    interference_hops: int = 1
    acks: bool = False
    rates: tuple[tuple[float, float], ...] | None = None

    def __post_init__(self) -> None:
        for field in fields(self):  # A recipe is hashable, even if it was given lists.
            object.__setattr__(self, field.name, _frozen(getattr(self, field.name)))
        if self.family not in FAMILIES:
            raise unknown("family", self.family, FAMILIES)
        if self.family == "office" and self.nodes != OFFICE_NODES:
            raise InputError(f"The office has {OFFICE_NODES} nodes, one to a room, not {self.nodes}.")
        if not 4 <= self.nodes <= MOST_NODES:
            raise InputError(f"A generated network has 4 to {MOST_NODES:,} nodes, not {self.nodes:,}.")
        if self.demands < 1:
            raise InputError(f"A network needs at least one demand, not {self.demands}.")
        require_few_demands(self.demands)
        if self.gateways not in range(self.nodes):
            raise InputError(f"There may be 0 to {self.nodes - 1:,} gateways, not {self.gateways}.")
        if self.equal_loads and not self.gateways:
            raise InputError("Only nodes that send to gateways have loads; give --gateways as well.")
        if self.interference_hops != Recipe.interference_hops and self.interference != "hops":
            raise InputError("--interference-hops counts only under --interference hops; give that as well.")
        if self.degree is not None:
            self._require_possible_degree(self.degree)

    def settings(self) -> dict[str, Any]:
        """The positional fields, and those of the others that are not at their defaults."""
        return {
            field.name: getattr(self, field.name)
            for field in fields(self)
            if not field.kw_only or getattr(self, field.name) != field.default
        }

    def _require_possible_degree(self, degree: float) -> None:
        lowest, highest = _DEGREES
        if self.family != "random":
            raise InputError(f"Only the family random takes a degree. For {self.family}, change --power.")
        if not lowest <= degree <= highest:
            raise InputError(f"The mean degree must be between {lowest} and {highest}, not {degree:g}.")
        links = round(self.nodes * min(degree, self.nodes))
        require_at_most(links, MOST_LINKS, "links or so", "lower the degree")


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
