"""What the name of a column or attribute means, and in which unit its numbers are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from suite.instances.errors import InputError

_METRES = dict.fromkeys(["m", "meter", "meters", "metre", "metres"], 1.0)
_METRES |= {"mm": 1e-3, "cm": 1e-2, "km": 1e3, "ft": 0.3048, "feet": 0.3048}
_DEGREES = dict.fromkeys(["°", "deg", "degree", "degrees"], 1.0)
_MEGABITS = {
    prefix + unit: scale
    for prefix, scale in (("", 1e-6), ("k", 1e-3), ("m", 1.0), ("g", 1e3))
    for unit in ("bps", "bit", "bits")
}
_ROLES: dict[str, tuple[str, dict[str, float]]] = {
    "x": ("x easting east", _METRES),
    "y": ("y northing north", _METRES),
    "z": ("z height altitude alt elevation elev ele", _METRES),
    "latitude": ("latitude lat", _DEGREES),
    "longitude": ("longitude lon lng long", _DEGREES),
    "source": ("source src from sender transmitter tx origin", {}),
    "target": ("target dst dest destination to receiver rx sink", {}),
    "capacity": ("capacity rate bitrate datarate throughput speed bandwidth mbps", _MEGABITS),
    "type": ("type kind medium", {}),
}
_FILLERS = """agl antenna asl coord coordinate coordinates coords data geo gps id in link loc location
    measured node per phy pos position properties s utm wgs84"""
_NEVER_DROPPED = ("z", "capacity")
"""A result would be wrong without these, so a name that only resembles one is asked about."""


@dataclass(frozen=True)
class Column:
    """Where a column is, and the factor that turns its numbers into metres, degrees or Mbit/s."""

    place: int
    scale: float = 1.0


def words(name: str) -> list[str]:
    """`posX (m)` as `pos`, `x`, `m`."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    name = re.sub(r"\b([xyz])(?=pos|coord|loc)|(?:(?<=pos)|(?<=coord)|(?<=loc))([xyz])\b", r" \1\2 ", name)
    return re.findall(r"[^\W_]+|°", name)


def matches(names: Sequence[str], role: str) -> list[Column]:
    """The columns whose name says this role and nothing else but a unit."""
    synonyms, units = _ROLES[role]
    allowed = {*synonyms.split(), *units, *_FILLERS.split()}
    found = []
    for place, parts in enumerate(map(words, names)):
        if set(parts) & set(synonyms.split()) and set(parts) <= allowed and parts[-1] != "in":  # inches
            found.append(Column(place, next((units[part] for part in parts if part in units), 1.0)))
    return found


def find(names: Sequence[str], role: str) -> Column | None:
    """The one column of this role, if there is any; an InputError if that is unclear."""
    found = matches(names, role)
    found = [column for column in found if names[column.place] == role] or found
    if len(found) > 1:
        first, second = (names[column.place] for column in found[:2])
        raise InputError(f"Both {first!r} and {second!r} could be {role}; remove or rename one.")
    if not found and role in _NEVER_DROPPED:
        for name in names:
            if set(words(name)) & set(_ROLES[role][0].split()):
                raise InputError(f"Is {name!r} the {role}? Rename it to {role} if so, and remove it if not.")
    return found[0] if found else None


def find_id(names: Sequence[str]) -> Column | None:
    """The column likeliest to name the nodes."""
    plain = ["".join(words(name)) for name in names]
    for pattern in ("(node|mote)?id", "node|mote", "(node|host)?name|mac|label", ".*(?<!gr)id|.*name"):
        for place, name in enumerate(plain):
            if re.fullmatch(pattern, name):
                return Column(place)
    return None if any(matches(names[:1], role) for role in _ROLES) else Column(0)
