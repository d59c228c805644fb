"""rl's policy. The equation numbers are those of Zhang, Yin and Cheng."""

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
        index, mask = (torch.from_numpy(array).to(links.device) for array in (padded.ravel(), inside))
        vectors, keys = (
            rows.index_select(0, index).view(len(sizes), 1, sizes.max(), -1)
            for rows in (links, self.mlp1(links))
        )
        # Eq. 4 divides by a sum of inner products, which may be zero; softmax divides their exponentials.
        attended = scaled_dot_product_attention(keys, keys, vectors, mask[:, None, None, :], scale=1.0)[:, 0]
        mixed = self.mlp2(attended) * mask[:, :, None]
        return self.mlp3(mixed.sum(dim=1) / mask.sum(dim=1, keepdim=True).clamp(min=1))

    def forward(self, vectors: Sequence[Tensor], sets: Sequence[Sequence[Ints]]) -> Tensor:
        """The logits of a batch of states, one state after the other."""
        links = (4 * torch.cat(list(vectors)) - 1) * self.visible
        link_counts, set_counts = [len(own) for own in vectors], [len(own) for own in sets]
        firsts = np.cumsum([0, *link_counts[:-1]], dtype=np.int32)
        renumbered = [each + first for own, first in zip(sets, firsts, strict=True) for each in own]
        known = self.encode(links, renumbered)
        parts = links.split(link_counts), self.mlp4(known).split(set_counts), known.split(set_counts)
        attended = [  # eqs. 6 and 7
            scaled_dot_product_attention(queries[None], keys[None], values[None])[0].mean(dim=0)
            for queries, keys, values in zip(*parts, strict=True)
        ]
        contexts = self.mlp5(torch.stack(attended))  # eq. 8
        contexts = contexts.repeat_interleave(torch.tensor(link_counts, device=links.device), dim=0)
        return self.mlp6(torch.cat([links, contexts], dim=1))[:, 0]  # eq. 9

    @torch.inference_mode()
    def clues(self, vectors: Matrix, sets: Sequence[Ints]) -> Floats:
        """A number in (0, 1] for each link."""
        logits = self([torch.from_numpy(vectors).to(self.visible.device)], [sets])
        return logits.double().clamp(min=-30).sigmoid().cpu().numpy()
