"""Where generated nodes stand. All lengths are whole millimetres, so no rounding can differ."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from suite.instances.draws import Draws
from suite.instances.errors import InputError
from suite.instances.rules.geometry import pairs_within

Millimetres = NDArray[np.int64]

SMALL = 15
"""Networks up to this many nodes are sparser, or hardly any two nodes would be 3 hops apart."""
_RANGE = 30_000
_SPACING = 500
_MOST_ROUNDS = 10_000


def within(points: Millimetres, radius: int) -> csr_array:
    """The graph of the points that are at most `radius` apart."""
    pairs = pairs_within(points.astype(np.float64), radius)  # exact: the squares are small integers
    return csr_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(len(points), len(points)))


def random_layout(nodes: int, reach: int, draws: Draws, degree: float | None = None) -> Millimetres:
    """Uniform in a square; nodes too near another, or outside the largest connected part, are redrawn."""
    if degree is None:
        degree = 4.5 if nodes <= SMALL else 7
    side = round(_RANGE * math.sqrt(math.pi * nodes / degree))
    points = np.zeros((nodes, 2), np.int64)
    redraw = np.ones(nodes, bool)
    for _ in range(_MOST_ROUNDS):
        points[redraw] = [(draws.below(side + 1), draws.below(side + 1)) for _ in range(redraw.sum())]
        part = connected_components(within(points, reach), directed=False)[1]
        largest = part[np.bincount(part)[part].argmax()]  # on a tie, the part with the lowest node
        redraw = part != largest
        redraw[np.maximum(*within(points, _SPACING - 1).nonzero())] = True
        if not redraw.any():
            return points
    raise InputError(f"No connected layout of {nodes} nodes was found at this power; raise it.")


def grid_layout(nodes: int) -> Millimetres:
    """A grid about twice as wide as high, filled row by row."""
    columns = math.ceil(nodes / max(round(math.sqrt(nodes / 2)), 1))
    row, column = np.divmod(np.arange(nodes), columns)
    return np.column_stack([column, row]) * (25_000 if nodes <= SMALL else 20_000)


# A 60 m by 32 m floor as (left, bottom, width, depth) in metres. A corridor runs round a core: eight
# rooms line each long wall, two each short wall, and three stand in the core.
OFFICE_ROOMS = (
    *((7.5 * k, bottom, 7.5, 7) for bottom in (0, 25) for k in range(8)),
    *((left, bottom, 7, 7) for left in (0, 53) for bottom in (9, 16)),
    *((left, 10, 10, 12) for left in (10, 25, 40)),
)


def office_layout(reach: int, draws: Draws) -> Millimetres:
    """One node at a random place in each room, at least 0.5 m from its walls, redrawn until connected."""
    rooms = np.rint(np.array(OFFICE_ROOMS) * 1000).astype(np.int64)
    corners, spans = rooms[:, :2] + _SPACING, rooms[:, 2:] - 2 * _SPACING
    for _ in range(_MOST_ROUNDS):
        points = corners + [[draws.below(span + 1) for span in room] for room in spans.tolist()]
        if connected_components(within(points, reach), directed=False)[0] == 1:
            return points
    raise InputError("No connected office was found at this power; raise it.")
