"""What the name of a column or attribute means."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass

from suite.instances.errors import InputError
from suite.instances.readers.units import ANGLE, DECIBELS, LENGTH, RATE, RATIO, Quantity, Unit, spaced


@dataclass(frozen=True)
class _Role:
    """A name has one of the `synonyms`, and beside it only `companions`, fillers and a unit."""

    synonyms: str
    quantity: Quantity | None = None
    companions: str = ""


_RATES = "rate bitrate datarate throughput goodput"
_LOADS = "load traffic demand"
_OF_PACKETS = "ratio rate packet packets frame probability prob"
_ROLES = {
    "x": _Role("x easting east", LENGTH),
    "y": _Role("y northing north", LENGTH),
    "z": _Role("z height altitude alt elevation elev ele", LENGTH),
    "latitude": _Role("latitude lat", ANGLE, "decimal"),
    "longitude": _Role("longitude lon lng long", ANGLE, "decimal"),
    "radios": _Role("radios", None, "n num number of count"),
    "gateway": _Role("gateway gw", None, "is"),
    "load": _Role(_LOADS, RATE, "offered rate"),
    "online": _Role("online up active enabled alive", None, "is"),
    "status": _Role("status state"),
    "source": _Role("source src from sender transmitter tx origin", None, "id"),
    "target": _Role("target dst dest destination to receiver rx sink", None, "id"),
    "capacity": _Role(f"capacity speed {_RATES}", RATE, "bit bandwidth"),
    "bandwidth": _Role("bandwidth bw", RATE),
    "type": _Role("type kind medium media technology", None, "connection"),
    "wired": _Role("wired", None, "is"),
    "wireless": _Role("wireless", None, "is"),
    "channel": _Role("channel chan ch", None, "id number no radio wifi"),
    "frequency": _Role("frequency freq", None, "mhz ghz hz g center centre"),
    "band": _Role("band", None, "frequency freq mhz ghz radio wifi"),
    "delivery": _Role("delivery pdr prr success quality tq lq", RATIO, _OF_PACKETS),
    "loss": _Role("loss plr", RATIO, _OF_PACKETS),
    "etx": _Role("etx"),
    "weight": _Role(f"weight {_LOADS} {_RATES} bandwidth bw amount value", RATE, "offered required bit"),
    "sinr": _Role("sinr snr snir threshold", DECIBELS, "min minimum required d b"),
}
_FILLERS = """agl antenna asl coord coordinate coordinates coords data geo gps in link loc location
    measured node per phy pos position properties s utm wgs84"""
_OWNERS = "ap device host mote name router sensor site station tower"
"""Words that say whose value it is. A name without one of them is preferred."""
_NEVER_DROPPED = ("z", "capacity", "weight")
"""A result would be wrong without these, so a name that only resembles one is asked about."""
_NO_RATE = {"error", "loss", "delivery", "success", "channel", "chan", "mhz", "khz", "ghz", "hz", "id"}
_COORDINATES = {"pos", "position", "coords", "coordinates", "geometry", "geom", "wkt", "latlon", "latlng"}


@dataclass(frozen=True)
class Column:
    """Where a column is, what it measures, and the unit that its name gives."""

    place: int
    quantity: Quantity | None = None
    unit: Unit | None = None


def words(name: str) -> list[str]:
    """`posX (m)` as `pos`, `x`, `m`."""
    name = spaced(re.sub(r"(?<=[kMG])Hz", "hz", name))
    name = re.sub(r"\b([xyz])(?=pos|coord|loc)|(?:(?<=pos)|(?<=coord)|(?<=loc))([xyz])\b", r" \1\2 ", name)
    return re.findall(r"[^\W_]+", name)


def matches(names: Sequence[str], role: str) -> list[Column]:
    """The columns whose name says this role and nothing else but a unit."""
    meaning = _ROLES[role]
    synonyms = set(meaning.synonyms.split())
    allowed = synonyms | {*meaning.companions.split(), *_FILLERS.split()}
    plain, owned = [], []
    for place, name in enumerate(names):
        unit, rest = meaning.quantity.split(name) if meaning.quantity else (None, name)
        parts = words(rest)
        only_a_rate = role in ("capacity", "weight") and unit and len(name.strip()) > 1
        in_inches = meaning.quantity is LENGTH and not unit and parts[-1:] == ["in"]
        if (synonyms.isdisjoint(parts) and not only_a_rate) or in_inches:
            continue
        if allowed.issuperset(parts):
            plain.append(Column(place, meaning.quantity, unit))
        elif allowed.union(_OWNERS.split()).issuperset(parts):
            owned.append(Column(place, meaning.quantity, unit))
    return plain or owned


def find(names: Sequence[str], role: str) -> Column | None:
    """The one column of this role, if there is any; an InputError if that is unclear."""
    found = matches(names, role)
    found = [column for column in found if names[column.place] == role] or found
    if len(found) > 1:
        first, second = (names[column.place] for column in found[:2])
        raise InputError(
            f"Both {first!r} and {second!r} could be {role}; rename one, or {set_aside(second)}."
        )
    if not found and role in _NEVER_DROPPED:
        for name in names:
            if _resembles(name, role):
                unit = "z_m" if role == "z" else f"{role}_mbps"
                raise InputError(
                    f"Is {name!r} the {role}? If so, give it a plain name with its unit, such as {unit}; if "
                    f"not, {set_aside(name)}."
                )
    return found[0] if found else None


def set_aside(name: str) -> str:
    """The advice on how to do without a column."""
    return f"set it aside with --ignore-column {shlex.quote(name)}"


def _resembles(name: str, role: str) -> bool:
    parts = set(words(name))
    if role == "z":
        return not parts.isdisjoint(_ROLES[role].synonyms.split())
    if parts & _NO_RATE or matches([name], "bandwidth"):
        return False
    has_rate_unit = len(name.strip()) > 1 and RATE.split(name)[0] is not None
    return has_rate_unit or not parts.isdisjoint([*_ROLES[role].synonyms.split(), "bandwidth"])


def resembles_coordinates(name: str) -> bool:
    """Whether a column may hold a position, or a part of one."""
    axes = " ".join(_ROLES[role].synonyms for role in ("x", "y", "latitude", "longitude"))
    return not _COORDINATES.union(axes.split()).isdisjoint(words(name))


def find_units(names: Sequence[str], column: Column) -> Column | None:
    """The column that gives each row's unit for another: `unit`, or `LinkSpeedUnits` beside `LinkSpeed`."""
    allowed = {"unit", "units", *words(names[column.place]), *_FILLERS.split()}
    if column.quantity is RATE:
        allowed.update(_ROLES["capacity"].synonyms.split())
    for place, parts in enumerate(map(words, names)):
        if {"unit", "units"} & set(parts) and allowed.issuperset(parts):
            return Column(place)
    return None


def find_id(names: Sequence[str]) -> Column | None:
    """The column likeliest to name the nodes."""
    plain = ["".join(words(name)) for name in names]
    for pattern in ("(node|mote)?id", "node|mote", "(node|host)?name|mac|label", ".*(?<!gr)id|.*name"):
        for place, name in enumerate(plain):
            if re.fullmatch(pattern, name):
                return Column(place)
    roles = ("x", "y", "z", "latitude", "longitude", "source", "target", "capacity", "type", "radios", "load")
    return None if not names or any(matches(names[:1], role) for role in roles) else Column(0)
