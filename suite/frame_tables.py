"""A frame's slots and routes as the tables that are taken to the radios."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import pandas as pd

from suite.instances import Instance
from suite.instances.flows import flow_matrix
from suite.outputs import ROUTE_COLUMNS
from suite.reports.table_files import frame_csv

if TYPE_CHECKING:
    from suite.solvers.frames.tdma import Frame


def slots_csv(instance: Instance, frame: "Frame") -> str:
    """A row for each link of each slot. Channels and rates are given where a link has a choice of them."""
    radio, rows = instance.radio, []
    for slot, links in enumerate(frame.slots):
        for link in links:
            channel = radio.channel_labels[instance.channels[link]]
            rows.append((slot, *instance.ends(link), channel, f"{instance.capacities[link]:.9g}"))
        if not len(links):
            rows.append((slot, "", "", "", ""))
    columns = ["slot", "source", "target"]
    if len(radio.channel_labels) > 1:
        columns.append("channel")
    if radio.interference == "sinr" and len(radio.rate_steps()[0]) > 1:
        columns.append("mbps")
    return frame_csv(pd.DataFrame(rows, columns=["slot", "source", "target", "channel", "mbps"])[columns])


def routes_csv(instance: Instance, frame: "Frame") -> str:
    """A row for each hop of each demand, from its source onwards."""
    flows, ids, rows = flow_matrix(frame.solution.flows), instance.nodes, []
    (tails, heads), rates = instance.links[flows.indices].T.tolist(), flows.data.tolist()
    for demand, (start, end) in enumerate(pairwise(flows.indptr.tolist())):
        onward: dict[int, dict[int, float]] = defaultdict(dict)
        for node, next_hop, rate in zip(tails[start:end], heads[start:end], rates[start:end], strict=True):
            onward[node][next_hop] = onward[node].get(next_hop, 0.0) + rate  # Parallel links add up.
        reached = set(heads[start:end])
        sources = [node for node in instance.sources(demand).tolist() if node in onward]
        targets = [node for node in instance.targets(demand).tolist() if node in reached]
        ends = [" ".join(str(ids[node]) for node in nodes) for nodes in (sources, targets)]
        for node in _in_order(sources, onward):
            sent = sum(onward[node].values())
            for next_hop, rate in onward[node].items():
                rows.append(
                    (demand + 1, *ends, ids[node], ids[next_hop], f"{rate:.9g}", f"{rate / sent:.6g}")
                )
    # As categories, the ids of a large network are escaped once each, and not once in each row.
    return frame_csv(pd.DataFrame(rows, columns=ROUTE_COLUMNS, dtype=object).astype("category"))


def _in_order(sources: list[int], onward: dict[int, dict[int, float]]) -> Iterator[int]:
    """The nodes that send, by their hops from the sources."""
    waiting, seen = list(sources), set(sources)
    for node in waiting:
        yield node
        fresh = [next_hop for next_hop in onward[node] if next_hop in onward and next_hop not in seen]
        seen.update(fresh)
        waiting += fresh
