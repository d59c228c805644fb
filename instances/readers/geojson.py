"""GeoJSON: points are nodes, and lines between them are links."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

lazy from pyproj import Transformer
lazy from pyproj.exceptions import ProjError

from suite.instances.errors import InputError
from suite.instances.readers.columns import matches
from suite.instances.readers.links import ENDS
from suite.instances.readers.network import Network, left_out_note
from suite.instances.readers.node_tables import node_table_network
from suite.instances.readers.records import Records

_DIGITS = 6
"""A line ends at a point if their coordinates agree to this many decimals, which in degrees is 11 cm."""


def geojson_network(data: dict[str, Any], name: str) -> Network:
    """The network of a FeatureCollection."""
    features = data.get("features") if data["type"] == "FeatureCollection" else [data]
    if not isinstance(features, list):
        raise InputError("This FeatureCollection has no list of `features`.")
    points, lines, others = {}, {}, Counter[str]()
    for number, feature in enumerate(features, 1):
        shape, coordinates, properties = _parts(feature, number)
        if shape == "LineString" or (shape is None and _names_ends(properties)):
            lines[number] = properties, coordinates
        elif shape in ("Point", None):
            own_id = {} if feature.get("id") is None else {"id": feature["id"]}
            points[number] = own_id | properties, coordinates
        else:
            others[shape] += 1
    if not points:
        raise InputError("The file has no Point features, and so no nodes.")
    notes = [note for shape, n in others.items() for note in left_out_note("no point or line", n, shape)]
    to_degrees, numbers = _to_degrees(data, notes), list(points)
    nodes = [_node(properties, place, to_degrees) for properties, place in points.values()]
    network = node_table_network(name, Records.of(nodes, lambda row: f"Feature {numbers[row]}"))

    at = defaultdict(list)
    for node, (_, place) in zip(network.nodes, points.values(), strict=True):
        at[_spot(place)].append(node)
    links = {number: link for number, line in lines.items() if (link := _link(number, *line, at))}
    notes += left_out_note("not joining two points", len(lines) - len(links), "line")
    rows = list(links)
    listed = Records.of(list(links.values()), lambda row: f"Feature {rows[row]}") if links else None
    return replace(network, links=listed, notes=[*network.notes, *notes])


def _parts(feature: Any, number: int) -> tuple[str | None, Any, dict[str, Any]]:
    """A feature's type of geometry, coordinates and properties. A collection of one part is that part."""
    try:
        geometry, properties = feature.get("geometry") or {}, dict(feature.get("properties") or {})
        shape, coordinates = geometry.get("type"), geometry.get("coordinates") or []
        if shape in ("MultiPoint", "MultiLineString") and len(coordinates) == 1:
            shape, coordinates = shape.removeprefix("Multi"), coordinates[0]
        if shape in ("Point", "LineString", None) and coordinates:
            for place in [coordinates] if shape != "LineString" else coordinates:
                _spot(place)
        return shape if shape is None else str(shape), coordinates or None, properties
    except AttributeError, TypeError, ValueError, LookupError, OverflowError:
        raise InputError(
            f"Feature {number} is not valid GeoJSON; check its geometry and properties."
        ) from None


def _spot(place: Any) -> tuple[float, float] | None:
    if place is None:
        return None
    if not isinstance(place, list):
        raise TypeError("A position is a list of numbers.")
    east, north = place[:2]
    return round(float(east), _DIGITS), round(float(north), _DIGITS)


def _names_ends(properties: dict[str, Any]) -> bool:
    names = [name for name, value in properties.items() if value is not None]
    return all(matches(names, role) for role in ENDS)


def _to_degrees(data: dict[str, Any], notes: list[str]) -> Any:
    """The function to longitude and latitude from the `crs` that older files may name, if they do."""
    if not data.get("crs"):
        return None
    try:
        system = data["crs"]["properties"]["name"]
        transformer = Transformer.from_crs(system, "OGC:CRS84", always_xy=True)
    except LookupError, TypeError, ProjError:
        raise InputError(f"The crs {data['crs']!r:.80} is not known; export the file in WGS 84.") from None
    notes.append(f"The coordinates are in {system}.")
    return transformer.transform


def _node(properties: dict[str, Any], place: Any, to_degrees: Any) -> dict[str, Any]:
    """A point's properties and position. GIS layers repeat the attributes of lines as nulls."""
    node = {name: value for name, value in properties.items() if value is not None}
    if place is None:
        return node
    east, north = float(place[0]), float(place[1])
    node["longitude"], node["latitude"] = to_degrees(east, north) if to_degrees else (east, north)
    if len(place) > 2:
        node["coordinates.z"] = place[2]
    return node


def _link(number: int, properties: dict[str, Any], path: Any, at: dict[Any, list[Any]]) -> dict[str, Any]:
    """A line's properties with its ends, or nothing if it names none and does not join two points."""
    link = {name: value for name, value in properties.items() if value is not None}
    if _names_ends(link):
        names = list(link)
        ends = {names[matches(names, role)[0].place]: role for role in ENDS}
        return {ends.get(name, name): value for name, value in link.items()}
    sources, targets = (at.get(_spot(path[end]), []) if path else [] for end in (0, -1))
    for nodes in (sources, targets):
        if len(nodes) > 1 and sources and targets:
            raise InputError(
                f"Feature {number} ends where both {nodes[0]!r} and {nodes[1]!r} are; give it the properties "
                "source and target."
            )
    return link | {"source": sources[0], "target": targets[0]} if sources and targets else {}
