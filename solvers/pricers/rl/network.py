"""rl's policy and critic. The equation numbers are those of Zhang, Yin and Cheng."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from suite.instances import Floats, Ints, packed
from suite.solvers.learning import Matrix, mlp
from suite.solvers.pricers.rl.features import DUAL_INPUTS, PRIMAL_INPUTS

_INPUTS, _WIDTH, _SET_WIDTH = PRIMAL_INPUTS + DUAL_INPUTS, 32, 12


class Policy(nn.Module):
    """From the link vectors and the known sets to the logit of each link's clue."""

    visible: Tensor
    """1 for each input that the policy may see. It is saved with the weights."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("visible", torch.ones(_INPUTS))
        self.mlp1, self.mlp2 = mlp(_INPUTS, _WIDTH, _SET_WIDTH), mlp(_INPUTS, _WIDTH, _SET_WIDTH)
        self.mlp3, self.mlp4 = mlp(_SET_WIDTH, _WIDTH, _SET_WIDTH), mlp(_SET_WIDTH, _WIDTH, _INPUTS)
        self.mlp5, self.mlp6 = mlp(_SET_WIDTH, _WIDTH, _SET_WIDTH), mlp(_INPUTS + _SET_WIDTH, 48, 48, 1)

    def encode(self, links: Tensor, sets: Sequence[Ints]) -> Tensor:
        """A row per set, whatever the order of its links (eqs. 3 to 5)."""
        starts, members = packed(sets)
        sizes = np.diff(starts)
        # The sets are padded to one length, and `inside` marks the places that hold a link.
        inside = np.arange(sizes.max()) < sizes[:, None]
        padded = np.zeros(inside.shape, np.int64)
        padded[inside] = members
        index, mask = (torch.from_numpy(array).to(links.device) for array in (padded, inside))
        vectors = links[index]
        keys = self.mlp1(vectors)
        # Eq. 4 divides by a sum of inner products, which may be zero; softmax divides their exponentials.
        attention = (keys @ keys.mT).masked_fill(~mask[:, None, :], -1e9).softmax(dim=2)
        mixed = self.mlp2(attention @ vectors) * mask[:, :, None]
        return self.mlp3(mixed.sum(dim=1) / mask.sum(dim=1, keepdim=True).clamp(min=1))

    def forward(self, vectors: Tensor, sets: Sequence[Ints]) -> Tensor:
        links = (4 * vectors - 1) * self.visible
        known = self.encode(links, sets)
        queries, keys, values = (rows[None, None] for rows in (links, self.mlp4(known), known))
        attended = scaled_dot_product_attention(queries, keys, values)[0, 0]  # eqs. 6 and 7
        context = self.mlp5(attended.mean(dim=0))  # eq. 8
        return self.mlp6(torch.cat([links, context.expand(len(links), -1)], dim=1))[:, 0]  # eq. 9

    @torch.inference_mode()
    def clues(self, vectors: Matrix, sets: Sequence[Ints]) -> Floats:
        """A number in (0, 1] for each link."""
        logits = self(torch.from_numpy(vectors).to(self.visible.device), sets)
        return logits.double().clamp(min=-30).sigmoid().cpu().numpy()


class Critic(nn.Module):
    """The discounted gain to come after a set: a value for the state, and a part for each chosen link."""

    def __init__(self) -> None:
        super().__init__()
        self.value, self.part = mlp(_INPUTS + 1, _WIDTH, 1), mlp(_INPUTS + 1, _WIDTH, _WIDTH, 1)

    def forward(self, vectors: Tensor, reached: float, chosen: Tensor) -> Tensor:
        """`reached` is the objective as a share of the target, and `chosen` has a 1 for each chosen link."""
        rows = torch.cat([vectors, vectors.new_full((len(vectors), 1), reached)], dim=1) * 4 - 1
        return self.value(rows.mean(dim=0))[0] + chosen @ self.part(rows)[:, 0] / 10
