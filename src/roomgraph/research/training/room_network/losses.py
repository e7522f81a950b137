"""What the room networks are asked to get right."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot

from roomgraph.models.features import Column
from roomgraph.research.training.layers import Logits
from roomgraph.research.training.room_network.examples import Batch

SMOOTHING = 0.05
TEACHERS_SHARE = 0.7


def weighted_mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)


def cross_entropy(logits: Tensor, target: Tensor, smoothing: float = 0) -> Tensor:
    """The mean over the rows whose target isn't all zero."""
    smoothed = target * (1 - smoothing) + smoothing / target.shape[-1]
    losses = -(logits.float().log_softmax(-1) * smoothed).sum(-1)
    return weighted_mean(losses, (target.sum(-1) > 0).expand_as(losses))


def targets(logits: Logits, batch: Batch) -> tuple[Tensor, Tensor]:
    """Probabilities of each room's type and each object's affordance; all zero where they aren't known."""
    # Where any of several types is right, the network's own preference among them stands.
    belief = logits.room.detach().float().mean(-2).softmax(-1) + 1e-6
    room = batch.room * torch.where(batch.any_of[:, None], belief, 1)
    affordance = one_hot(batch.affordance + 1, logits.affordance.shape[-1] + 1)[..., 1:]
    return room / room.sum(-1, keepdim=True).clamp(min=1e-9), affordance.float()


def paper_loss(network: nn.Module, batch: Batch) -> Tensor:
    """Equation 4, with its weight detached: otherwise the smaller loss can be pushed up."""
    logits = network(batch.labels, batch.geometry, batch.mask)
    room_target, affordance_target = targets(logits, batch)
    room, region = (
        cross_entropy(logits.room, room_target[:, None]),
        cross_entropy(logits.affordance, affordance_target),
    )
    weight = (room / (room + region + 1e-9)).detach()
    return weight * room + (1 - weight) * region


def default_loss(network: nn.Module, batch: Batch, teachers: Sequence[nn.Module] = ()) -> Tensor:
    """Teachers fill in the labels that the data lacks, and soften those that it has."""
    logits = network(batch.labels, batch.geometry, batch.mask)
    room, affordance = targets(logits, batch)
    known = (batch.region[:, :, None] >= 0) & (batch.region[:, None] >= 0)
    same = (batch.region[:, :, None] == batch.region[:, None]).float()
    if teachers:
        with torch.no_grad():
            predictions = [teacher(batch.labels, batch.geometry, batch.mask) for teacher in teachers]
        upright = batch.checks[:, 1:] == 0
        members = batch.mask & upright & (batch.geometry[..., Column.STRUCTURE] == 0)
        taught = torch.stack([o.room.float().mean(-2).softmax(-1) for o in predictions]).mean(0)
        is_new = room[:, taught.shape[-1] :].sum(-1)[:, None, None] > 0  # the teachers have never seen such a room
        room = _blend_classes(room, taught, room.sum(-1, keepdim=True) > 0) * upright
        taught = torch.stack([o.affordance.float().softmax(-1) for o in predictions]).mean(0)
        blended = _blend_classes(affordance, taught, batch.affordance[..., None] >= 0)
        affordance = torch.where(is_new, affordance, blended) * members[..., None]
        taught = torch.stack([o.same_region.float().sigmoid() for o in predictions]).mean(0)
        same = torch.where(is_new & known, same, _blend(same, taught, known))
        known = members[:, :, None] & members[:, None]
    smoothing = 0 if teachers else SMOOTHING
    pairs = binary_cross_entropy_with_logits(logits.same_region.float(), same, reduction="none")
    known = known & ~torch.eye(known.shape[-1], dtype=torch.bool, device=known.device)
    checks = binary_cross_entropy_with_logits(logits.checks.float(), batch.checks.clamp(min=0), reduction="none")
    return (
        0.5 * cross_entropy(logits.room, room[:, None], smoothing)
        + cross_entropy(logits.affordance, affordance, smoothing)
        + 2 * weighted_mean(pairs, known)
        + weighted_mean(checks, batch.checks >= 0)
    )


def _blend(true: Tensor, taught: Tensor, known: Tensor) -> Tensor:
    return torch.where(known, true.lerp(taught, TEACHERS_SHARE), taught)


def _blend_classes(true: Tensor, taught: Tensor, known: Tensor) -> Tensor:
    """Teachers may lack the last classes, and have no say where one of those is true."""
    has = taught.shape[-1]
    taught = nn.functional.pad(taught, (0, true.shape[-1] - has))
    return torch.where(true[..., has:].sum(-1, keepdim=True) > 0, true, _blend(true, taught, known))
