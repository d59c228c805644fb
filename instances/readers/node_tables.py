"""A network that is one table: of nodes, or of links alone."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any
from unicodedata import normalize

from suite.instances.errors import InputError
from suite.instances.limits import MOST_NODES
from suite.instances.readers.columns import find_id, words
from suite.instances.readers.layouts import Layout, NoHeader, naming
from suite.instances.readers.links import LINKS, ends
from suite.instances.readers.network import Network, listing
from suite.instances.readers.options import NetworkOptions
from suite.instances.readers.positions import GLOBE, PLANE
from suite.instances.readers.records import Records
from suite.instances.readers.tables import WORKBOOKS, listed_objects, read_table

_POSITIONS = Layout("nodes", "x and y, or latitude and longitude", naming(PLANE, GLOBE), MOST_NODES)
_ID = re.compile(r"(node|mote|site|host)?(id|name)|node|mote|site|mac")
_TOTAL = re.compile(r"(grand )?totals?:?|sum|average|mean", re.IGNORECASE)


def table_network(path: Path, options: NetworkOptions) -> Network:
    """The network of a text table or workbook."""
    notes: list[str] = []
    try:
        records = read_table(path, [_POSITIONS, LINKS], notes)
    except NoHeader as error:
        if not options.links_file:
            raise
        records = _unplaced_nodes(path, options, notes, error)
    if (
        path.suffix.lower() in WORKBOOKS
        and any("not from" in note for note in notes)
        and path not in options.files
    ):
        notes.append("To read another sheet as well, give the workbook to --links or --demands too.")
    return _of_records(path.stem, records, options, notes)


def list_network(data: Any, name: str, options: NetworkOptions) -> Network:
    """The network of a decoded JSON list of nodes, or of links."""
    layouts = [_POSITIONS, LINKS, *([_ids(options)] if options.links_file else [])]
    return _of_records(name, listed_objects(data, layouts), options, [])


def node_table_network(name: str, records: Records, notes: list[str] | None = None) -> Network:
    """The network that has a node in each row."""
    notes = notes or []
    column = find_id(records.offered)
    if column is None:
        notes.append("No column holds ids, so the nodes are numbered from 1.")
        return Network(name, [str(row + 1) for row in range(records.size)], records, notes=notes)
    nodes = records.ids(column)
    if _TOTAL.fullmatch(str(nodes[-1])):
        raise InputError(
            f"{records.where(len(nodes) - 1)} looks like a row of totals ({nodes[-1]!r}); remove it."
        )
    notes.append(f"Ids are from {records.name(column)}.")
    return Network(name, nodes, records, notes=notes)


def _of_records(name: str, records: Records, options: NetworkOptions, notes: list[str]) -> Network:
    records.ignore(options.ignore_columns)
    if _POSITIONS.fits(records.names) or not LINKS.fits(records.names):
        return node_table_network(name, records, notes)
    nodes = list({str(node): node for pair in ends(records) for node in pair}.values())
    notes.append("The table lists links, and the nodes are their ends.")
    spellings = defaultdict(list)
    for node in nodes:
        spellings[normalize("NFKC", str(node)).casefold()].append(node)
    if alike := [" and ".join(map(repr, ids)) for ids in spellings.values() if len(ids) > 1]:
        notes.append(f"Taken as different nodes, though spelt alike: {listing(alike)}.")
    attributes = Records([], [], len(nodes), lambda row: f"Node {nodes[row]!r}")
    return Network(name, nodes, attributes, links=records, notes=notes)


def _ids(options: NetworkOptions) -> Layout:
    """Nodes with no positions. Further columns could be coordinates, so they need the rule `hops`."""
    by_hops = options.radio.get("interference") == "hops" or "interference_hops" in options.radio

    def fits(names: Any) -> bool:
        has_id = any(_ID.fullmatch("".join(words(name))) for name in names)
        return has_id and (by_hops or len(list(filter(None, names))) <= 2)

    return Layout("nodes", "id, with --interference hops", fits, MOST_NODES)


def _unplaced_nodes(path: Path, options: NetworkOptions, notes: list[str], refusal: NoHeader) -> Records:
    try:
        return read_table(path, [_ids(options)], notes)
    except NoHeader:
        raise InputError(f"{refusal} Nodes with an id and no position need --interference hops.") from None
