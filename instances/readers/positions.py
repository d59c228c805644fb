"""Positions in local metres, from whichever coordinates the nodes have."""

import numpy as np
from scipy.spatial import KDTree
lazy from pyproj import Proj

from suite.instances.arrays import Bools, Floats
from suite.instances.errors import InputError, counted
from suite.instances.readers.cells import is_blank
from suite.instances.readers.columns import Column, resembles_coordinates
from suite.instances.readers.network import Network, listing
from suite.instances.readers.options import NetworkOptions
from suite.instances.readers.units import ANGLE

PLANE, GLOBE = ("x", "y"), ("longitude", "latitude")
_DRAWING_ATTRIBUTES = ({"size", "r", "g", "b"}, {"vx", "vy"}, {"SUID"}, {"shape", "width", "height"})
"""What Gephi, D3, Cytoscape and Graphviz leave on the nodes that they lay out."""
_MAP_GRID = 100_000
"""Metres beyond which all coordinates must lie to be a map grid's, such as UTM's."""
_FARTHEST = 1e12
_FLAT = 1_000_000
"""Metres from the centre within which the projection stretches distances by under 0.5%."""


def local_positions(
    network: Network, needed: Bools, options: NetworkOptions, by_hops: bool, notes: list[str]
) -> Floats | None:
    """A row for each node, all NaN where it has no position; None if no node has one.

    A faulty position is refused if the node is `needed`, and otherwise counts as none. `by_hops` says that
    the user chose a rule that can do without positions.
    """
    records = network.attributes
    axes, in_degrees = _axes(network, options, by_hops)
    if not axes:
        return None
    faults: dict[int, InputError] = {}
    points = records.numbers(axes, faults)
    blank = np.isnan(points)
    for row, axis in np.argwhere(blank & ~blank.all(axis=1, keepdims=True)).tolist():
        name = records.name(axes[axis])
        faults.setdefault(
            row, InputError(f"{records.where(row)} has no {name}, though others do; fill it in.")
        )
    for row, axis in np.argwhere(np.abs(points) >= _FARTHEST).tolist():
        faults.setdefault(row, records.fault(row, axes[axis], "which is too far out to be a position"))
    if in_degrees:
        for row, axis in np.argwhere(np.abs(points) > (180, 90)).tolist():
            fault = f"{records.where(row)}: {points[row, axis]:.9g} is not a {GLOBE[axis]} in degrees."
            faults.setdefault(row, InputError(fault))
        no_fix = (points == 0).all(axis=1)  # what a device reports that has no fix
        points[no_fix] = np.nan
        if no_fix.any():
            notes.append(
                f"Latitude and longitude 0 count as no position: {counted(int(no_fix.sum()), 'node')}."
            )
    _set_aside(network, points, faults, needed & (not network.is_map), notes)
    if np.isnan(points).all():
        return None
    points, axes = _with_heights(network, points, axes, needed, options, notes)
    placed = ~np.isnan(points[:, 0])
    names = [records.name(axis) for axis in axes]
    source = f"Positions are from {', '.join(names)}"
    if in_degrees:
        points[placed] = _projected(points[placed], notes)
        heights = f", with heights in {records.unit(axes[2])}" if len(axes) == 3 else ""
        notes.append(f"{source}, projected from degrees to local metres{heights}.")
    elif not network.is_instance:
        doubt = None if options.coordinates else _doubt(network, points[placed], axes)
        if doubt and by_hops:
            notes.append(f"Not used: {', '.join(names)}, which may not be metres (see --coordinates).")
            return None
        if doubt:
            raise InputError(doubt)
        if np.abs(points[placed, :2]).max(axis=1).min() > _MAP_GRID:
            points -= np.floor(points[placed].min(axis=0))
            source += ", moved to a local origin"
        units = [records.unit(axis) for axis in axes]
        notes.append(f"{source}, in {units[0] if len(set(units)) == 1 else ', '.join(units)}.")
    return points


def _axes(network: Network, options: NetworkOptions, by_hops: bool) -> tuple[list[Column], bool]:
    """The two horizontal columns, and whether they hold degrees. Beside degrees, x and y may be a drawing."""
    records = network.attributes
    in_metres = network.is_instance or options.coordinates == "metres"
    for roles in (PLANE, GLOBE) if in_metres else (GLOBE, PLANE):
        axes = [column for role in roles if (column := records.find(role))]
        if len(axes) < 2 or (roles == GLOBE and options.coordinates == "metres"):
            continue
        if roles == PLANE and options.coordinates == "degrees":
            return [Column(axis.place, ANGLE) for axis in axes], True
        if not all(is_blank(cell) for axis in axes for cell in records.peek(axis)):
            return axes, roles == GLOBE
    unclear = [
        name
        for place, name in enumerate(records.offered)
        if resembles_coordinates(name) and not all(map(is_blank, records.peek(Column(place))))
    ]
    if unclear and not by_hops:
        wanted = "x and y" if options.coordinates == "metres" else "x and y, or latitude and longitude"
        raise InputError(
            f"The nodes need {wanted}; they have {listing(unclear)}. Give those these names, or do without "
            "positions with --interference hops."
        )
    return [], False


