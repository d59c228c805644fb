"""The radio model: how far a node reaches and jams, on which channels, and what a link carries."""

from dataclasses import asdict, dataclass, fields
from numbers import Integral, Real
from typing import Any, Literal, cast, get_args

import numpy as np

from suite.instances.arrays import Bools, Floats
from suite.instances.description import Channel
from suite.instances.errors import InputError, unknown
from suite.instances.limits import MOST_CHANNELS

Rule = Literal["protocol", "hops", "sinr"]
SLACK = 1 + 1e-9
"""A threshold counts as met within this factor, so that rounding decides nothing."""
BASIC_SETTINGS = (
    *("power_mw", "comm_range_m", "interference_range_m"),
    *("bandwidth_mhz", "path_loss_exponent", "edge_snr_db"),
)
"""The settings that format 1 has."""
# These ranges keep every power in the formulas within floating point.
_RANGES = {"edge_snr_db": (-100, 200), "path_loss_exponent": (0.5, 10), "rates (dB)": (-100, 200)}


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
    channels: int | tuple[Channel, ...] = 1
    """A count, which means the channels 0 to `channels - 1`, or their labels."""
    radios: int = 1
    """In how many links of a set a node can be, unless it has a number of its own."""
    rates: tuple[tuple[float, float], ...] | None = None
    """Rows of an SINR threshold in dB and a rate in Mbit/s, in place of Shannon's formula."""
    interference: Rule = "protocol"
    interference_hops: int = 1
    acks: bool = False
    """Whether both ends of a link send and listen, as in 802.11."""

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {}
        for name in BASIC_SETTINGS:
            value = getattr(self, name)
            if value is None and name == "interference_range_m":
                value = checked["comm_range_m"] * 5 / 3
            checked[name] = _number(name, value)
        checked["channels"] = _channels(self.channels)
        checked["radios"] = whole_number("The radio setting radios", self.radios, 1)
        checked["interference_hops"] = whole_number(
            "The radio setting interference_hops", self.interference_hops, 0
        )
        checked["rates"] = None if self.rates is None else _rate_table(self.rates)
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        self._require_coherent_rule()

    @classmethod
    def of(cls, /, **settings: Any) -> Radio:
        """A radio from a user's settings, whose names are checked too."""
        names = [field.name for field in fields(cls)]
        for key in settings:
            if key not in names:
                raise unknown("radio setting", key, names)
        return cls(**settings)

    def settings(self) -> dict[str, Any]:
        """The basic settings, and those of the others that are not at their defaults."""
        return {
            name: value
            for name, value in asdict(self).items()
            if name in BASIC_SETTINGS or value != getattr(Radio, name)
        }

    @property
    def channel_labels(self) -> tuple[Channel, ...]:
        """Every channel, as files name it."""
        return tuple(range(self.channels)) if isinstance(self.channels, int) else self.channels

    @property
    def stretch(self) -> float:
        """The factor by which the transmit power scales both ranges."""
        return self.power_mw ** (1 / self.path_loss_exponent)

    @property
    def reach(self) -> float:
        """The longest link that needs no boost, in metres."""
        return self.comm_range_m * self.stretch

    @property
    def jamming_radius(self) -> float:
        """How far a transmitter disturbs other links' receivers under the protocol rule, in metres."""
        return self.interference_range_m * self.stretch

    def boost(self, length: Floats) -> Floats:
        """A link beyond the reach is sent with just enough power, and so jams this many times as far."""
        return np.fmax(length / self.reach, 1)

    def signal(self, distance: Floats) -> Floats:
        """The signal over the noise at this distance from a transmitter that has no boost."""
        gain = (self.reach / np.maximum(distance, 1)) ** self.path_loss_exponent
        return 10 ** (self.edge_snr_db / 10) * gain

    def snr(self, length: Floats) -> Floats:
        """The signal over the noise on a link of this length. Its boost keeps that of the range's edge."""
        return self.signal(np.minimum(length, self.reach))

    def rate_steps(self) -> tuple[Floats, Floats]:
        """The thresholds of `rates` as plain ratios, and their rates. Both rise."""
        decibels, rates = np.array(self.rates or (), np.float64).reshape(-1, 2).T
        return 10 ** (decibels / 10), rates

    def meets(self, length: Floats) -> Bools:
        """Which thresholds of `rates` (columns) a link of each length (rows) meets with no interference."""
        return self.rate_steps()[0] <= self.snr(length)[..., None] * SLACK

    def capacity(self, length: Floats) -> Floats:
        """Mbit/s on a link of this length with no interference. It is the same on every CPU."""
        if self.rates:
            return (self.meets(length) * self.rate_steps()[1]).max(axis=-1)
        return np.round(self.bandwidth_mhz * np.log2(1 + self.snr(length)), 6)

    def _require_coherent_rule(self) -> None:
        if self.interference not in get_args(Rule):
            raise unknown("interference rule", str(self.interference), get_args(Rule))
        if not isinstance(self.acks, bool):
            raise InputError(f"The radio setting acks must be true or false, not {self.acks!r:.40}.")
        if self.interference == "sinr" and not self.rates:
            raise InputError("The rule sinr needs thresholds; give --rates, or the radio setting rates.")
        if self.interference == "sinr" and self.acks:
            raise InputError("acks works with the rules protocol and hops, not with sinr; leave it out.")


