"""Makes an instance of a network as it was read and of the user's options."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from suite.instances.arrays import Floats, Ints
from suite.instances.build import require_distinct, routable, with_demands, without_demands
from suite.instances.description import Edge, NodeId
from suite.instances.errors import InputError, counted
from suite.instances.readers.channels import channel_setting, own_radios, require_radios
from suite.instances.readers.conflict_tables import chosen_conflicts, link_test
from suite.instances.readers.demands import chosen_demands
from suite.instances.readers.edges import (
    Site,
    by_length,
    edges_within_reach,
    merged,
    rated_edges,
    with_positions,
    with_wired_rates,
    without,
)
from suite.instances.readers.links import LINKS, Link, LinkTable, read_links
from suite.instances.readers.liveness import out_of_service
from suite.instances.readers.network import Imported, Network, left_out_note, listing, unread_note
from suite.instances.readers.options import NetworkOptions, paths
from suite.instances.readers.positions import local_positions
from suite.instances.readers.records import looks_commented
from suite.instances.readers.roster import Roster
from suite.instances.readers.settings import setting_notes, stated_settings
from suite.instances.readers.tables import read_table
from suite.instances.rules.radio import Radio
from suite.instances.storage import reading


def assemble(network: Network, options: NetworkOptions, strict: bool = False) -> Imported:
    """The instance, with notes. `strict`, like an instance file, assumes no rule and drops no node."""
    return _Assembly(network, options, strict or network.is_instance).imported()


class _Assembly:
    """The steps from a network to an instance, which share what has been left out and said so far."""

    def __init__(self, network: Network, options: NetworkOptions, strict: bool) -> None:
        _require_distinct(network)
        network.attributes.ignore(options.ignore_columns)
        self.network, self.options, self.strict = network, options, strict
        self.roster = Roster(network.nodes)
        self.node_notes, self.notes = list(network.notes), list[str]()
        self.settings = stated_settings(network, options, self.notes)
        self.by_reach = True
        """Whether no radio link is listed, so that every pair within reach is linked."""
        self.is_listed = False

    def imported(self) -> Imported:
        network, options, notes = self.network, self.options, self.notes
        self._leave_out_offline_nodes()
        listed = self._listed_links()
        links = [link for link in listed if link.delivery > 0]
        links = without(links, self._has_absent_end, "an end is offline", notes)
        links, has_fixed_channels = self._on_channels(links)
        site = self._site(links)
        links = with_wired_rates(merged(links, notes), options, notes)
        if not self.strict:
            links = with_positions(links, site, notes)
        links, too_long = by_length(links, site, options, notes)
        self._leave_out_unplaced_nodes(links, site)
        nodes = [node for node in network.nodes if node not in self.roster.absent]
        points = site.points[[site.index[node] for node in nodes]]
        edges = self._edges(links, nodes, points, site)

        radios = own_radios(network, self.node_notes)
        if has_fixed_channels and "radios" not in self.settings:
            require_radios(edges, site.radio, radios)
        is_link = link_test(listed, edges, site, self.roster, self.by_reach)
        instance = without_demands(
            network.name,
            nodes,
            points,
            site.radio,
            edges,
            conflicts=chosen_conflicts(network.conflicts, self.roster, is_link, options, notes),
            radios={node: count for node, count in radios.items() if node not in self.roster.absent},
        )
        demands = chosen_demands(instance, network, self.roster, options, notes)
        try:
            instance = with_demands(instance, demands, _index_pairs(too_long, nodes))
        except InputError as error:
            if demands and not routable(instance, demands).all():
                raise self._with_losses(str(error)) from None
            raise
        unread = unread_note(network.attributes.unread(), "nodes")
        return Imported(instance, (*self.node_notes, *unread, *notes))

    def _leave_out_offline_nodes(self) -> None:
        network = self.network
        if network.is_instance:
            return
        down = out_of_service(network.attributes, "node", self.node_notes)
        self.roster.absent |= dict.fromkeys(compress(network.nodes, down), "is offline")
        if commented := list(filter(looks_commented, network.nodes)):
            self.node_notes.append(
                f"Read as a node, not as a comment: {listing(commented)}. A comment starts with '# '."
            )

    def _listed_links(self) -> list[Link]:
        """The directed links of the options' tables, or else of the file."""
        network, options, notes = self.network, self.options, self.notes
        files, tables = paths(options.links_file), []
        if network.links is not None and (files or options.ignore_links):
            notes.append(f"Not used: the {counted(network.links.size, 'link')} of the network's own file.")
        elif network.links is not None:
            tables.append(
                LinkTable(network.links, network.both_ways, None, network.is_instance, network.is_map)
            )
        for path in files:
            with reading(path):
                tables.append(LinkTable(read_table(path, [LINKS], notes), path=path))
        links = []
        for table in tables:
            with table.blamed():
                found, has_radio = read_links(table, self.roster, options, notes)
            links += found
            self.is_listed = True
            self.by_reach &= not (has_radio or table.is_map)
        return links

    def _has_absent_end(self, link: Link) -> bool:
        return link.source in self.roster.absent or link.target in self.roster.absent

    def _on_channels(self, links: list[Link]) -> tuple[list[Link], bool]:
        """Sets the radio's channels to those that the links name, and says whether there were any."""
        used = [link.channel for link in links if link.channel is not None and not link.table.is_instance]
        if not used:
            return links, False
        stated = self.settings.get("channels")
        if self.network.is_instance and "channels" not in self.options.radio:
            stated = None  # Those of the instance belong to the links that were replaced.
        self.settings["channels"], meanings = channel_setting(list(dict.fromkeys(used)), stated)
        links = [k if k.channel is None else k._replace(channel=meanings[k.channel]) for k in links]
        return links, True

    def _site(self, links: Sequence[Link]) -> Site:
        """The positions and the radio. With no positions at all, the rule can only be `hops`."""
        network, nodes = self.network, self.network.nodes
        linked = {node for link in links for node in link[:2]}
        may_relay = self.by_reach or self.strict
        needed = np.array(
            [node not in self.roster.absent and (may_relay or node in linked) for node in nodes]
        )
        by_hops = self.settings.get("interference") == "hops" and not self.by_reach
        notes: list[str] = []
        points = local_positions(network, needed, self.options, by_hops, notes)
        self.node_notes[:0] = notes
        if points is None and not self.is_listed:
            raise InputError(
                "The nodes need x and y, or latitude and longitude, unless their links are listed (--links); "
                f"they have {listing(network.attributes.names)}."
            )
        if points is None and not self.strict and not self.by_reach:
            if self.settings.setdefault("interference", "hops") != "hops":
                rule = Radio.of(**self.settings).interference
                raise InputError(
                    f"The rule {rule} needs positions, and no node has one; use --interference hops."
                )
            if not by_hops:
                self.node_notes.insert(0, "No node has a position, so the rule is taken to be hops.")
        if points is None:
            points = np.full((len(nodes), 2), np.nan)
        return Site({node: k for k, node in enumerate(nodes)}, points, Radio.of(**self.settings))

    def _leave_out_unplaced_nodes(self, links: Sequence[Link], site: Site) -> None:
        if self.strict or (site.radio.interference == "hops" and not self.by_reach):
            return
        kept = {node for link in links for node in link[:2]} | self.roster.absent.keys()
        unplaced = [n for n in compress(self.network.nodes, np.isnan(site.points[:, 0])) if n not in kept]
        self.roster.absent |= dict.fromkeys(unplaced, "has no position; give it one")
        self.node_notes += left_out_note("having no position", len(unplaced), "node")

    def _edges(
        self, links: Sequence[Link], nodes: Sequence[NodeId], points: Floats, site: Site
    ) -> list[Edge]:
        options, notes = self.options, self.notes
        was_asked = options.ignore_wired or self.network.is_instance
        remedy = "raise --comm-range, or use" if options.drop_long_links else "use"
        remedy += " --ignore-links to link every pair within reach."
        if not links and (not self.by_reach or (self.is_listed and not was_asked)):
            raise self._with_losses(f"None of the listed links is left; {remedy}")
        edges = rated_edges(links, site, options, notes)
        if not self.by_reach and all(link.wired for link in links):
            notes.append(f"Only cables are used, since no listed radio link is left; {remedy}")
            # An instance with no radio edge links every pair within reach. One of rate 0 prevents that.
            placed = list(compress(nodes, ~np.isnan(points[:, 0])))
            edges += [Edge(placed[0], placed[1], 0.0)] if len(placed) > 1 else []
        if self.by_reach and not np.isnan(points).all():
            edges += edges_within_reach(nodes, points, site.radio, options, notes)
        is_unrated = self.by_reach or any(link.rate is None for link in links)
        notes += setting_notes(site.radio, options, uses_model=is_unrated and options.rate in (None, "model"))
        return edges

    def _with_losses(self, message: str) -> InputError:
        """A refusal for lack of a route also says what was left out, which may be the cause."""
        losses = [
            note
            for note in (*self.node_notes, *self.notes)
            if note.startswith(("Left out", "To keep", "Only cables"))
        ]
        return InputError(" ".join([message, *losses]))


def _require_distinct(network: Network) -> None:
    rows: dict[str, int] = {}  # 7 and "7" are one id on a command line
    for row, node in enumerate(network.nodes):
        if (first := rows.setdefault(str(node), row)) != row:
            count = sum(str(other) == str(node) for other in network.nodes)
            places = dict.fromkeys(map(network.attributes.where, (first, row)))
            where = f" ({'; '.join(places)})" if len(places) > 1 else ""
            raise InputError(f"Node {node!r} is listed {count} times{where}; give each node its own id.")
    require_distinct(network.nodes)


def _index_pairs(links: Sequence[Link], nodes: Sequence[NodeId]) -> Ints | None:
    index = {node: k for k, node in enumerate(nodes)} if links else {}
    return np.array([(index[k.source], index[k.target]) for k in links], np.int32) if links else None
