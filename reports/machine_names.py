"""What a report calls the machines. Records know most of them only by a hash."""

import re
from collections.abc import Iterable
from string import ascii_uppercase

_PUBLISHED = "published"


def short_name(machine: str) -> str:
    """What stands in brackets after a machine's CPU: the hash of its host, or the name it was given."""
    return machine.rpartition("(")[2].removesuffix(")")


def readable_names(machines: Iterable[str]) -> dict[str, str]:
    """A letter in place of each host's hash, and none in the published machines' names. Given names stay."""
    ordered = sorted(set(machines))
    hashed = [machine for machine in ordered if re.fullmatch("[0-9a-f]{6}", short_name(machine))]
    letters = [letter for letter in ascii_uppercase if letter not in map(short_name, ordered)]
    names = {
        machine: f"{machine.rpartition('(')[0]}({letter})"
        for machine, letter in zip(hashed, letters, strict=False)
    }
    published = [machine for machine in ordered if machine.partition("-")[0] == _PUBLISHED]
    for place, machine in enumerate(published, start=1):
        names[machine] = f"{_PUBLISHED} {place}" if len(published) > 1 else _PUBLISHED
    return names


def time_heading(machine: str) -> str:
    """The heading of a column of times that were taken on this machine."""
    name = short_name(machine)
    if name.partition(" ")[0] == _PUBLISHED:
        return "Time as published"
    return f"Time on machine {name}" if len(name) == 1 else f"Time on {name}"
