"""gnn's network. It predicts each link's final price, and whether the link will carry traffic."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from suite.instances import Floats
from suite.solvers.learning import GraphLayer, LinkGraph, Matrix, mlp
from suite.solvers.pricers.gnn.features import INPUTS, ROUTE_INPUTS, Draft

PASSES = 3
"""A forecast runs the layers so many times."""

_WIDTH, _STAGES = 32, 4
_FIRST_INPUTS = 15, 5
"""How many of the inputs the models of linksched 0.1 have weights for, in the first layer and the others."""


class Forecaster(nn.Module):
    """Graph layers. Each after the first also sees the traffic on the cheapest paths at earlier prices."""

    def __init__(self) -> None:
        super().__init__()
        inputs = [INPUTS] + [ROUTE_INPUTS] * (_STAGES - 1)
        self.embed = nn.ModuleList(mlp(count, _WIDTH, _WIDTH) for count in inputs)
        self.layers = nn.ModuleList(GraphLayer(_WIDTH) for _ in inputs)
        self.read = nn.ModuleList(mlp(_WIDTH, _WIDTH, 2) for _ in inputs)

    def load_state_dict(self, state_dict, *arguments, **options):  # type: ignore[no-untyped-def]
        """A model of linksched 0.1 gets the weight 0 for the inputs that it does not know."""
        tensors = dict(state_dict)
        for stage in range(_STAGES):
            key, known = f"embed.{stage}.0.weight", _FIRST_INPUTS[min(stage, 1)]
            if key in tensors and tensors[key].shape == (_WIDTH, known):
                tensors[key] = nn.functional.pad(tensors[key], (0, self.get_parameter(key).shape[1] - known))
        return super().load_state_dict(tensors, *arguments, **options)

    def forward(self, drafts: Sequence[Draft], graph: LinkGraph, rng: np.random.Generator) -> Tensor:
        """One pass, which moves the drafts on. For each stage and link, the logits of its price and use."""

        def joined(rows: list[Matrix]) -> Tensor:
            return torch.from_numpy(np.concatenate(rows)).to(graph.tails.device).contiguous()

        def of_each(logits: Tensor) -> list[tuple[Draft, Matrix]]:
            parts = logits.detach().clamp(min=-30).sigmoid().cpu().split(graph.sizes)
            return [(draft, part.numpy()) for draft, part in zip(drafts, parts, strict=True)]

        features = joined([draft.inputs() for draft in drafts])
        links = features.new_zeros(())
        outputs: list[Tensor] = []
        for embed, layer, read in zip(self.embed, self.layers, self.read, strict=True):
            if outputs:
                features = joined([draft.routed(own[:, 0], rng) for draft, own in of_each(outputs[-1])])
            links = layer(links + embed(4 * features - 1), graph)
            outputs.append(read(links))
        for draft, own in of_each(outputs[-1]):
            draft.forecast = own
        return torch.stack(outputs)

    @torch.inference_mode()
    def forecast(self, draft: Draft, graph: LinkGraph, rng: np.random.Generator) -> Floats:
        """For one network: a row of prices and a row of uses, all in (0, 1]. The first pass only prepares."""
        forecasts = []
        for _ in range(PASSES):
            self([draft], graph, rng)
            forecasts.append(draft.forecast.T)
        return np.mean(forecasts[1:], axis=0, dtype=np.float64)
