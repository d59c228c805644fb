"""gnn's network. It predicts each link's final price, and whether the link will carry traffic."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from suite.instances import Floats
from suite.solvers.learning import GraphLayer, LinkGraph, Matrix, mlp
from suite.solvers.pricers.gnn.features import INPUTS, ROUTE_INPUTS, RouteFeatures

_WIDTH, _STAGES = 32, 4


class Forecaster(nn.Module):
    """Graph layers. Each after the first also sees the cheapest paths at the previous layer's prices."""

    def __init__(self) -> None:
        super().__init__()
        inputs = [INPUTS] + [ROUTE_INPUTS] * (_STAGES - 1)
        self.embed = nn.ModuleList(mlp(count, _WIDTH, _WIDTH) for count in inputs)
        self.layers = nn.ModuleList(GraphLayer(_WIDTH) for _ in inputs)
        self.read = nn.ModuleList(mlp(_WIDTH, _WIDTH, 2) for _ in inputs)

    def forward(
        self, features: Tensor, graph: LinkGraph, routes: Sequence[RouteFeatures], rng: np.random.Generator
    ) -> Tensor:
        """For each stage and link, the logits of its price and of its use."""
        links = features.new_zeros(())
        outputs: list[Tensor] = []
        for embed, layer, read in zip(self.embed, self.layers, self.read, strict=True):
            if outputs:
                prices = outputs[-1][:, 0].detach().sigmoid().cpu().split(graph.sizes)
                rows = [route(own.numpy(), rng) for route, own in zip(routes, prices, strict=True)]
                features = torch.from_numpy(np.concatenate(rows)).to(links.device).contiguous()
            links = layer(links + embed(4 * features - 1), graph)
            outputs.append(read(links))
        return torch.stack(outputs)

    @torch.inference_mode()
    def forecast(
        self, features: Matrix, graph: LinkGraph, routes: RouteFeatures, rng: np.random.Generator
    ) -> Floats:
        """For one network: a row of prices and a row of uses, all in (0, 1]."""
        logits = self(torch.from_numpy(features).to(graph.tails.device), graph, [routes], rng)[-1]
        return logits.double().clamp(min=-30).sigmoid().cpu().numpy().T
