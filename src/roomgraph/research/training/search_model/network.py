"""The two halves of the search model. Each adds a learned part to what the table of things already says."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from roomgraph.core.classes import room_types
from roomgraph.models.search import HOLDERS
from roomgraph.research.training.layers import mean_over_objects
from roomgraph.research.training.room_network.network import DefaultNetwork
from roomgraph.vocabulary.word_vectors import LABEL_WIDTH, WORD_WIDTH

WIDTH, HIDDEN, TYPES = 48, 128, len(room_types())


def _mlp(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.ReLU(), nn.Dropout(0.2), nn.Linear(HIDDEN, outputs))


class ThingNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.learned = _mlp(LABEL_WIDTH + TYPES + len(HOLDERS), 2 * WIDTH)
        self.trust = nn.Parameter(torch.tensor([0.7, 2.0]))

    def forward(self, labels: Tensor, facts: Tensor) -> tuple[Tensor, Tensor]:
        if self.training:  # most things that people ask for are in no training room, so often only the facts are shown
            labels = (labels + 0.04 * torch.randn_like(labels)) * (torch.rand_like(labels[:, :1]) > 0.3)
        for_rooms, for_holders = self.learned(torch.cat([4 * labels, 2 * facts], -1)).split(WIDTH, -1)
        rooms, holders = facts.split([TYPES, len(HOLDERS)], -1)
        return (
            torch.cat([for_rooms, self.trust[0] * (1 + 10 * rooms).log()], -1),
            torch.cat([for_holders, self.trust[1] * holders], -1),
        )


class PlaceNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.label = nn.Sequential(nn.Linear(LABEL_WIDTH, HIDDEN), nn.ReLU(), nn.Dropout(0.2))
        nn.init.normal_(self.label.get_parameter("0.weight"), std=0.3)
        self.room = _mlp(HIDDEN + TYPES + 4, WIDTH)
        self.holder = _mlp(HIDDEN + 18 + WORD_WIDTH + TYPES + 2, WIDTH)

    def forward(
        self, labels: Tensor, geometry: Tensor, kinds: Tensor, types: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        meanings, types = labels[..., :WORD_WIDTH], types[..., None, :]
        likeness = meanings @ meanings.transpose(-1, -2)
        shape, extent, weights = DefaultNetwork.describe(geometry, likeness, mask)
        objects, present = self.label(labels), (weights[..., :1] > 0).float()
        tally = (objects * weights[..., :1]).sum(-2, keepdim=True).log1p()
        room = torch.cat([self.room(torch.cat([tally, types, extent], -1)), types], -1)

        # A counter by the sink is not a counter by the stove, and of many drawers the largest holds most.
        center, area = geometry[..., :3], geometry[..., 6:7] * geometry[..., 7:8]
        closeness = (-2 * (center[..., None, :] - center[..., None, :, :]).square().sum(-1)).exp()
        around = closeness @ (meanings * present)
        larger = ((likeness > 0.995) & (area.transpose(-1, -2) > area * 1.05)).float() @ present
        relative = ((area + 0.01) / (mean_over_objects(area, mask) + 0.01)).log() / 2
        clues = [objects, shape, around, types * torch.ones_like(area), larger.log1p(), relative]
        return room.squeeze(-2), torch.cat([self.holder(torch.cat(clues, -1)), kinds], -1)


class Committee(nn.Module):
    """Several networks' vectors end to end, so that a dot product is the mean of theirs."""

    def __init__(self, members: Sequence[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        outputs = zip(*(member(*inputs) for member in self.members), strict=True)
        return tuple(torch.cat(parts, -1) * len(self.members) ** -0.5 for parts in outputs)