def _set_aside(
    network: Network, points: Floats, faults: dict[int, InputError], needed: Bools, notes: list[str]
) -> None:
    """Blanks the faulty positions. Where they are the rule, the columns are wrong and not the nodes."""
    rows = sorted(faults)
    points[rows] = np.nan
    are_the_rule = len(rows) > np.count_nonzero(~np.isnan(points[:, 0]))
    for row in rows:
        if needed[row] or are_the_rule:
            raise faults[row]
    if rows:
        notes.append(
            f"Taken as no position, since it is not valid: {listing(network.nodes[k] for k in rows)}."
        )


def _with_heights(
    network: Network,
    points: Floats,
    axes: list[Column],
    needed: Bools,
    options: NetworkOptions,
    notes: list[str],
) -> tuple[Floats, list[Column]]:
    """The points and their columns, with the heights if any node has one."""
    records, placed = network.attributes, ~np.isnan(points[:, 0])
    if not (column := records.find("z")):
        return points, axes
    faults: dict[int, InputError] = {}
    heights = records.numbers([*axes, column], faults)[:, 2]  # together, as they share a decimal mark
    for row in np.flatnonzero(np.abs(heights) >= _FARTHEST).tolist():
        faults[row] = records.fault(row, column, "which is too far out to be a height")
    faults = {row: fault for row, fault in faults.items() if placed[row]}
    missing = [row for row in np.flatnonzero(placed & np.isnan(heights)).tolist() if row not in faults]
    if len(missing) == placed.sum():
        return points, axes
    name = records.name(column)
    if options.default_z is not None and missing:
        heights[missing] = options.default_z
        notes.append(f"At the --default-z of {options.default_z:g} m: {counted(len(missing), 'node')}.")
    elif missing:
        remedy = "give one to every node, or use --default-z"
        raise InputError(f"{records.where(missing[0])} has no {name}, though others do; {remedy}.")
    points = np.column_stack([points, np.where(placed, heights, np.nan)])
    _set_aside(network, points, faults, needed & (not network.is_map), notes)
    return points, [*axes, column]


def _doubt(network: Network, points: Floats, axes: list[Column]) -> str | None:
    """The question to ask, if x or y has no unit and may not be metres."""
    records = network.attributes
    x, y = (records.name(axis) for axis in axes[:2])
    stated = [records.states_unit(axis) for axis in axes[:2]]
    if any(stated) and not all(stated) and records.unit(axes[0]) != records.unit(axes[1]):
        return f"Of {x} and {y}, only one has a unit; give the other its unit too."
    if any(stated):
        return None
    if network.is_drawing or any(marks <= set(records.names) for marks in _DRAWING_ATTRIBUTES):
        return (
            f"{x} and {y} look like the pixels of a drawing. Say --coordinates metres if one is a metre, or "
            "do without positions with --interference hops."
        )
    if _look_like_degrees(points[:, :2]):
        return (
            f"{x} and {y} look like degrees: as metres, the nodes would be centimetres apart. Say "
            f"--coordinates degrees (if {x} is the longitude) or --coordinates metres."
        )
    return None


def _look_like_degrees(points: Floats) -> bool:
    points = np.unique(points, axis=0)
    if len(points) < 2 or np.abs(points).max() > 180 or np.abs(points).max(axis=0).min() > 90:
        return False
    nearest = KDTree(points).query(points, k=2)[0][:, 1]
    return bool(np.median(nearest) < 0.1 or np.ptp(points, axis=0).max() < 1)


def _projected(points: Floats, notes: list[str]) -> Floats:
    """Azimuthal equidistant metres, in millimetres from the lowest corner. The origin is not kept."""
    # An actual longitude, since a mean of two across the date line is on the other side of the world.
    longitude, latitude = np.quantile(points[:, :2], 0.5, axis=0, method="lower")
    plane = np.column_stack(Proj(proj="aeqd", lon_0=longitude, lat_0=latitude, ellps="WGS84")(*points.T[:2]))
    if far := int(np.count_nonzero(np.hypot(*plane.T) > _FLAT)):
        notes.append(f"Over 1,000 km from the rest, where distances are overstated: {counted(far, 'node')}.")
    local = np.column_stack([plane, points[:, 2:]])
    return np.round(local - local.min(axis=0), 3)
