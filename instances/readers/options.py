"""What a user says about a network beyond its file."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, Literal, get_args

from suite.instances.errors import InputError, unknown
from suite.instances.limits import require_few_demands

Coordinates = Literal["metres", "degrees"]
Direction = Literal["one-way", "both-ways"]
Files = str | Path | Sequence[str | Path] | None
Nodes = str | int | Sequence[str | int]
"""One id or several. `marked`, unless a node has that id, means the gateways that the file marks."""
RATE_TABLES = ("802.11a", "802.15.4")


@dataclass(frozen=True, kw_only=True)
class NetworkOptions:
    """The options of `suite solve` and `suite convert`. Demands given here add up, and replace the file's."""

    demands: Sequence[tuple[Nodes, Nodes] | tuple[Nodes, Nodes, float]] = ()
    """Each is a source, a target and optionally a weight. An end with several ids is any of them."""
    demands_file: Files = None
    """Tables or matrices of demands."""
    to_gateway: Nodes | None = None
    """A demand from every other node to any of these."""
    from_gateway: Nodes | None = None
    """A demand from any of these to every other node."""
    random_demands: int = 0
    """This many different demands among the pairs that can be routed, drawn from `seed`."""
    seed: int = 0
    drop_unroutable: bool = False
    radio: Mapping[str, Any] = field(default_factory=dict)
    """Settings by their names in `Radio`; each replaces the file's. `rates` may also be a name or a path."""
    links_file: Files = None
    """Tables of the links that exist, which replace the file's."""
    link_direction: Direction | None = None
    """What a listed link stands for."""
    rate: float | Literal["model"] | None = None
    """The rate in Mbit/s of radio links that state none, or `model` for that of the radio model."""
    wired_rate: float | None = None
    """The rate in Mbit/s of cables and tunnels that state none."""
    conflicts_file: Files = None
    """Tables with a pair of links in each row, which add to the file's."""
    ignore_links: bool = False
    """Link every pair within reach, whatever links the file lists."""
    ignore_wired: bool = False
    """Leave out cables and tunnels."""
    ignore_columns: Sequence[str] = ()
    """Columns and attributes, in any of the files, that are not to be read."""
    drop_long_links: bool = False
    coordinates: Coordinates | None = None
    """What x and y are, where the file leaves that open. In degrees, x is the longitude."""
    default_z: float | None = None
    """The height in metres of nodes that have none, where others do."""

    def __post_init__(self) -> None:
        for name, kind in (("coordinates", Coordinates), ("link_direction", Direction)):
            if getattr(self, name) not in (None, *get_args(kind)):
                raise unknown(name.replace("_", " "), str(getattr(self, name)), get_args(kind))
        if self.random_demands < 0:
            raise InputError(f"The number of random demands cannot be {self.random_demands}.")
        require_few_demands(self.random_demands)
        if any(isinstance(demand, str) or len(demand) not in (2, 3) for demand in self.demands):
            raise InputError(
                "Each demand is (source, target) or (source, target, weight); a file of them is "
                "`demands_file`."
            )
        if self.ignore_links and self.links_file:
            raise InputError("Give either --links or --ignore-links.")
        if self.rate != "model":
            _require_rate("--rate", self.rate)
        _require_rate("--wired-rate", self.wired_rate)
        if isinstance(self.ignore_columns, str):
            object.__setattr__(self, "ignore_columns", [self.ignore_columns])

    @property
    def rates_file(self) -> Path | None:
        """The table of rates, if `radio` names a file."""
        rates = self.radio.get("rates")
        is_file = isinstance(rates, str | PathLike) and str(rates).lower() not in RATE_TABLES
        return Path(str(rates)) if is_file else None

    @property
    def files(self) -> list[Path]:
        """The input files named here."""
        given = self.demands_file, self.links_file, self.conflicts_file, self.rates_file
        return [path for files in given for path in paths(files)]


def paths(files: Files) -> list[Path]:
    """The paths of an option that takes none, one or several."""
    if not files:
        return []
    return [Path(files)] if isinstance(files, str | PathLike) else [Path(file) for file in files]


def _require_rate(option: str, rate: object) -> None:
    is_rate = isinstance(rate, Real) and not isinstance(rate, bool) and 0 < float(rate) < math.inf
    if rate is not None and not is_rate:
        raise InputError(f"{option} is a positive number of Mbit/s, and cannot be {rate!r:.40}.")
