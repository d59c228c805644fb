"""The greedy search as a layer, with the surrogate gradient of Vlastelica et al. (the paper's eqs. 10-15)."""

from typing import Any

import torch
from torch import Tensor

from suite.instances import ConflictGraph

LAMBDA = 20.0


def search(clues: Tensor, conflicts: ConflictGraph) -> Tensor:
    """1 for each link of the greedy set under these clues, and 0 for the rest."""
    return _Search.apply(clues, conflicts)


class _Search(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, clues: Tensor, conflicts: ConflictGraph) -> Tensor:
        chosen = _greedy(clues, conflicts)
        context.conflicts = conflicts
        context.save_for_backward(clues, chosen)
        return chosen

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        clues, chosen = context.saved_tensors
        # The search maximises, so a set of lower loss lies against the gradient. Eq. 15 has a plus here,
        # with which a descent would move away from a set of higher loss instead.
        better = _greedy(clues - LAMBDA * gradients[0], context.conflicts)
        return (chosen - better) / LAMBDA, None


def _greedy(clues: Tensor, conflicts: ConflictGraph) -> Tensor:
    chosen = torch.zeros_like(clues)
    chosen[conflicts.greedy(clues.detach().cpu().numpy())] = 1
    return chosen
