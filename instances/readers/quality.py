"""The share of its packets that a link delivers, from a delivery ratio, a loss ratio or ETX."""

import numpy as np

from suite.instances.arrays import Bools, Floats
from suite.instances.errors import InputError, counted
from suite.instances.readers import columns
from suite.instances.readers.columns import Column
from suite.instances.readers.records import Records

_FORWARD, _BACKWARD = {"source", "forward", "fwd"}, {"target", "reverse", "rev", "backward", "back"}
_NEIGHBOURS = {"neighbor", "neighbour"}


def delivery_ratios(records: Records, required: Bools, notes: list[str]) -> Floats:
    """A row for each link, with its ratio from source to target and back. It is 1 where none is given.

    A blank among measured ratios is refused in the `required` rows, as it would make a perfect link.
    """
    role, chosen = _chosen(records)
    if not chosen:
        return np.ones((records.size, 2))
    ratios = np.column_stack([_ratios(records, column, role) for column in chosen])
    blank = np.isnan(ratios)
    if blank.all():
        return np.ones((records.size, 2))
    for row, side in np.argwhere(blank & required[:, None])[:1]:
        name = records.name(chosen[side])
        raise InputError(
            f"{records.where(row)} has no {name}, though others do; fill it in, or {columns.set_aside(name)}."
        )
    names = " and ".join(dict.fromkeys(map(records.name, chosen)))
    if role == "etx":
        notes.append(f"Rates are divided by {names}, the expected number of transmissions.")
    else:
        factor = f"1 less {names}" if role == "loss" else names
        notes.append(f"Rates are multiplied by the delivery ratio: {factor}, in {records.unit(chosen[0])}.")
    if unmeasured := int(blank.any(axis=1).sum()):
        notes.append(f"Taken to deliver everything, as {names} is blank: {counted(unmeasured, 'link')}.")
    return np.nan_to_num(ratios, nan=1.0)


def _chosen(records: Records) -> tuple[str, list[Column]]:
    """The most direct measure that the records have, and its column for each direction."""
    forward, backward = _beside(records, _FORWARD), _beside(records, _BACKWARD)
    if forward and backward:
        return "delivery", [forward, backward]
    own = records.find("delivery")
    # OLSR's link quality is what a node hears of its neighbour, so what it sends has the neighbour's.
    if own and (neighbours := _beside(records, _NEIGHBOURS)):
        return "delivery", [neighbours, own]
    if own := own or forward:
        return "delivery", [own, backward or own]
    for role in ("loss", "etx"):
        if column := records.find(role):
            return role, [column, column]
    return "", []


def _beside(records: Records, markers: set[str]) -> Column | None:
    """The column of delivery ratios whose name also has one of these words."""
    names = []
    for name in records.offered:
        parts = columns.words(name.replace("%", " percent"))
        parts = ["neighbor", "lq"] if parts[-1:] == ["nlq"] else parts
        names.append(" ".join(part for part in parts if part not in markers) if markers & set(parts) else "")
    return columns.find(names, "delivery")


def _ratios(records: Records, column: Column, role: str) -> Floats:
    values = records.amounts(column)
    if role == "etx":
        for row in np.flatnonzero(values < 1)[:1]:
            raise records.fault(row, column, "but a packet takes at least 1 transmission")
        return 1 / values
    for row in np.flatnonzero(values > 1)[:1]:
        remark = "but a ratio is at most 1. For percentages, end the column's name with (%); if it is no "
        raise records.fault(
            row, column, f"{remark}ratio of packets, {columns.set_aside(records.name(column))}"
        )
    return 1 - values if role == "loss" else values
