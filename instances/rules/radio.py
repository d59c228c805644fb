"""The radio model: how far a node reaches and jams, and what a link carries."""

from dataclasses import dataclass, fields
from numbers import Real
from typing import cast

import numpy as np

from suite.instances.arrays import Floats
from suite.instances.errors import InputError, unknown


@dataclass(frozen=True)
class Radio:
    """The settings that all nodes share. Ranges are those at 1 mW."""

    power_mw: float = 1.0
    comm_range_m: float = 30.0
    interference_range_m: float = cast(float, None)
    """5/3 of the communication range, unless given."""
    bandwidth_mhz: float = 20.0
    path_loss_exponent: float = 3.0
    edge_snr_db: float = 10.0

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if value is None and field.name == "interference_range_m":
                value = self.comm_range_m * 5 / 3
            object.__setattr__(self, field.name, _checked(field.name, value))

    @classmethod
    def of(cls, /, **settings: float) -> "Radio":
        """A radio from a user's settings, whose names are checked too."""
        names = [field.name for field in fields(cls)]
        for key in settings:
            if key not in names:
                raise unknown("radio setting", key, names)
        return cls(**settings)

    @property
    def stretch(self) -> float:
        """The factor by which the transmit power scales both ranges."""
        return self.power_mw ** (1 / self.path_loss_exponent)

    @property
    def reach(self) -> float:
        """The longest link, in metres."""
        return self.comm_range_m * self.stretch

    @property
    def jamming_radius(self) -> float:
        """How far a transmitter disturbs other links' receivers, in metres."""
        return self.interference_range_m * self.stretch

    def capacity(self, length: Floats) -> Floats:
        """Shannon capacity in Mbit/s, rounded so that it is the same on every CPU."""
        gain = (self.reach / np.maximum(length, 1)) ** self.path_loss_exponent
        return np.round(self.bandwidth_mhz * np.log2(1 + 10 ** (self.edge_snr_db / 10) * gain), 6)


def _checked(name: str, value: float) -> float:
    # The ranges keep every power in the formulas above within floating point.
    low, high = {"edge_snr_db": (-100, 200), "path_loss_exponent": (0.5, 10)}.get(name, (1e-9, 1e9))
    if isinstance(value, bool) or not isinstance(value, Real) or not abs(value) < 1e300:
        raise InputError(f"The radio setting {name} must be a finite number, not {value!r:.40}.")
    if not low <= value <= high:
        raise InputError(f"The radio setting {name} must be between {low:g} and {high:g}, not {value:g}.")
    return float(value)
