"""The verifier's own copy of the rules for sets. It works from the network, not its conflict graph."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numba import njit
from numpy.typing import ArrayLike

from suite.instances.arrays import Floats, Ints, Offsets
from suite.instances.errors import InvalidSolution, counted
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged

_SOUND, _UNKNOWN, _REPEATED, _CONFLICT, _NO_RADIO, _DROWNED = range(6)
_PROTOCOL, _HOPS, _SINR = range(3)
SLACK = 1 + 1e-9


class Rules(NamedTuple):
    """An instance's rules, as the compiled checks take them."""

    rule: int
    acks: bool
    hops: int
    reach: float
    radius: float
    edge_snr: float
    exponent: float
    positions: Floats
    widest_axis: int
    radios: Ints
    links: Ints
    channels: Ints
    thresholds: Floats
    pairs: Ints
    neighbours: Ragged
    """Under the hops rule, the nodes that each node has a radio link to or from."""
    listed: Ragged
    """For each pair of nodes, the pairs that it is listed as conflicting with."""


_known: WeakKeyDictionary[Instance, Rules] = WeakKeyDictionary()


def valid_set(instance: Instance, links: ArrayLike) -> Ints:
    """The links as a sorted array; raises InvalidSolution unless they can transmit together."""
    return np.sort(valid_sets(instance, [links]).members)


def valid_sets(instance: Instance, given: object) -> Ragged:
    """The sets as they are; raises InvalidSolution, with the reason, at the first that breaks a rule."""
    if not isinstance(given, list | tuple | np.ndarray):
        raise InvalidSolution(f"A schedule is a list of sets, not {type(given).__name__}.")
    sets = Ragged.of([_indices(instance, links) for links in given])
    fault, place, link, other = _first_fault(rules_of(instance), *sets)
    if fault == _SOUND:
        return sets
    if fault == _UNKNOWN:
        raise _out_of_range(instance, link)
    named = f"{link} ({instance.describe(link)})"
    if fault == _REPEATED:
        raise InvalidSolution(f"Link {named} is repeated within a set.")
    if fault == _CONFLICT:
        raise InvalidSolution(
            f"Links {named} and {other} ({instance.describe(other)}) conflict, but are in one set."
        )
    if fault == _NO_RADIO:
        raise InvalidSolution(
            f"Node {instance.nodes[other]} has {counted(int(instance.radios[other]), 'radio')}, and none is "
            f"left for link {named} in its set."
        )
    links = sets.row(place)
    found, needed = 10 * np.log10([sinr_in_set(instance, links)[links == link][0], instance.thresholds[link]])
    raise InvalidSolution(
        f"Link {named} has an SINR of {found:.6g} dB in its set, and needs {needed:.6g} dB."
    )


def sinr_in_set(instance: Instance, links: Ints) -> Floats:
    """Each link's signal over the noise and the other transmitters of its channel, with the model's slack."""
    return _sinrs(rules_of(instance), np.array(links, np.int32))


def _indices(instance: Instance, links: object) -> Ints:
    if isinstance(links, np.ndarray) and links.dtype == np.int32 and links.ndim == 1:
        return links
    if not isinstance(links, np.ndarray | list | tuple | set | frozenset | range):
        raise InvalidSolution(f"A set is a list of link indices, not {type(links).__name__}.")
    items = np.atleast_1d(links).tolist() if isinstance(links, np.ndarray) else list(links)
    for link in items:
        if isinstance(link, bool) or not isinstance(link, int | np.integer):
            raise InvalidSolution(f"Link {link!r:.40} is not an integer; a set lists link indices.")
        if not 0 <= link < len(instance.links):
            raise _out_of_range(instance, int(link))
    return np.array(items, np.int32)


def _out_of_range(instance: Instance, link: int) -> InvalidSolution:
    return InvalidSolution(f"Link {link} is out of range: links are 0 to {len(instance.links) - 1}.")


