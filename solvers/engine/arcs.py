"""The master's inner loops: which flow variables it lacks, and their rows and columns.

`link_rows`, `node_rows` and `flow_columns` say where each part is in the LP, if it is there.
"""

import numpy as np
from numba import njit

from suite.instances.arrays import Bools, Floats, Ints, Offsets

ABSENT, IMPLIED = -1, -2
"""A row or column that has yet to be added, and the row of a commodity's end that the others imply."""
_PENDING = -3
TIME_ROW = 0

Entries = tuple[Ints, Ints, Floats]
"""`(starts, indices, values)`, as `GrowingLP` takes them."""


@njit(cache=True)
def link_prices(duals: Floats, link_rows: Offsets, airtime: Floats, usable: Bools) -> Floats:
    """The price of a flow on each link: 0 if it has no row, and infinite if no set has it."""
    prices = np.empty(len(usable))
    for link, row in enumerate(link_rows):
        prices[link] = 0.0 if usable[link] else np.inf
        if row >= 0:
            prices[link] += max(-duals[row], 0.0) * airtime[link]
    return prices


@njit(cache=True)
def lacking(
    starts: Offsets, paths: Ints, wanted: Bools, of_demand: Ints, flow_columns: Ints
) -> tuple[Offsets, Ints]:
    """The commodities and links that lack a column, on the paths of the wanted demands."""
    commodities, links, count = np.empty(len(paths), np.int64), np.empty_like(paths), 0
    for demand, commodity in enumerate(of_demand):
        for k in range(starts[demand], starts[demand + 1]):
            if wanted[demand] and flow_columns[commodity, paths[k]] == ABSENT:
                flow_columns[commodity, paths[k]] = _PENDING
                commodities[count], links[count] = commodity, paths[k]
                count += 1
    return commodities[:count], links[:count]


@njit(cache=True)
def set_entries(starts: Offsets, members: Ints, link_rows: Offsets) -> Entries:
    """A column for each set: it takes time, and gives it to those of its links that have a row."""
    new_starts, rows = np.empty(len(starts) - 1, np.int32), np.empty(len(members) + len(starts), np.int32)
    values, count = np.full(len(rows), -1.0), 0
    for k in range(len(new_starts)):
        new_starts[k] = count
        for link in members[starts[k] : starts[k + 1]]:
            rows[count] = link_rows[link]
            count += link_rows[link] >= 0
        rows[count], values[count] = TIME_ROW, 1.0
        count += 1
    return new_starts, rows[:count], values[:count]


@njit(cache=True)
def link_entries(
    links: Ints, link_rows: Offsets, first_row: int, starts: Offsets, members: Ints, set_columns: Offsets
) -> Entries:
    """Gives rows to those of the links that lack one. Each has an entry for the sets that have the link."""
    count = _number(links.astype(np.int64), link_rows, first_row)
    new_starts = np.zeros(count + 1, np.int32)
    for link in members:
        if link_rows[link] >= first_row:
            new_starts[link_rows[link] - first_row + 1] += 1
    for k in range(count):
        new_starts[k + 1] += new_starts[k]
    columns, filled = np.empty(new_starts[count], np.int32), new_starts.copy()
    for k, column in enumerate(set_columns):
        for link in members[starts[k] : starts[k + 1]]:
            row = link_rows[link] - first_row
            if row >= 0:
                columns[filled[row]] = column
                filled[row] += 1
    return new_starts[:count], columns, np.full(len(columns), -1.0)


@njit(cache=True)
def flow_entries(
    commodities: Offsets,
    links: Ints,
    ends: Ints,
    signs: Floats,
    airtime: Floats,
    link_rows: Offsets,
    node_rows: Offsets,
    first_row: int,
) -> tuple[int, Entries]:
    """Gives rows to the nodes that lack one, and says how many. Then a column for each commodity and link."""
    places = np.empty(2 * len(links), np.int64)
    for k in range(len(places)):
        places[k] = commodities[k // 2] * node_rows.shape[1] + ends[links[k // 2], k % 2]
    fresh = _number(places, node_rows.reshape(-1), first_row)
    rows, values = np.empty(3 * len(links), np.int32), np.empty(3 * len(links))
    starts, count = np.empty(len(links), np.int32), 0
    for k, link in enumerate(links):
        starts[k], rows[count], values[count] = count, link_rows[link], airtime[link]
        count += 1
        for end in range(2):
            rows[count], values[count] = (
                node_rows[commodities[k], ends[link, end]],
                (1 - 2 * end) * signs[commodities[k]],
            )
            count += rows[count] != IMPLIED
    return fresh, (starts, rows[:count], values[:count])


@njit(cache=True)
def flows_of(values: Floats, flow_columns: Ints) -> tuple[Floats, Floats]:
    """The flows, with a row per commodity, and their sum."""
    flows, total = np.zeros(flow_columns.shape), np.zeros(flow_columns.shape[1])
    for commodity in range(len(flows)):
        for link, column in enumerate(flow_columns[commodity]):
            if column >= 0:
                flows[commodity, link] = values[column]
                total[link] += values[column]
    return flows, total


@njit(cache=True)
def _number(places: Offsets, rows: Offsets, first_row: int) -> int:
    """Numbers the absent rows at these places, in order. Says how many there were."""
    count, wanted = 0, np.zeros(len(rows), np.bool_)
    for place in places:
        wanted[place] = rows[place] == ABSENT
    for place in range(len(rows)):
        if wanted[place]:
            rows[place] = first_row + count
            count += 1
    return count
