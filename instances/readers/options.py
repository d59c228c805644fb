"""What a user says about a network beyond its file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, get_args

from suite.instances.errors import InputError, unknown
from suite.instances.limits import require_few_demands

Coordinates = Literal["metres", "degrees"]
Direction = Literal["one-way", "both-ways"]


@dataclass(frozen=True, kw_only=True)
class NetworkOptions:
    """The options of `suite solve` and `suite convert`. Demands given here add up, and replace the file's."""

    demands: Sequence[tuple[str | int, str | int]] = ()
    demands_file: str | Path | None = None
    to_gateway: str | int | None = None
    """A demand from every other node that has a position to this one."""
    random_demands: int = 0
    """This many different demands among the pairs that can be routed, drawn from `seed`."""
    seed: int = 0
    drop_unroutable: bool = False
    radio: Mapping[str, float] = field(default_factory=dict)
    """Settings by their names in `Radio`; each replaces the file's."""
    links_file: str | Path | None = None
    """A table of the links that exist, which replaces the file's."""
    link_direction: Direction | None = None
    """What a row of `links_file` stands for, where the table leaves that open."""
    ignore_links: bool = False
    """Link every pair within reach, whatever links the file lists."""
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
        if any(isinstance(pair, str) or len(pair) != 2 for pair in self.demands):
            raise InputError("Each demand is a pair (source, target); a file of them is `demands_file`.")
        if self.ignore_links and self.links_file:
            raise InputError("Give either --links or --ignore-links.")

    @property
    def files(self) -> list[Path]:
        """The input files named here."""
        return [Path(path) for path in (self.demands_file, self.links_file) if path]
