"""The networks. Each takes one room (n, ...) or, with a mask, a padded batch of rooms (batch, n, ...)."""

from typing import NamedTuple

import torch
from torch import Tensor


class Logits(NamedTuple):
    room: Tensor  # (..., heads, room types): each head learns on its own, and their mean is the answer
    affordance: Tensor  # (..., n, affordances)
    same_region: Tensor | None = None  # (..., n, n)
    checks: Tensor | None = None  # (..., 2)


def mean_over_objects(values: Tensor, mask: Tensor | None) -> Tensor:
    """(..., n, width) to (..., 1, width)."""
    if mask is None:
        return values.mean(-2, keepdim=True)
    return (values * mask[..., None]).sum(-2, keepdim=True) / mask.sum(-1)[..., None, None]


def without_padding(scores: Tensor, mask: Tensor | None) -> Tensor:
    """Attention scores (..., heads, n, n) that never choose padding."""
    return scores if mask is None else scores.masked_fill(~mask[..., None, None, :], -torch.inf)
