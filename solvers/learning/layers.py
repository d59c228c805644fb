"""Graph layers over links. Messages pass along routes, between conflicting links, and network-wide."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from suite.instances.instance import Instance

_CONFLICT_WIDTH = 8
"""A link has a hundred conflicts or more, so those messages are kept narrow."""


@dataclass(frozen=True, eq=False)
class LinkGraph:
    """One network, or several side by side; their links are numbered one network after another."""

    tails: Tensor
    heads: Tensor
    nodes: int
    conflict_starts: Tensor
    conflicts: Tensor
    sizes: list[int]
    """The number of links of each network."""

    @classmethod
    def of(cls, instances: Sequence[Instance], device: torch.device | str = "cpu") -> LinkGraph:
        """The graph of these networks."""
        ends, starts, members = [], [], []
        nodes = links = pairs = 0  # of the networks so far, by which the next one's indices are shifted
        for instance in instances:
            conflicts = instance.conflicts
            ends.append(instance.links.astype(np.int64) + nodes)
            starts.append(conflicts.indptr[:-1].astype(np.int32) + pairs)
            members.append(conflicts.indices + links)
            nodes += len(instance.nodes)
            links += len(conflicts)
            pairs += len(conflicts.indices)

        def joined(arrays: list[np.ndarray]) -> Tensor:
            return torch.from_numpy(np.concatenate(arrays)).to(device)

        tails, heads = joined(ends).T.contiguous()
        sizes = [len(instance.links) for instance in instances]
        return cls(tails, heads, nodes, joined(starts), joined(members), sizes)

    def over_conflicts(self, values: Tensor) -> Tensor:
        """For each link, the sum of the rows of the links that it conflicts with."""
        return _ConflictSum.apply(values, self)

    def along_routes(self, values: Tensor) -> Tensor:
        """For each link, sums over the links that can come next to it on a path.

        The first half of the columns is summed over the links into its transmitter, and the second half over
        the links out of its receiver.
        """
        forward, backward = values.chunk(2, dim=1)
        zeros = values.new_zeros(self.nodes, forward.shape[1])
        # Scattering is several times quicker on a CPU than indexed addition.
        tails, heads = (ends[:, None].expand_as(forward) for ends in (self.tails, self.heads))
        before = zeros.scatter_add(0, heads, forward).gather(0, tails)
        after = zeros.scatter_add(0, tails, backward).gather(0, heads)
        return torch.cat([before, after], dim=1)

    def largest(self, values: Tensor) -> Tensor:
        """For each link, the largest value of each column in its network."""
        return torch.cat([part.amax(dim=0).expand_as(part) for part in values.split(self.sizes)])


class _ConflictSum(torch.autograd.Function):
    """Conflicts are mutual, so the gradient is the same sum, which is far quicker than torch's own."""

    @staticmethod
    def forward(context: Any, values: Tensor, graph: LinkGraph) -> Tensor:
        context.graph = graph
        rows = values.detach().contiguous()
        return functional.embedding_bag(graph.conflicts, rows, graph.conflict_starts, mode="sum")

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return context.graph.over_conflicts(gradients[0]), None


def mlp(*widths: int) -> nn.Sequential:
    """Linear layers of these widths, with ReLU between them."""
    layers = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


class GraphLayer(nn.Module):
    """One round of messages, added to the links' vectors."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.send = nn.Linear(width, width // 2 + _CONFLICT_WIDTH)
        self.update = mlp(width + width // 2 + 2 * _CONFLICT_WIDTH, width, width)

    def forward(self, links: Tensor, graph: LinkGraph) -> Tensor:
        routed, jammed = self.send(links).relu().split([links.shape[1] // 2, _CONFLICT_WIDTH], dim=1)
        crowd = torch.log1p(graph.over_conflicts(jammed) / 16)
        heard = [links, graph.along_routes(routed) / 4, crowd, graph.largest(crowd) - crowd]
        return links + self.update(torch.cat(heard, dim=1))


class GraphNetwork(nn.Module):
    """From a row of features per link to a row of outputs per link."""

    def __init__(self, inputs: int, outputs: int, width: int = 32, depth: int = 3) -> None:
        super().__init__()
        self.embed, self.read = mlp(inputs, width, width), mlp(width, width, outputs)
        self.layers = nn.ModuleList(GraphLayer(width) for _ in range(depth))

    def forward(self, features: Tensor, graph: LinkGraph) -> Tensor:
        links = self.embed(features)
        for layer in self.layers:
            links = layer(links, graph)
        return self.read(links)
