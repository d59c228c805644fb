"""Formats that are known but not read, so that a refusal can name them."""

from pathlib import Path

from suite.instances.errors import InputError

_READ = (
    "tables (CSV, TSV and .xlsx), GraphML, GeoJSON, NetJSON NetworkGraph, meshviewer.json, node-link JSON "
    "and JSON lists"
)
_OTHERS = {
    "KML": "kml kmz",
    "GML": "gml",
    "GPX": "gpx",
    "GEXF": "gexf",
    "CNML": "cnml",
    "OpenStreetMap data": "osm pbf",
    "a shapefile": "shp shx dbf",
    "a GeoPackage": "gpkg",
    "TopoJSON": "topojson",
    "Graphviz DOT": "dot gv",
    "Pajek": "pajek paj",
    "YAML": "yaml yml",
    "TOML": "toml",
    "JSON Lines": "jsonl ndjson",
    "an Excel workbook other than .xlsx": "xls xlsb",
    "an OpenDocument spreadsheet": "ods",
    "a Numbers spreadsheet": "numbers",
    "Parquet": "parquet",
    "a MATLAB file": "mat",
    "a NumPy file": "npy npz",
    "a Python pickle": "pkl pickle gpickle",
    "a drawing": "dxf dwg svg drawio vsdx png jpg jpeg",
    "a document": "pdf docx html",
    "an archive": "zip gz bz2 xz tar 7z",
}
_NAMES = {ending: name for name, endings in _OTHERS.items() for ending in endings.split()}


def other_format(name: str) -> InputError:
    """The refusal of a format, given by its name, its file ending or its XML root."""
    return InputError(f"This is {_NAMES.get(name, name)}, which is not read. The formats that are: {_READ}.")


def refuse_other_format(path: Path) -> None:
    """Refuses a file whose ending is that of a format that is not read."""
    if (ending := path.suffix.lower().removeprefix(".")) in _NAMES:
        raise other_format(ending)


def is_other_format(name: str) -> bool:
    """Whether a file ending or XML root is that of a known format that is not read."""
    return name in _NAMES
