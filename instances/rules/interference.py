"""The interference rules: the one place that turns a network into its conflicts.

Each rule is stated as rivalries between groups of links. Group `2 * v` has the links that leave node `v`,
and group `2 * v + 1` those that enter it. Links with conflicts of their own get further groups.
"""

import numpy as np
from scipy.sparse import csr_array, eye_array
lazy from scipy.spatial.distance import cdist

from suite.instances import limits
from suite.instances.arrays import Indices, Ints
from suite.instances.ragged import Ragged
from suite.instances.rules.budgets import Budgets
from suite.instances.rules.conflicts import ConflictGraph
from suite.instances.rules.dense import DenseConflicts
from suite.instances.rules.geometry import lengths, nodes_around, pairs_within
from suite.instances.rules.groups import Groups
from suite.instances.rules.radio import SLACK
lazy from suite.instances.instance import Instance

_LEAVING, _ENTERING = 0, 1


def conflict_graph(instance: Instance) -> ConflictGraph:
    """The conflicts under the instance's rule. They are listed link by link, unless they are too many."""
    budgets = _budgets(instance)
    rivalries = _Rivalries(instance)
    if instance.radio.interference == "sinr":
        _add_overwhelming_transmitters(instance, budgets, rivalries)
    else:
        _add_jamming(instance, rivalries)
    _add_shared_nodes(instance, rivalries)
    _add_listed(instance, rivalries)
    groups = rivalries.groups()
    listed = groups.conflicts(limits.MOST_CONFLICTS)
    return ConflictGraph(*listed, budgets) if listed else DenseConflicts(groups, budgets)


class _Rivalries:
    """Collects groups and their rivalries. A link's conflicts are listed in the order of these calls."""

    def __init__(self, instance: Instance) -> None:
        self._channels, self._count = instance.channels, 2 * len(instance.nodes)
        radio_links = np.flatnonzero(~instance.wired)
        self._links: list[Indices] = [radio_links, radio_links]
        self._groups = [2 * instance.links[radio_links, end] + end for end in (_LEAVING, _ENTERING)]
        self._firsts: list[Indices] = []
        self._seconds: list[Indices] = []

    def new_groups(self, links: Indices, numbers: Indices) -> int:
        """Puts each link into a new group. Returns what has to be added to its number to name that group."""
        first, self._count = self._count, self._count + int(numbers.max(initial=-1)) + 1
        self._links.append(links)
        self._groups.append(first + numbers)
        return first

    def add(self, firsts: Indices, seconds: Indices) -> None:
        """Lists each second group as a rival of its first. The caller adds the reverse too."""
        self._firsts.append(firsts)
        self._seconds.append(seconds)

    def add_both_ways(self, firsts: Indices, seconds: Indices) -> None:
        """Makes the two groups of each pair rivals."""
        self.add(firsts, seconds)
        self.add(seconds, firsts)

    def groups(self) -> Groups:
        """All that was collected."""
        links, groups = np.concatenate(self._links), np.concatenate(self._groups)
        rivals = Ragged.grouped(np.concatenate(self._firsts), np.concatenate(self._seconds), self._count)
        return Groups(Ragged.grouped(links, groups, len(self._channels)), rivals, self._channels)


def _add_jamming(instance: Instance, rivalries: _Rivalries) -> None:
    """A transmitter jams the receivers near it. With acks, both ends of a link are both."""
    radio, positions = instance.radio, instance.positions
    if radio.interference == "hops":
        near = _pairs_within_hops(instance)
    else:
        near = pairs_within(positions, radio.jamming_radius, option="--interference-range")
    for end in (_LEAVING, _ENTERING):
        for other_end in (_LEAVING, _ENTERING) if radio.acks else (1 - end,):
            rivalries.add(2 * near[:, 0] + end, 2 * near[:, 1] + other_end)
    if radio.interference == "hops":
        return

    boosts = radio.boost(lengths(positions, instance.links))
    boosted = np.flatnonzero((boosts > 1) & ~instance.wired)
    _, one_of_pair, numbers = np.unique(instance.pairs[boosted], return_index=True, return_inverse=True)
    first, boosted = rivalries.new_groups(boosted, numbers), boosted[one_of_pair]
    for end in (_LEAVING, _ENTERING) if radio.acks else (_LEAVING,):
        jammed = nodes_around(positions, instance.links[boosted, end], radio.jamming_radius * boosts[boosted])
        for other_end in (_LEAVING, _ENTERING) if radio.acks else (_ENTERING,):
            rivalries.add_both_ways(first + jammed[:, 0], 2 * jammed[:, 1] + other_end)


