"""Solutions to and from JSON, where links are named by their nodes and channels."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from suite.instances.arrays import Floats, Ints
from suite.instances.description import NodeId, nodes_of
from suite.instances.errors import InvalidSolution
from suite.instances.files.documents import Flow, SolutionDocument, parsed
from suite.instances.files.proof_files import parts_document, parts_from_document
from suite.instances.flows import as_flows, flow_matrix, spreading
from suite.instances.garbage import no_garbage_collection
from suite.instances.instance import Instance
from suite.instances.ragged import Ragged
from suite.instances.set_verifier import sinr_in_set
from suite.instances.solution import Solution
from suite.instances.storage import load_json, reading, write_atomically


def read_solution(path: str | Path, instance: Instance) -> Solution:
    """The solution in a file, not yet verified."""
    with reading(path), no_garbage_collection():
        return solution_from_document(load_json(path), instance)


def write_solution(path: str | Path, instance: Instance, solution: Solution) -> None:
    """Writes a solution file."""
    write_atomically(path, json.dumps(solution_document(instance, solution), separators=(",", ":")) + "\n")


def solution_document(instance: Instance, solution: Solution) -> dict[str, Any]:
    """A solution as JSON. Flows and prices are given for each pair of nodes, over all of its links."""
    ids, labels, bound = instance.nodes, instance.radio.channel_labels, solution.upper_bound
    first_links = np.flatnonzero(np.diff(instance.pairs, prepend=-1))
    pairs = [(ids[source], ids[target]) for source, target in instance.links[first_links].tolist()]
    names = [
        [*pairs[pair], labels[channel]] if len(labels) > 1 else [*pairs[pair]]
        for pair, channel in zip(instance.pairs.tolist(), instance.channels.tolist(), strict=True)
    ]
    sets = [np.asarray(list(links) if isinstance(links, set) else links, np.int64) for links in solution.sets]
    document: dict[str, Any] = {
        "format": 2,
        "objective": float(solution.objective),
        "upper_bound": float(bound) if bound is not None and math.isfinite(bound) else None,
        "schedule": [
            {"share": float(share), "links": [names[link] for link in links[~instance.wired[links]].tolist()]}
            for share, links in zip(solution.shares, sets, strict=True)
        ],
        "flows": _flow_entries(instance, flow_matrix(solution.flows), pairs),
    }
    if solution.duals is not None and document["upper_bound"] is not None:
        # Traffic takes the cheapest of parallel links, so that price alone proves as much.
        prices = np.minimum.reduceat(solution.duals, first_links)
        document["proof"] = {"prices": [[*pairs[k], float(prices[k])] for k in np.flatnonzero(prices)]}
        document["proof"] |= parts_document(instance, solution.parts)
    return document


def _flow_entries(instance: Instance, flows: csr_array, pairs: Sequence[tuple]) -> list[dict[str, Any]]:
    entries = flows.data.copy(), instance.pairs[flows.indices], flows.indptr.copy()
    by_pair = csr_array(entries, shape=(flows.shape[0], len(pairs)))
    by_pair.sum_duplicates()
    by_pair.eliminate_zeros()
    rows = [
        [*pairs[pair], rate]
        for pair, rate in zip(by_pair.indices.tolist(), by_pair.data.tolist(), strict=True)
    ]
    spans = pairwise(by_pair.indptr.tolist())
    return [
        {"source": demand.source, "target": demand.target, "links": rows[start:end]}
        for demand, (start, end) in zip(instance.listed_demands(), spans, strict=True)
    ]


def solution_from_document(data: Any, instance: Instance) -> Solution:
    """The solution that decoded JSON describes; InvalidSolution if it does not fit the instance."""
    document, names = parsed(SolutionDocument, data), _LinkNames(instance)
    sets = [names.scheduled(slot.links) for slot in document.schedule]
    shares = np.array([slot.share for slot in document.schedule])
    flows = over_links(instance, _flows_by_pair(instance, document.flows, names), sets, shares)
    solution = Solution(document.objective, sets, shares, as_flows(flows), document.upper_bound)
    if document.proof is None:
        return solution
    priced = [names.pair(source, target) for source, target, _ in document.proof.prices]
    if len(set(priced)) < len(priced):
        raise InvalidSolution("A link is repeated in the proof's prices.")
    prices = np.zeros(instance.pairs[-1] + 1)
    prices[priced] = [price for _, _, price in document.proof.prices]
    return replace(
        solution, duals=prices[instance.pairs], parts=parts_from_document(document.proof, instance)
    )


class _LinkNames:
    """Finds pairs of nodes and radio links by the names that a file gives them."""

    def __init__(self, instance: Instance) -> None:
        self._instance, ids = instance, instance.nodes
        ends = [(ids[source], ids[target]) for source, target in instance.links.tolist()]
        self._pairs = dict(zip(ends, instance.pairs.tolist(), strict=True))
        self._channels = {label: place for place, label in enumerate(instance.radio.channel_labels)}
        self._by_rate: dict[tuple[int, int], list[int]] = {}
        for link, key in enumerate(zip(instance.pairs.tolist(), instance.channels.tolist(), strict=True)):
            self._by_rate.setdefault(key, []).append(link)

    def pair(self, source: NodeId, target: NodeId) -> int:
        """The number of a pair of nodes."""
        if (source, target) not in self._pairs:
            raise InvalidSolution(f"{source} -> {target} is not a link of this instance.")
        return self._pairs[source, target]

    def scheduled(self, named: Sequence[Sequence[NodeId]]) -> Ints:
        """A set's links. Under SINR each has the highest rate that the others leave it."""
        choices = [self._choices(*name) for name in named]
        links = np.array([by_rate[0] for by_rate in choices], np.int32)
        if self._instance.radio.interference == "sinr":
            for k, sinr in enumerate(sinr_in_set(self._instance, links)):
                met = [link for link in choices[k] if self._instance.thresholds[link] <= sinr]
                links[k] = max(met, default=links[k])
        return links

    def _choices(self, source: NodeId, target: NodeId, channel: NodeId | None = None) -> list[int]:
        pair = self.pair(source, target)
        if channel is None and len(self._channels) > 1:
            raise InvalidSolution(f"The scheduled link {source} -> {target} does not name its channel.")
        key = pair, 0 if channel is None else self._channels.get(channel, len(self._channels))
        if key not in self._by_rate:
            where = "" if channel is None else f" on channel {channel!r}"
            raise InvalidSolution(f"{source} -> {target} is scheduled, but is not a radio link{where}.")
        return self._by_rate[key]