def whole_number(subject: str, value: Any, least: int) -> int:
    """A count that a user gave, or an InputError that begins with `subject`."""
    if (
        isinstance(value, bool)
        or not isinstance(value, Real)
        or not least <= cast(float, value) <= 1e6
        or value % 1
    ):
        raise InputError(f"{subject} must be a whole number from {least} to a million, not {value!r:.40}.")
    return int(float(value))


def _number(name: str, value: Any) -> float:
    low, high = _RANGES.get(name, (1e-9, 1e9))
    if isinstance(value, bool) or not isinstance(value, Real) or not abs(cast(float, value)) < 1e300:
        raise InputError(f"The radio setting {name} must be a finite number, not {value!r:.40}.")
    if not low <= float(value) <= high:
        raise InputError(f"The radio setting {name} must be between {low:g} and {high:g}, not {value:g}.")
    return float(value)


def _channels(given: Any) -> int | tuple[Channel, ...]:
    """The count or the labels. The labels 0 to n - 1 are the same network as the count n."""
    listed = isinstance(given, list | tuple)
    count = len(given) if listed else whole_number("The radio setting channels", given, 1)
    if not 1 <= count <= MOST_CHANNELS:
        raise InputError(f"A network has 1 to {MOST_CHANNELS} channels, not {count:,}.")
    if not listed:
        return count
    for label in given:
        if isinstance(label, bool) or not isinstance(label, str | Integral):
            raise InputError(f"A channel's label is text or a whole number, not {label!r:.40}.")
    labels = tuple(label if isinstance(label, str) else int(label) for label in given)
    if len(set(map(str, labels))) < count:
        raise InputError(f"The channels {list(labels)} repeat a label; list each once.")
    return count if labels == tuple(range(count)) else labels


def _rate_table(rows: Any) -> tuple[tuple[float, float], ...]:
    """The rows by threshold, without those that offer no more than a lower threshold does."""
    try:
        pairs = [(decibels, rate) for decibels, rate in rows]
    except TypeError, ValueError:
        pairs = []
    if not pairs:
        raise InputError(f"The radio setting rates must be rows of [sinr_db, mbps], not {rows!r:.40}.")
    checked = [(_number("rates (dB)", decibels), _number("rates (Mbit/s)", rate)) for decibels, rate in pairs]
    table: list[tuple[float, float]] = []
    for decibels, rate in sorted(checked, key=lambda row: (row[0], -row[1])):
        if not table or rate > table[-1][1]:
            table.append((decibels, rate))
    return tuple(table)