def _pairs_within_hops(instance: Instance) -> Ints:
    """All ordered pairs of nodes that few enough radio links part. A link of capacity 0 still hears."""
    edges, size = instance.edges, len(instance.nodes)
    ends = np.concatenate([instance.links[~instance.wired], edges.ends[~edges.wired]])
    step = csr_array((np.ones(len(ends), bool), tuple(ends.T)), shape=(size, size))
    near = eye_array(size, dtype=bool, format="csr")
    step = step + step.T + near
    for _ in range(instance.radio.interference_hops):
        found, near = near.nnz, near @ step
        what, advice = "pairs of nodes within the hops of interference", "lower --interference-hops"
        limits.require_at_most(near.nnz - size, limits.MOST_NEIGHBOURS, what, advice)
        if near.nnz == found:
            break
    return np.column_stack(near.nonzero())


def _add_overwhelming_transmitters(instance: Instance, budgets: Budgets, rivalries: _Rivalries) -> None:
    """Under SINR, a link conflicts with a transmitter that is too loud for it even with no other."""
    radio_links = np.flatnonzero(~instance.wired)
    if not len(radio_links):
        return
    # Links that share a receiver and bear the same interference form a group, and so do boosted senders.
    listeners, numbers = np.unique(
        np.column_stack([instance.links[radio_links, 1], budgets.rooms[radio_links]]),
        axis=0,
        return_inverse=True,
    )
    receivers, rooms = listeners[:, 0], listeners[:, 1]
    first = rivalries.new_groups(radio_links, numbers)
    boosted = radio_links[budgets.powers[radio_links] > 1]
    first_boosted = rivalries.new_groups(boosted, np.arange(len(boosted)))
    senders = np.append(np.arange(len(instance.nodes)), instance.links[boosted, 0])
    powers = np.append(np.ones(len(instance.nodes)), budgets.powers[boosted])
    groups = np.append(2 * np.arange(len(instance.nodes)), first_boosted + np.arange(len(boosted)))
    total = 0
    for number, (receiver, room) in enumerate(zip(receivers.astype(int), rooms, strict=True)):
        too_loud = groups[budgets.gains[receiver, senders] * powers > room]
        rivalries.add_both_ways(np.full(len(too_loud), first + number), too_loud)
        total += len(too_loud)
        what, advice = "pairs of a link and a node that can drown it", "use fewer rates, or a part of it"
        limits.require_at_most(total, limits.MOST_NEIGHBOURS, what, advice)


def _add_shared_nodes(instance: Instance, rivalries: _Rivalries) -> None:
    nodes = np.arange(len(instance.nodes))
    for end in (_LEAVING, _ENTERING):
        for other_end in (_LEAVING, _ENTERING):
            rivalries.add(2 * nodes + end, 2 * nodes + other_end)


def _add_listed(instance: Instance, rivalries: _Rivalries) -> None:
    if not len(instance.listed_conflicts):
        return
    place_value = np.array([len(instance.nodes), 1])
    named, numbers = np.unique(instance.listed_conflicts.reshape(-1, 2) @ place_value, return_inverse=True)
    codes = instance.links @ place_value
    links = np.flatnonzero(np.isin(codes, named) & ~instance.wired)
    first = rivalries.new_groups(links, np.searchsorted(named, codes[links]))
    both = numbers.reshape(-1, 2)
    both = both[np.isin(named, codes[links])[both].all(axis=1)]  # A link of capacity 0 has no group.
    rivalries.add_both_ways(first + both[:, 0], first + both[:, 1])


def _budgets(instance: Instance) -> Budgets:
    """The limits that add up: each node's radios, and under SINR what each receiver can bear."""
    radio, budgets = instance.radio, Budgets.none()
    sinr = radio.interference == "sinr"
    if sinr or (instance.radios < len(radio.channel_labels)).any():
        budgets = budgets._replace(
            ends=instance.links.copy(), channels=instance.channels.copy(), radios=instance.radios.copy()
        )
    if not sinr:
        return budgets
    limits.require_at_most(
        len(instance.nodes), limits.MOST_SINR_NODES, "nodes under SINR", "take a part of it"
    )
    spans = np.where(instance.wired, 0.0, lengths(instance.positions, instance.links))
    with np.errstate(divide="ignore"):  # A wired link has no threshold, and so bears anything.
        rooms = radio.snr(spans) * SLACK / instance.thresholds - 1
    return budgets._replace(
        gains=np.nan_to_num(radio.signal(cdist(instance.positions, instance.positions))),
        powers=np.where(instance.wired, 0.0, radio.boost(spans) ** radio.path_loss_exponent),
        rooms=np.maximum(rooms, 0),
    )
