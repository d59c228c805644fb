"""Packs links into equal slots, so that each gets about the share of the time that it needs."""

from collections.abc import Sequence

import numpy as np

from suite.instances.arrays import Floats, Ints, packed
from suite.instances.rules.conflicts import ConflictGraph

_STEEPNESS = 20
"""How much more a link counts the less of its need it has; at 20, 10% less counts 7 times as much."""


def airtime_of(slots: Sequence[Ints], links: int) -> Floats:
    """The share of the slots in which each link transmits."""
    return np.bincount(packed(slots)[1], minlength=links) / len(slots)


def completed(conflicts: ConflictGraph, start: Sequence[Ints], need: Floats, size: int) -> list[Ints]:
    """`size` slots that begin as `start`, each filled up with the links least served for their need."""
    links, slots, served = _among_needed([*start, *[np.empty(0, np.int32)] * (size - len(start))], need)
    conflicts, need = conflicts.subgraph(links), need[links]
    for place, slot in enumerate(slots):
        slots[place] = np.array(conflicts.fill(slot, need / (served + 1e-6)), np.int32)
        served[slot] -= 1
        served[slots[place]] += 1
    return [links[slot] for slot in slots]


def repacked(conflicts: ConflictGraph, start: Sequence[Ints], need: Floats) -> list[Ints]:
    """The slots, each in turn chosen again in the light of all the others."""
    links, slots, served = _among_needed(start, need)
    conflicts, wanted = conflicts.subgraph(links), need[links] * len(slots)
    for place, slot in enumerate(slots):
        served[slot] -= 1
        gains = np.exp(-_STEEPNESS * np.minimum(served / wanted, 3)) * -np.expm1(-_STEEPNESS / wanted)
        choices = conflicts.fill(slot, gains), conflicts.greedy(gains)
        slots[place] = np.array(max(choices, key=lambda choice: gains[choice].sum()), np.int32)
        served[slots[place]] += 1
    return [links[slot] for slot in slots]


def _among_needed(slots: Sequence[Ints], need: Floats) -> tuple[Ints, list[Ints], Floats]:
    """The links with a need, the slots in their numbering, and how many slots each has."""
    links, place = np.flatnonzero(need).astype(np.int32), np.cumsum(need > 0, dtype=np.int32) - 1
    slots = [place[slot[need[slot] > 0]] for slot in slots]
    return links, slots, np.bincount(packed(slots)[1], minlength=len(links)).astype(np.float64)