def _flows_by_pair(instance: Instance, flows: Sequence[Flow], names: _LinkNames) -> csr_array:
    def ends(demand: Any) -> list[set[NodeId]]:
        return [set(nodes_of(demand.source)), set(nodes_of(demand.target))]

    demands = instance.listed_demands()
    if len(flows) != len(demands) or any(ends(a) != ends(b) for a, b in zip(flows, demands, strict=True)):
        raise InvalidSolution("The flows must be one for each demand, in the order of the demands.")
    starts, pairs, rates = [0], [], []
    for flow, demand in zip(flows, demands, strict=True):
        used = [names.pair(source, target) for source, target, _ in flow.links]
        if len(set(used)) < len(used):
            raise InvalidSolution(f"A link is repeated in the flow {demand}.")
        pairs += used
        rates += [rate for _, _, rate in flow.links]
        starts.append(len(pairs))
    entries = np.array(rates, np.float64), np.array(pairs, np.int32), starts
    return csr_array(entries, shape=(len(demands), instance.pairs[-1] + 1))


def over_links(instance: Instance, by_pair: csr_array, sets: Sequence[Ints], shares: Floats) -> csr_array:
    """Spreads each pair's flow over its parallel links, in proportion to what the schedule gives them."""
    # Without a kernel, so that a report need not start numba.
    listed = Ragged.of(sets)
    airtime = np.bincount(
        listed.members, np.clip(np.nan_to_num(shares), 0, 1)[listed.owners()], len(instance.links)
    )
    return by_pair @ spreading(instance.pairs, np.where(instance.wired, 1.0, airtime) * instance.capacities)
