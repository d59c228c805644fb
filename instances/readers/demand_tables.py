"""Demands in a file: a row for each, or a traffic matrix."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from suite.instances.description import Demand
from suite.instances.errors import InputError
from suite.instances.limits import MOST_DEMANDS, require_few_demands
from suite.instances.readers.columns import Column, words
from suite.instances.readers.layouts import Layout, naming
from suite.instances.readers.links import ENDS, ends
from suite.instances.readers.network import left_out_note, unread_note
from suite.instances.readers.options import NetworkOptions
from suite.instances.readers.records import Records
from suite.instances.readers.roster import Roster
from suite.instances.readers.tables import read_table
from suite.instances.readers.units import RATE

LOADS_NOTE = "Loads are from"
"""How the note begins which says that the weights are offered loads."""
_LIST = Layout("demands", "source and target", naming(ENDS), MOST_DEMANDS, bare=ENDS)
_TARGETS_FIRST = re.compile(r"(to|dst|dest|destination|target|rx)( |$)")


def read_demands(path: Path, roster: Roster, options: NetworkOptions, notes: list[str]) -> list[Demand]:
    """The demands of a table or matrix, without those of weight 0."""

    def heads_matrix(names: Sequence[str]) -> bool:
        ids = [name for name in names[1:] if name]
        if len(ids) < 2 or names[0] in roster or re.fullmatch(r"[\d.,]+", names[0]):
            return False
        return 2 * sum(map(roster.resembles, ids)) >= len(ids)

    matrix = Layout("demands", "the nodes' ids after a corner cell, for a matrix", heads_matrix, MOST_DEMANDS)
    records = read_table(path, [_LIST, matrix], notes)
    records.ignore(options.ignore_columns)
    return (_listed if _LIST.fits(records.names) else _matrix)(records, path.name, roster, notes)


def _listed(records: Records, file: str, roster: Roster, notes: list[str]) -> list[Demand]:
    pairs, weights = ends(records), np.ones(records.size)
    notes.append(f"Demands are from {', '.join(records.name(records.require(r)) for r in ENDS)} of {file}.")
    column = records.find("weight")
    if column and not np.isnan(given := records.amounts(column)).all():
        weights, name = given, records.name(column)
        for row in np.flatnonzero(np.isnan(weights))[:1]:
            raise InputError(f"{records.where(row)} has no {name}, though others do; fill it in, or write 0.")
        if "weight" in words(name) and not records.states_unit(column):
            notes.append(f"Weights are from {name}.")
        else:
            notes.append(f"{LOADS_NOTE} {name}, in {records.unit(column)}.")
        notes += left_out_note(f"{name} is 0", int((weights == 0).sum()), "demand")
    notes += unread_note(records.unread(), "demands")
    if not any(map(roster.knows_end, pairs[0])):
        error = roster.stranger(records.where(0), pairs[0][0])
        raise InputError(f"{error} If it is a header, call its columns source and target.")
    demands = []
    for row in np.flatnonzero(weights).tolist():
        for node in pairs[row]:
            if not roster.knows_end(node):
                raise roster.stranger(records.where(row), node)
        if str(pairs[row][0]) == str(pairs[row][1]):
            raise InputError(f"{records.where(row)} is a demand from a node to itself; remove it.")
        demands.append(Demand(*pairs[row], float(weights[row])))
    return demands


def _has_numbers(records: Records, column: Column) -> bool:
    """Whether a column that is headed by no node's id may still hold loads, and not remarks."""
    return any(re.match(r"[\d.]", str(cell)) for cell in records.peek(column))


def _matrix(records: Records, file: str, roster: Roster, notes: list[str]) -> list[Demand]:
    """A cell is the load from the node of its row to that of its column, unless the corner says otherwise."""
    unit, corner = RATE.split(records.names[0])
    columns = [Column(k, RATE, unit) for k, name in enumerate(records.offered) if k and name]
    columns = [
        column for column in columns if records.name(column) in roster or _has_numbers(records, column)
    ]
    across, down = [records.name(column) for column in columns], records.ids(Column(0))
    for subject, nodes in ((lambda _: "The header", across), (records.where, down)):
        seen = set()
        for place, node in enumerate(nodes):
            if node not in roster:
                raise roster.stranger(subject(place), node)
            if str(node) in seen:
                raise InputError(
                    f"{subject(place)} names {node!r} again; a matrix has each node once a side."
                )
            seen.add(str(node))
    if _TARGETS_FIRST.match(" ".join(words(corner))):
        raise InputError(
            f"The corner says {records.names[0]!r}. A matrix has the sources down the side and the targets "
            "along the top: transpose it if need be, and empty the corner."
        )
    loads = np.nan_to_num(records.numbers(columns))
    for row, k in np.argwhere(loads < 0)[:1]:
        raise records.fault(row, columns[k], "but a load cannot be negative")
    require_few_demands(int(np.count_nonzero(loads)))
    demands = [Demand(down[row], across[k], float(loads[row, k])) for row, k in np.argwhere(loads).tolist()]
    units = " and ".join(dict.fromkeys(records.unit(c) for k, c in enumerate(columns) if loads[:, k].any()))
    notes.append(
        f"{LOADS_NOTE} the matrix in {file}, in {units or RATE.default.name}, from each row's node to each "
        "column's. A cell that is blank or 0 is no demand."
    )
    kept = [demand for demand in demands if str(demand.source) != demand.target]
    notes += left_out_note("going from a node to itself", len(demands) - len(kept), "demand")
    notes += unread_note(records.unread(), "matrix")
    return kept
