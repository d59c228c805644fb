"""Solutions to and from JSON, where links are named by their nodes."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from suite.instances.errors import InvalidSolution
from suite.instances.files.documents import SolutionDocument, parsed
from suite.instances.instance import Instance, NodeId
from suite.instances.solution import Solution
from suite.instances.storage import load_json, reading, write_atomically


def read_solution(path: str | Path, instance: Instance) -> Solution:
    """The solution in a file, not yet verified."""
    with reading(path):
        return solution_from_document(load_json(path), instance)


def write_solution(path: str | Path, instance: Instance, solution: Solution) -> None:
    """Writes a solution file."""
    write_atomically(path, json.dumps(solution_document(instance, solution)) + "\n")


def solution_from_document(data: Any, instance: Instance) -> Solution:
    """The solution that decoded JSON describes; InvalidSolution if it does not fit the instance."""
    document = parsed(SolutionDocument, data)
    index = {instance.ends(link): link for link in range(len(instance.links))}

    def link(source: NodeId, target: NodeId) -> int:
        if (source, target) not in index:
            raise InvalidSolution(f"{source} -> {target} is not a link of this instance.")
        return index[source, target]

    demands = [(instance.nodes[source], instance.nodes[target]) for source, target in instance.demands]
    if [(flow.source, flow.target) for flow in document.flows] != demands:
        raise InvalidSolution("The flows must be one for each demand, in the order of the demands.")
    flows = np.zeros((len(demands), len(index)))
    for row, flow in zip(flows, document.flows, strict=True):
        used = [link(source, target) for source, target, _ in flow.links]
        if len(set(used)) < len(used):
            raise InvalidSolution(f"A link is repeated in the flow {flow.source} -> {flow.target}.")
        row[used] = [rate for _, _, rate in flow.links]
    return Solution(
        objective=document.objective,
        sets=[np.array([link(*ends) for ends in slot.links], np.int32) for slot in document.schedule],
        shares=np.array([slot.share for slot in document.schedule]),
        flows=flows,
        upper_bound=document.upper_bound,
    )


def solution_document(instance: Instance, solution: Solution) -> dict[str, Any]:
    """A solution as JSON."""
    ids, bound = instance.nodes, solution.upper_bound
    ends = [[ids[source], ids[target]] for source, target in instance.links.tolist()]
    return {
        "format": 1,
        "objective": float(solution.objective),
        "upper_bound": float(bound) if bound is not None and math.isfinite(bound) else None,
        "schedule": [
            {"share": float(share), "links": [ends[link] for link in np.asarray(links).tolist()]}
            for share, links in zip(solution.shares, solution.sets, strict=True)
        ],
        "flows": [
            {
                "source": ids[source],
                "target": ids[target],
                "links": [[*ends[link], float(row[link])] for link in np.flatnonzero(row)],
            }
            for (source, target), row in zip(instance.demands, np.asarray(solution.flows), strict=True)
        ],
    }