def rules_of(instance: Instance) -> Rules:
    """The rules of an instance, which are worked out once."""
    if (rules := _known.get(instance)) is None:
        radio, positions = instance.radio, instance.positions
        rules = _known[instance] = Rules(
            rule=("protocol", "hops", "sinr").index(radio.interference),
            acks=radio.acks,
            hops=radio.interference_hops,
            reach=radio.reach,
            radius=radio.jamming_radius,
            edge_snr=10 ** (radio.edge_snr_db / 10),
            exponent=radio.path_loss_exponent,
            positions=positions,
            widest_axis=int(np.argmax(np.fmax.reduce(positions) - np.fmin.reduce(positions))),
            radios=instance.radios,
            links=instance.links,
            channels=instance.channels,
            thresholds=instance.thresholds,
            pairs=instance.pairs,
            neighbours=_radio_neighbours(instance) if radio.interference == "hops" else Ragged.of([]),
            listed=_listed_pairs(instance) if len(instance.listed_conflicts) else Ragged.of([]),
        )
    return rules


def _radio_neighbours(instance: Instance) -> Ragged:
    ends = np.concatenate([instance.links[~instance.wired], instance.edges.ends[~instance.edges.wired]])
    ends = np.unique(np.concatenate([ends, ends[:, ::-1]]), axis=0)
    return Ragged.grouped(ends[:, 0], ends[:, 1], len(instance.nodes))


def _listed_pairs(instance: Instance) -> Ragged:
    number = dict(zip(map(tuple, instance.links.tolist()), instance.pairs.tolist(), strict=True))
    both = [
        (number.get((a, b), -1), number.get((c, d), -1)) for a, b, c, d in instance.listed_conflicts.tolist()
    ]
    pairs = np.array([pair for pair in both if min(pair) >= 0], np.int64).reshape(-1, 2)
    return Ragged.grouped(pairs[:, 0], pairs[:, 1], len(number))


@njit(cache=True)
def _first_fault(rules: Rules, starts: Offsets, members: Ints) -> tuple[int, int, int, int]:
    """The kind of fault, its set, a link, and the other link or the node that is involved."""
    nodes = len(rules.radios)
    last_set, busy = np.full(len(rules.links), -1, np.int32), np.zeros(nodes, np.int32)
    # The link of this set and channel that is at each node, and that joins each pair of nodes.
    at_node, on_pair = np.full(nodes, -1, np.int32), np.full(len(rules.listed.starts), -1, np.int32)
    for place in range(len(starts) - 1):
        links = members[starts[place] : starts[place + 1]]
        by_channel = np.empty(len(links))  # Floats, since each kind of sort takes seconds to compile.
        for k, link in enumerate(links):
            if not 0 <= link < len(last_set):
                return _UNKNOWN, place, link, link
            if last_set[link] == place:
                return _REPEATED, place, link, link
            last_set[link], by_channel[k] = place, float(rules.channels[link]) * len(links) + k
        links = links[np.argsort(by_channel)]
        end = 0
        while end < len(links):
            start, channel = end, rules.channels[links[end]]
            while end < len(links) and rules.channels[links[end]] == channel:
                end += 1
            if channel < 0:
                continue
            together = links[start:end]
            link, other = _conflict(rules, together, at_node, on_pair)
            if link >= 0:
                return _CONFLICT, place, link, other
            for link in together:
                for node in rules.links[link]:
                    at_node[node] = -1
                    busy[node] += 1
                    if busy[node] > rules.radios[node]:
                        return _NO_RADIO, place, link, node
            if rules.rule == _SINR:
                for k, sinr in enumerate(_sinrs(rules, together)):
                    if not sinr >= rules.thresholds[together[k]]:
                        return _DROWNED, place, together[k], -1
        for link in links:
            for node in rules.links[link]:
                busy[node] = 0
    return _SOUND, -1, -1, -1


