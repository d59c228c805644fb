"""Positions in local metres, from whichever coordinates the nodes have."""

import numpy as np
from scipy.spatial import KDTree

from suite.instances.arrays import Floats
from suite.instances.errors import InputError, counted
from suite.instances.readers.columns import Column
from suite.instances.readers.network import Network
from suite.instances.readers.options import NetworkOptions

PLANE, GLOBE = ("x", "y"), ("longitude", "latitude")
_MAP_GRID = 100_000
"""Metres beyond which all coordinates must lie to be a map grid's, such as UTM's."""
_FLAT = 1_000_000
"""Metres from the centre within which the projection stretches distances by under 0.5%."""


def local_positions(network: Network, options: NetworkOptions, notes: list[str]) -> Floats:
    """A row for each node, all NaN where it has no position."""
    records = network.attributes
    axes, in_degrees = _axes(network, options)
    axes += filter(None, [records.find("z")])
    points = records.numbers(axes)
    if len(axes) == 3 and np.isnan(points[:, 2]).all():
        axes, points = axes[:2], points[:, :2]
    names = [records.names[axis.place] for axis in axes]
    if in_degrees:
        points[(points[:, :2] == 0).all(axis=1)] = np.nan  # what a device reports that has no fix
    placed = ~(np.isnan(points[:, 0]) & np.isnan(points[:, 1]))
    if not placed.any():
        raise InputError(f"No node has a position: {names[0]} and {names[1]} are empty.")
    points[~placed] = np.nan
    if options.default_z is not None:
        points[placed, 2:] = np.nan_to_num(points[placed, 2:], nan=options.default_z)
    for row, axis in np.argwhere(np.isnan(points) & placed[:, None])[:1]:
        remedy = "give one to every node, or use --default-z" if axis == 2 else "fill it in"
        raise InputError(f"{records.where(row)} has no {names[axis]}, though others do; {remedy}.")

    source = f"Positions are from {', '.join(names)}"
    if in_degrees:
        for row, axis in np.argwhere(np.abs(points[:, :2]) > (180, 90))[:1]:
            value = points[row, axis]
            raise InputError(f"{records.where(row)}: {value:.9g} is not a {GLOBE[axis]} in degrees.")
        points[placed] = _projected(points[placed], notes)
        notes.append(f"{source}, projected from degrees to local metres.")
    elif not network.is_instance:
        if options.coordinates is None and _look_like_degrees(points[placed, :2]):
            raise InputError(
                f"{names[0]} and {names[1]} look like degrees: as metres, the nodes would be centimetres "
                f"apart. Say --coordinates degrees (if {names[0]} is the longitude) or --coordinates metres."
            )
        if np.abs(points[placed, :2]).max(axis=1).min() > _MAP_GRID:
            points -= np.floor(points[placed].min(axis=0))
            source += ", moved to a local origin"
        notes.append(f"{source}, in metres.")
    return points


def _axes(network: Network, options: NetworkOptions) -> tuple[list[Column], bool]:
    """The two horizontal columns, and whether they hold degrees. Beside degrees, x and y may be a drawing."""
    records = network.attributes
    in_metres = network.is_instance or options.coordinates == "metres"
    for roles in (PLANE, GLOBE) if in_metres else (GLOBE, PLANE):
        axes = [column for role in roles if (column := records.find(role))]
        if len(axes) == 2 and (roles == PLANE or options.coordinates != "metres"):
            return axes, roles == GLOBE or options.coordinates == "degrees"
    wanted = "x and y" if options.coordinates == "metres" else "x and y, or latitude and longitude"
    raise InputError(f"The nodes need {wanted}; they have {', '.join(records.names[:12])}.")


def _look_like_degrees(points: Floats) -> bool:
    points = np.unique(points, axis=0)
    if len(points) < 2 or np.abs(points).max() > 180 or np.abs(points).max(axis=0).min() > 90:
        return False
    nearest = KDTree(points).query(points, k=2)[0][:, 1]
    return bool(np.median(nearest) < 0.1 or np.ptp(points, axis=0).max() < 1)


def _projected(points: Floats, notes: list[str]) -> Floats:
    """Azimuthal equidistant metres, in millimetres from the lowest corner. The origin is not kept."""
    from pyproj import Proj

    # An actual longitude, since a mean of two across the date line is on the other side of the world.
    longitude, latitude = np.quantile(points[:, :2], 0.5, axis=0, method="lower")
    plane = np.column_stack(Proj(proj="aeqd", lon_0=longitude, lat_0=latitude, ellps="WGS84")(*points.T[:2]))
    if far := int(np.count_nonzero(np.hypot(*plane.T) > _FLAT)):
        notes.append(f"Over 1,000 km from the rest, where distances are overstated: {counted(far, 'node')}.")
    local = np.column_stack([plane, points[:, 2:]])
    return np.round(local - local.min(axis=0), 3)