@njit(cache=True)
def _conflict(rules: Rules, links: Ints, at_node: Ints, on_pair: Ints) -> tuple[int, int]:
    """Two conflicting links among those of one channel, or -1. Leaves the links' ends marked in `at_node`."""
    for link in links:
        for node in rules.links[link]:
            if at_node[node] >= 0:
                return at_node[node], link
            at_node[node] = link
    if len(rules.listed.members):
        for link in links:
            on_pair[rules.pairs[link]] = link
        for link in links:
            pair = rules.pairs[link]
            for other in rules.listed.members[rules.listed.starts[pair] : rules.listed.starts[pair + 1]]:
                if on_pair[other] >= 0:
                    return link, on_pair[other]
        for link in links:
            on_pair[rules.pairs[link]] = -1
    if rules.rule == _PROTOCOL:
        return _jammed_by_distance(rules, links, at_node)
    if rules.rule == _HOPS:
        return _jammed_by_hops(rules, links, at_node)
    return -1, -1


@njit(cache=True)
def _jammed_by_distance(rules: Rules, links: Ints, at_node: Ints) -> tuple[int, int]:
    """The listeners are sorted along one axis, so that a sender meets only those of a strip."""
    sides = 2 if rules.acks else 1
    listeners, places = np.empty(sides * len(links), np.int32), np.empty(sides * len(links))
    for k in range(len(listeners)):
        listeners[k] = rules.links[links[k // sides], 1 - k % sides]
        places[k] = rules.positions[listeners[k], rules.widest_axis]
    order = np.argsort(places)
    listeners, places = listeners[order], places[order]
    for link in links:
        radius = rules.radius * _boost(rules, link)
        for side in range(sides):
            sender = rules.links[link, side]
            centre = rules.positions[sender, rules.widest_axis]
            k = np.searchsorted(places, centre - 1.001 * radius)
            while k < len(places) and places[k] <= centre + 1.001 * radius:
                if (
                    _distance(rules.positions, sender, listeners[k]) <= radius
                    and at_node[listeners[k]] != link
                ):
                    return link, at_node[listeners[k]]
                k += 1
    return -1, -1


@njit(cache=True)
def _jammed_by_hops(rules: Rules, links: Ints, at_node: Ints) -> tuple[int, int]:
    """A breadth-first search from each link's sending ends."""
    starts, neighbours = rules.neighbours
    seen_by, queue = np.full(len(at_node), -1, np.int32), np.empty(len(at_node), np.int32)
    for link in links:
        done, count = 0, 2 if rules.acks else 1
        for side in range(count):
            queue[side], seen_by[rules.links[link, side]] = rules.links[link, side], link
        for _ in range(min(rules.hops, len(at_node))):
            level, done = queue[done:count], count
            for node in level:
                for near in neighbours[starts[node] : starts[node + 1]]:
                    if seen_by[near] != link:
                        seen_by[near], queue[count] = link, near
                        count += 1
                        other = at_node[near]
                        if other >= 0 and other != link and (rules.acks or rules.links[other, 1] == near):
                            return link, other
    return -1, -1


@njit(cache=True)
def _sinrs(rules: Rules, links: Ints) -> Floats:
    sinrs = np.full(len(links), np.inf)
    for k, link in enumerate(links):
        if rules.channels[link] >= 0:
            receiver, noise = rules.links[link, 1], 1.0
            for other in links:
                if other != link and rules.channels[other] == rules.channels[link]:
                    distance = _distance(rules.positions, rules.links[other, 0], receiver)
                    noise += _signal(rules, _boost(rules, other), distance)
            length = _distance(rules.positions, rules.links[link, 0], receiver)
            sinrs[k] = _signal(rules, 1.0, min(length, rules.reach)) * SLACK / noise
    return sinrs


@njit(cache=True, inline="always")
def _signal(rules: Rules, boost: float, distance: float) -> float:
    return rules.edge_snr * (boost * rules.reach / max(distance, 1.0)) ** rules.exponent


@njit(cache=True, inline="always")
def _boost(rules: Rules, link: int) -> float:
    return max(_distance(rules.positions, rules.links[link, 0], rules.links[link, 1]) / rules.reach, 1.0)


@njit(cache=True)
def _distance(positions: Floats, one: int, other: int) -> float:
    square = 0.0
    for axis in range(positions.shape[1]):
        step = positions[one, axis] - positions[other, axis]
        square += step * step
    return np.sqrt(square)
